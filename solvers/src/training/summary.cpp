#include "training/summary.h"

#include <poynting/autodiff/internal/processor.h>
#include <poynting/data/internal/files.h>
#include <poynting/data/internal/system.h>

#include <array>
#include <nlohmann/json.hpp>

namespace poynting {

std::string version() { return POYNTING_VERSION; }

namespace solvers {
namespace {

constexpr int format_version = 1;
constexpr std::array status_names{"finished", "interrupted", "diverged"};

}  // namespace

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
  json["hardware"] = {{"device", summary.device.is_gpu() ? "GPU" : "CPU"},
                      {"processor", data::processor_name()},
                      {"instruction_set", autodiff::instruction_set()},
                      {"threads", autodiff::thread_count()}};
  if (summary.device.is_gpu()) {
    json["hardware"]["gpu"] = {{"index", summary.device.index},
                               {"name", summary.gpu.name},
                               {"memory_mib", summary.gpu.memory_mib},
                               {"peak_mib", summary.gpu.peak_mib},
                               {"tf32", summary.tf32}};
  }
  data::write_atomically(file,
                         json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

}  // namespace solvers
}  // namespace poynting
