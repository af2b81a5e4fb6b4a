// Levenberg–Marquardt with geodesic acceleration (Transtrum and Sethna, 2012), in float64 on the
// device of the parameters.
#pragma once

#include <poynting/autodiff/compile.h>
#include <poynting/autodiff/internal/ranks.h>

namespace poynting::optim {

class LevenbergMarquardt {
 public:
  /// `residuals` takes the parameters, of any rank, and then the data. It gives matrices
  /// with a row for each point of a batch, and a row must depend on no other point. The options'
  /// `batched_inputs` count from the first parameter. Each of several ranks gives its own rows.
  /// One reverse pass gives the Jacobian by all weights and
  /// biases; a parameter that is used in another way costs a forward pass for each element.
  LevenbergMarquardt(TensorFunction residuals, std::size_t parameter_count, CompileOptions options,
                     autodiff::Ranks ranks = {});
  LevenbergMarquardt(LevenbergMarquardt&&) noexcept;
  ~LevenbergMarquardt();

  /// The damping is relative to the mean curvature.
  static constexpr double first_damping = 1e-4;

  /// Moves the parameters to lower the sum of all squares, unless no step is found, and gives the
  /// damping for the next call. A step must lower the sum over `data` and `fresh_data` together:
  /// the second holds other points of the same problem, and keeps it from fitting the first alone.
  double step(Tensors& parameters, const Tensors& data, const Tensors& fresh_data, double damping);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace poynting::optim
