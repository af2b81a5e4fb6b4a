#include <poynting/data/error.h>
