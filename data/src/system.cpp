#include <poynting/data/internal/system.h>
#include <poynting/data/internal/text.h>

#include <cstdlib>
#include <fstream>

namespace poynting::data {
namespace {

/// What follows the colon on the first line of a /proc file that starts with `name`.
std::string system_value(const char* file, std::string_view name) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(name)) return std::string(trimmed(line.substr(line.find(':') + 1)));
  }
  return "unknown";
}

}  // namespace

std::string processor_name() { return system_value("/proc/cpuinfo", "model name"); }

// Not getrusage, whose figure includes the peak of the process that started this one.
double peak_memory_mib() {
  return std::strtod(system_value("/proc/self/status", "VmHWM").c_str(), nullptr) / 1024;
}

}  // namespace poynting::data
