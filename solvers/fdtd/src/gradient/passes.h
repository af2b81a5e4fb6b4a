// The work on one shot, as the batches that the engine runs for it. The batches of several shots
// can thus run side by side.
//
// Adjoint step k pairs with E after forward step N − 1 − k, and with H after step N − k. So a
// segment's history has one step more than the segment.
#pragma once

#include "gradient/adjoint.h"

namespace poynting::fdtd {

/// What the two directions share. A batch is valid until the next is asked for.
class Adjoint::Pass {
 public:
  Pass(const Adjoint& adjoint, const Parameters& at, std::size_t shot);

 protected:
  [[nodiscard]] Tensors new_histories() const;
  /// Forward steps, which fill the histories if there are any.
  [[nodiscard]] Batch forward_batch(Int first, std::vector<double> signals,
                                    const Tensors& histories);

  const Adjoint& adjoint_;
  const Engine& engine_;
  const Source& source_;
  const Mesh& mesh_;
  const Tap& trace_tap_ = source_.oblique ? source_.oblique->tap : adjoint_.trace_tap_;
  const Drive& trace_drive_ = source_.oblique ? source_.oblique->drive : adjoint_.trace_drive_;
  double unit_;

 private:
  const Parameters& at_;
  std::vector<double> scaled_signals_;
};

class Adjoint::ForwardPass : Pass {
 public:
  using Pass::Pass;

  /// The segments must come in order.
  [[nodiscard]] Advance steps_of(Int segment);
  /// Gives the traces, and then what is kept.
  [[nodiscard]] Tensors results() const;

 private:
  Tensor state_ = engine_.new_state();
  Tensor samples_ = engine_.zeros({mesh_.steps, trace_tap_.columns});
  Signals signals_ = source_.excitation.signals;
  Tensors kept_;
};

/// The segments come last first, and each has its calls in the order below.
class Adjoint::BackwardPass : Pass {
 public:
  BackwardPass(const Adjoint& adjoint, const Parameters& at, std::size_t shot,
               std::span<const Tensor> kept, std::span<const double> cotangent,
               Parameters& gradients);

  /// Whether the cotangent is zero, so that there is nothing to do.
  [[nodiscard]] bool is_idle() const { return adjoint_unit_ == 0; }

  /// The steps that fill the histories again. The last segment needs none.
  [[nodiscard]] Advance recomputation_of(Int segment);
  [[nodiscard]] Advance adjoint_steps_of(Int segment);
  /// Adds to the gradients, once that batch has run.
  void finish(Int segment, const Batch& batch);

 private:
  [[nodiscard]] std::vector<double> signals_of(Int segment) const;
  [[nodiscard]] Int paired_row(Int adjoint_step, bool magnetic, Int first) const;
  [[nodiscard]] double cotangent_unit() const;
  [[nodiscard]] std::vector<double> reversed_cotangent(Int first, Int steps) const;
  void add_by_amplitude(Int segment, const Batch& batch);

  std::span<const Tensor> kept_;
  std::span<const double> cotangent_;
  Parameters& gradients_;
  double adjoint_unit_ = cotangent_unit();
  /// The signals at the start of each segment.
  std::vector<Signals> starts_;
  Tensor state_;
  Tensors histories_, sums_;
  std::vector<double> drive_;
};

}  // namespace poynting::fdtd
