#include "training/summary.h"

#include <poynting/autodiff/internal/processor.h>
#include <poynting/data/internal/files.h>
#include <poynting/data/internal/text.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>

namespace poynting {

std::string version() { return POYNTING_VERSION; }

namespace solvers {
namespace {

constexpr int format_version = 1;
constexpr std::array status_names{"finished", "interrupted", "diverged"};

/// What follows the colon on the first line of a /proc file that starts with `name`.
std::string system_value(const char* file, std::string_view name) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    if (line.starts_with(name)) return std::string(data::trimmed(line.substr(line.find(':') + 1)));
  }
  return "unknown";
}

}  // namespace

// Not getrusage, whose figure includes the peak of the process that started this one.
double peak_memory_mib() {
  return std::strtod(system_value("/proc/self/status", "VmHWM").c_str(), nullptr) / 1024;
}

void write_summary(const std::filesystem::path& file, const Summary& summary) {
  nlohmann::ordered_json json{{"format_version", format_version},
                              {"status", status_names[static_cast<int>(summary.status)]},
                              {"steps", summary.steps},
                              {"seconds", summary.seconds},
                              {"step_ms", summary.step_ms},
                              {"peak_mib", summary.peak_mib},
                              {"loss", summary.loss},
                              {"fused", summary.fused}};
  if (!summary.errors.empty()) {
    json["errors"] = summary.errors;
    json["reference"] = summary.reference;
  }
  json["warnings"] = summary.warnings;
  json["version"] = version();
  json["hardware"] = {{"device", "CPU"},
                      {"processor", system_value("/proc/cpuinfo", "model name")},
                      {"instruction_set", autodiff::instruction_set()},
                      {"threads", autodiff::thread_count()}};
  data::write_atomically(file,
                         json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

}  // namespace solvers
}  // namespace poynting
