// How a PINN is built and trained. Whatever is left out gets a default that suits the problem.
// Messages call these `solver.network.width`, `training.steps` and so on.
#pragma once

#include <poynting/physics/formula.h>
#include <poynting/pinn/network.h>
#include <poynting/solvers/result.h>
#include <poynting/training/options.h>

namespace poynting::pinn {

/// How collocation points are drawn. In all but `discs` they crowd towards sources and corners, and
/// are weighted so that each loss term stays an integral.
enum class Sampling : std::uint8_t {
  uniform,
  latin_hypercube,
  sobol,
  /// Importance sampling from a lattice.
  importance,
  /// Points from a lattice, resampled in proportion to the residual.
  residual,
  /// Plain means, inside and outside a disc of 4 sigma around each source.
  discs,
};

enum class Loss : std::uint8_t { squared, smooth_l1 };

enum class LossWeights : std::uint8_t {
  fixed,
  /// Each term L counts as L / 2p² + log(1 + p²), with p learned.
  learned,
  /// The terms' gradients are brought to like sizes.
  balanced,
};

/// Whether the initial values hold by construction, or are a loss term.
enum class InitialCondition : std::uint8_t { exact, penalty };

/// Whether Mur's second-order condition is imposed as its integral over time.
enum class MurCondition : std::uint8_t { integrated, plain };

/// What a sampler may draw on. Points are rows of float64 in SI units: the coordinates, t if there
/// is a duration, and the swept parameters.
struct SamplerInput {
  std::int64_t step = 0;
  /// Points that cover the domain and any absorbing layers.
  Tensor candidates;
  /// Gives the squared residual of the current network at some points, as a vector.
  std::function<Tensor(const Tensor& points)> squared_residual;
  /// A random generator whose numbers follow from the seed and the step.
  Generator generator;
};

/// Gives the interior collocation points for the next 100 steps, or 2 of a finishing stage. They
/// all count alike, and those outside the domain are dropped. Each medium of a Maxwell problem has
/// its own network, and its own call.
using Sampler = std::function<Tensor(const SamplerInput&)>;

/// A further term of the loss: `weight` times the mean square of a formula, in SI units. It is a
/// soft constraint, so the error estimate does not take it for one of the equations.
struct LossTerm {
  /// The term's name in the loss history.
  std::string name{};
  /// The formula may use the inputs, the outputs and their derivatives, and the columns of
  /// `points`.
  physics::Formula formula{};
  double weight = 1;
  /// Arrays of one length by name: one for each input, and any others, such as measured values.
  /// Without them, the term is taken at the interior collocation points.
  physics::Named<Tensor> points{};
};

struct Options {
  /// float32 or float64.
  std::optional<DType> precision{};
  NetworkOptions network{};
  /// The collocation points of a step, by kind: `{{"interior", 1024}, {"boundary", 256}}`.
  physics::Named<std::int64_t> points{};
  std::optional<Sampling> sampling{};
  /// A sampler that replaces `sampling` inside the domain.
  Sampler sampler{};
  std::optional<Loss> loss{};
  std::optional<LossWeights> loss_weights{};
  std::vector<LossTerm> terms{};
  /// Variables that the formulas' callables read, and that are trained with the network. They give
  /// the first values and stay as they are; the result has the trained ones.
  NamedVariables variables{};
  /// Causal weighting: the residual at time t has the weight exp(−L(<t) / tolerance).
  std::optional<double> causal_tolerance{};
  /// The equal parts of the duration, each with its own network.
  std::optional<std::int64_t> windows{};
  std::optional<InitialCondition> initial_condition{};
  /// Training stops once the estimated relative error is below this tolerance, and fails its checks
  /// if not.
  std::optional<double> tolerance{};

  // These five options are for Maxwell's equations. Whether the sources' near fields are built into
  // the model.
  std::optional<bool> source_terms{};
  std::optional<MurCondition> walls{};
  /// Whether the divergences of the fields are residuals too.
  std::optional<bool> gauss_law{};
  /// Factors on the coordinates and t, and on the network's outputs, in SI units.
  std::vector<double> input_scale{}, output_scale{};

  poynting::training::Options training{};
  /// On a GPU the default batch is 16 times as large, and the default network may be deeper. A run
  /// that resumes or starts from a checkpoint has the defaults of that one.
  Device device{};
  /// Divides each step among the ranks of MPI_COMM_WORLD, which must all make the same call. Only
  /// the first gets the checks and the estimated error.
  bool across_ranks = false;
  SolverCallbacks callbacks{};
};

}  // namespace poynting::pinn
