// A shot forwards, and its exact gradient.
//
// Yee's updates are reciprocal: weighted by each sample's fraction of a cell, their equations are
// symmetric outside the absorber, with losses, poles, circuits and Mur faces too. So the adjoint is
// the same simulation, driven at the probes by the cotangents in reverse, and it runs on the same
// kernels.
//
// The gradient pairs it with the forward fields in the region. Those are kept for one segment of
// the steps at a time, which is run again from a checkpoint. Memory then grows as the root of the
// steps.
#pragma once

#include <poynting/fdtd/internal/engine/engine.h>
#include <poynting/fdtd/internal/gradient/region.h>
#include <poynting/fdtd/internal/monitors/traces.h>
#include <poynting/fdtd/internal/setup/checks.h>
#include <poynting/fdtd/internal/sources/excitation.h>

#include "gradient/oblique_traces.h"

namespace poynting::fdtd {

/// What one call differentiates at.
struct Parameters {
  CellValues cells;
  std::vector<double> amplitudes;
};

class Adjoint {
 public:
  /// The set-up, which has no initial fields, must outlive it. Throws as CheckedGrid does.
  Adjoint(const SimulationSetup& setup, const IndexBox& nodes, bool with_permeability,
          double history_bytes = 32 << 20);
  Adjoint(const Adjoint&) = delete;

  [[nodiscard]] const UpdateCoefficients& grid() const { return grid_; }
  [[nodiscard]] const TraceMonitor& traces() const { return traces_; }

  /// The types of what `forward` gives: the traces, [shots, steps, columns] with H half a step
  /// early, and then what it keeps for `backward`.
  [[nodiscard]] std::vector<TensorType> result_types() const;
  [[nodiscard]] Tensors forward(const Parameters& at) const;
  /// Fills those of `gradients` that are not empty, given the traces' cotangent.
  void backward(const Parameters& at, const Tensors& results, const std::vector<double>& cotangent,
                Parameters& gradients) const;

  /// The memory that a gradient holds at once.
  [[nodiscard]] double bytes() const;

 private:
  struct Source {
    Excitation excitation;
    Drive drive;
    /// A column for each feed.
    Tap tap;
    /// An oblique wave's shot has traces of its own.
    std::optional<ObliqueTraces> oblique{};
  };
  class Pass;
  class ForwardPass;
  class BackwardPass;

  [[nodiscard]] Int segment_count() const { return (grid_.mesh.steps + segment_ - 1) / segment_; }
  /// What is kept for each shot: a checkpoint for each segment but the first and the last, and the
  /// last's histories.
  [[nodiscard]] Int kept_count() const {
    return std::max<Int>(segment_count() - 2, 0) + std::ssize(region_taps_);
  }
  [[nodiscard]] Engine engine_for(const Parameters& at) const;
  [[nodiscard]] Int shots_at_once() const;
  /// Calls `work(first, end)` for the shots that the engine takes in one call.
  void for_each_group(const std::function<void(Int, Int)>& work) const;

  /// Each gradient takes the same checkpoints and histories as the last.
  autodiff::PageRecycling recycling_;
  const SimulationSetup& setup_;
  CheckedGrid grid_;
  Engine engine_;
  TraceMonitor traces_;
  Tap trace_tap_;
  Drive trace_drive_;
  /// One region for E and, if it may change, one for H.
  std::vector<Region> regions_;
  std::vector<Tap> region_taps_;
  std::vector<Source> sources_;
  Int segment_;
};

}  // namespace poynting::fdtd
