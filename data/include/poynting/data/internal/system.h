// What the system says of this machine and this process.
#pragma once

#include <string>

namespace poynting::data {

std::string processor_name();
double peak_memory_mib();

}  // namespace poynting::data
