#include "runs/report.h"

#include <fmt/format.h>
#include <poynting/autodiff/internal/processor.h>
#include <poynting/autodiff/internal/ranks.h>
#include <poynting/data/internal/files.h>
#include <poynting/data/internal/hdf5.h>
#include <poynting/data/internal/system.h>

#include <array>
#include <nlohmann/json.hpp>

namespace poynting {

std::string version() { return POYNTING_VERSION; }

namespace solvers {
namespace {

constexpr int format_version = 1;
constexpr std::array status_names{"finished", "interrupted", "diverged"};
constexpr std::array rating_names{"good", "doubtful", "collapsed"};

void write_summary(const std::filesystem::path& file, const Summary& summary, bool is_training) {
  nlohmann::ordered_json json{{"format_version", format_version},
                              {"status", status_names[static_cast<int>(summary.status)]},
                              {"steps", summary.steps},
                              {"seconds", summary.seconds},
                              {"step_ms", summary.step_ms},
                              {"peak_mib", summary.peak_mib}};
  if (is_training) {
    json["loss"] = summary.loss;
    json["fused"] = summary.fused;
  }
  if (!summary.mixed_precision.empty()) {
    json["mixed_precision"] = {
        {"format", summary.mixed_precision},
        {"products", summary.mixed_products.empty() ? "none" : summary.mixed_products}};
  }
  if (const std::optional<RunVerdict>& verdict = summary.verdict) {
    json["verdict"] = {{"rating", rating_names[static_cast<int>(verdict->rating)]},
                       {"residuals", verdict->residuals},
                       {"relative_residual", verdict->relative_residual}};
    if (verdict->energy_imbalance) json["verdict"]["energy_imbalance"] = *verdict->energy_imbalance;
  }
  if (!summary.unknowns.empty()) json["unknowns"] = summary.unknowns;
  if (!summary.design.empty()) json["design"] = summary.design;
  for (const auto& [name, value] : summary.figures) json[name] = value;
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
  for (const RankTime& rank : summary.ranks) {
    json["ranks"].push_back({{"host", rank.host},
                             {"threads", rank.threads},
                             {"compute_seconds", rank.compute_seconds},
                             {"waiting_seconds", rank.waiting_seconds},
                             {"messages", rank.messages},
                             {"bytes", rank.bytes}});
  }
  data::write_atomically(file,
                         json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
}

}  // namespace

data::Config find_config(const std::filesystem::path& config,
                         const std::vector<std::string>& overrides,
                         const std::filesystem::path& resumed,
                         const std::filesystem::path& config_folder) {
  if (!config.empty()) return data::Config::load(config, overrides, config_folder);
  if (resumed.empty() || !std::filesystem::exists(resumed / checkpoint_file)) {
    throw InputError("--config is required, unless --resume finds a checkpoint in --output");
  }
  // The folder's copy comes first, as the user may have edited it.
  if (was_written_by_a_run(resumed / config_file))
    return data::Config::load(resumed / config_file, overrides);
  const std::filesystem::path file = resumed / checkpoint_file;
  data::Hdf5Contents contents = data::read_hdf5(file);
  const auto* const text = std::get_if<std::string>(&contents.datasets["config"]);
  if (text == nullptr)
    throw InputError(fmt::format("{}: holds no config; give --config", file.string()));
  return data::Config::parse(*text, file.string() + ":/config", resumed, overrides);
}

void require_same_config(std::string_view before, std::string_view now,
                         const std::vector<std::string_view>& free_keys,
                         const std::filesystem::path& checkpoint) {
  for (const data::Difference& difference : data::differences(before, now)) {
    if (std::ranges::any_of(free_keys,
                            [&](std::string_view key) { return difference.key.starts_with(key); }))
      continue;
    throw InputError(fmt::format(
        "{}: belongs to another run: {} was {}, and is now {}; change it back, or start afresh "
        "with --overwrite in place of --resume",
        checkpoint.string(), difference.key, difference.before, difference.after));
  }
}

void Report::warn(const std::string& warning) {
  summary.warnings.push_back(warning);
  tell("Warning: " + warning);
}

Summary Report::finish(const RunFolder& folder, bool is_training) {
  summary.peak_mib = data::peak_memory_mib();
  summary.output = folder.path();
  if (summary.device.is_gpu()) summary.gpu = gpu_info(summary.device);
  write_summary(folder / summary_file, summary, is_training);
  return summary;
}

Summary on_device(const std::function<Summary()>& run) {
  try {
    return run();
  } catch (const DeviceError& error) {
    throw RunError(fmt::format("--device GPU: {}", error.what()));
  } catch (const autodiff::RankError& error) {
    throw RunError(error.what());
  }
}

}  // namespace solvers
}  // namespace poynting
