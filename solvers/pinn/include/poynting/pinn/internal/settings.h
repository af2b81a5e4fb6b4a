// The options of a PINN, checked and with their defaults filled in.
#pragma once

#include <poynting/autodiff/internal/network.h>
#include <poynting/pinn/options.h>

#include <map>
#include <optional>

namespace poynting::solvers {

using pinn::LossWeights;
using pinn::Sampling;

inline constexpr int max_windows = 64;

/// How many points of each kind a step draws.
using PointCounts = std::map<std::string_view, std::int64_t>;

/// What suits a problem on a CPU.
struct PinnDefaults {
  DType precision = DType::float32;
  std::int64_t width = 48, depth = 4, rank = 0;
  std::string_view activation = "sine";
  bool skip = true;
  /// The gain of the first layer's initial weights.
  double first_gain = 4;
  Sampling sampling = Sampling::importance;
  /// The numbers of points, of just the kinds that the problem has, in the order of the resolved
  /// config.
  std::vector<std::pair<std::string_view, std::int64_t>> points;
  int windows = 1;
  /// Whether a finishing stage is the default; see `TrainingNeeds`.
  bool finishes = false;
};

/// The spec is that of the architecture, unless the user has a module of their own.
struct NetworkSettings : nn::NetworkSpec {
  [[nodiscard]] pinn::NetworkMaker maker() const;

  std::string_view architecture;
  pinn::NetworkMaker own;
  /// The products in a separable part, which is added to the network.
  std::int64_t rank = 0;
};

/// The architectures that a PINN can have. The first is the default.
const std::vector<nn::Architecture>& pinn_architectures();
/// Throws a KeyError for a value that is wrong.
NetworkSettings resolve_network(const pinn::NetworkOptions& options, const PinnDefaults& defaults);

struct PinnSettings {
  DType precision = DType::float32;
  /// The formulation sets the network's inputs and outputs.
  NetworkSettings network;
  PointCounts points;
  Sampling sampling = Sampling::importance;
  Tensor (*penalty)(const Tensor& residual) = nullptr;
  LossWeights loss_weights = LossWeights::fixed;
  std::optional<double> causal_tolerance;
  int windows = 1;
  bool finishes = false;
};

/// Fills in the defaults of the options that all problems have, as they suit `options.device`.
/// Throws a KeyError for a wrong one.
PinnSettings resolve(pinn::Options& options, const PinnDefaults& on_a_cpu, bool has_time);

}  // namespace poynting::solvers
