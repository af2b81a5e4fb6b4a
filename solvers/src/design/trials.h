// Simulates a parametrised problem, one design at a time, and keeps the results as a dataset.
#pragma once

#include <poynting/data/internal/config.h>
#include <poynting/data/internal/responses.h>
#include <poynting/solvers/simulate.h>

#include "design/settings.h"

namespace poynting::solvers {

/// The config with its parameters at the values of one row.
data::Config config_at(const data::Config& config, const std::vector<std::string>& names,
                       const Tensor& design);

/// Throws InputError unless the config's problem can be simulated, and gives S-parameters.
fdtd::Study read_trial(const data::Config& config, Device device);

struct Trial {
  /// One row.
  Tensor design;
  data::Network network;
  std::vector<std::string> warnings{};
};

/// Nothing if it is stopped. Throws RunError if it diverges.
std::optional<Trial> simulate_trial(const fdtd::Study& study, const Tensor& design,
                                    const OptimizeOptions& options);

/// A folder of Touchstone files with their table of designs.
class TrialFolder {
 public:
  static constexpr std::string_view name = "simulations", table = "designs.csv",
                                    config = "surrogate.yaml";

  /// These trials replace those in the folder, which must exist.
  TrialFolder(std::filesystem::path path, std::vector<std::string> names,
              std::vector<Trial> earlier);

  void add(Trial trial);
  /// As rows; undefined if there is none.
  [[nodiscard]] Tensor designs() const;
  /// Writes a config that trains a surrogate on all of them, and gives its name.
  [[nodiscard]] std::filesystem::path write_config() const;

  std::vector<Trial> trials;

 private:
  /// Gives its file.
  [[nodiscard]] std::filesystem::path write_trial(std::size_t index) const;
  void write_designs() const;

  std::filesystem::path path_;
  std::vector<std::string> names_;
};

}  // namespace poynting::solvers
