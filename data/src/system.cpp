#include <poynting/data/internal/system.h>
#include <poynting/data/internal/text.h>

#include <sys/resource.h>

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

double bytes_of(const char* file, std::string_view name) {
  return 1024 * std::strtod(system_value(file, name).c_str(), nullptr);
}

/// The tightest limit of this process's control group and those above it, in either version.
double group_limit() {
  double least = std::numeric_limits<double>::infinity();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool is_old = line.find(":memory:") != std::string::npos;
    if (!is_old && !line.starts_with("0::")) continue;
    const std::filesystem::path root = is_old ? "/sys/fs/cgroup/memory" : "/sys/fs/cgroup";
    for (std::filesystem::path group = line.substr(line.find('/') + 1);;
         group = group.parent_path()) {
      double limit = 0;
      if (std::ifstream(root / group / (is_old ? "memory.limit_in_bytes" : "memory.max")) >>
          limit) {
        least = std::min(least, limit);
      }
      if (!group.has_relative_path()) break;
    }
  }
  return least;
}

}  // namespace

std::string processor_name() { return system_value("/proc/cpuinfo", "model name"); }

// Not getrusage, whose figure includes the peak of the process that started this one.
double peak_memory_mib() { return bytes_of("/proc/self/status", "VmHWM") / (1 << 20); }

double available_memory_bytes() {
  double least = group_limit() - bytes_of("/proc/self/status", "VmRSS");
  if (const double free = bytes_of("/proc/meminfo", "MemAvailable"); free > 0)
    least = std::min(least, free);
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    least = std::min(least,
                     static_cast<double>(limit.rlim_cur) - bytes_of("/proc/self/status", "VmSize"));
  }
  return least;
}

}  // namespace poynting::data
