#include "gradient/passes.h"

#include <poynting/autodiff/ops.h>

#include <numeric>

namespace poynting::fdtd {
namespace {

std::vector<Int> counting_from(Int first, Int count) {
  std::vector<Int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

}  // namespace

Adjoint::Pass::Pass(const Adjoint& adjoint, const Parameters& at, std::size_t shot)
    : adjoint_(adjoint),
      engine_(adjoint.engine_),
      source_(adjoint.sources_[shot]),
      mesh_(adjoint.grid_.mesh),
      unit_(source_.excitation.unit(at.amplitudes)),
      at_(at) {
  if (unit_ == 0) unit_ = 1;
}

Tensors Adjoint::Pass::new_histories() const {
  Tensors histories;
  for (const Tap& tap : adjoint_.region_taps_)
    histories.push_back(engine_.zeros({adjoint_.segment_ + 1, tap.columns}));
  return histories;
}

Batch Adjoint::Pass::forward_batch(Int first, std::vector<double> signals,
                                   const Tensors& histories) {
  scaled_signals_ = std::move(signals);
  source_.excitation.scale(scaled_signals_, at_.amplitudes, unit_);
  const Int steps = std::ssize(scaled_signals_) / source_.excitation.signals.columns();
  Batch batch{first, steps, &source_.drive, scaled_signals_};
  for (std::size_t i = 0; i < histories.size(); ++i)
    batch.recordings.push_back({&adjoint_.region_taps_[i], counting_from(0, steps), histories[i]});
  return batch;
}

Advance Adjoint::ForwardPass::steps_of(Int segment) {
  const Int first = segment * adjoint_.segment_;
  const Int steps = std::min(adjoint_.segment_, mesh_.steps - first);
  const bool is_last = first + steps == mesh_.steps;
  if (first > 0 && !is_last) kept_.push_back(autodiff::own_copy(state_, engine_.device()));
  const Tensors histories = is_last ? new_histories() : Tensors{};
  kept_.insert(kept_.end(), histories.begin(), histories.end());
  Batch batch = forward_batch(first, signals_.next(mesh_, steps), histories);
  batch.recordings.push_back({&trace_tap_, counting_from(first, steps), samples_});
  return {state_, std::move(batch)};
}

Tensors Adjoint::ForwardPass::results() const {
  Tensors results{autodiff::own_zeros(adjoint_.traces_.held_types()[0])};
  if (source_.oblique) {
    results[0] = source_.oblique->of(samples_);
  } else {
    adjoint_.traces_.absorb(results, {counting_from(0, mesh_.steps), samples_, unit_});
  }
  results[0] = results[0] * unit_;
  results.insert(results.end(), kept_.begin(), kept_.end());
  return results;
}

Adjoint::BackwardPass::BackwardPass(const Adjoint& adjoint, const Parameters& at, std::size_t shot,
                                    std::span<const Tensor> kept, std::span<const double> cotangent,
                                    Parameters& gradients)
    : Pass(adjoint, at, shot), kept_(kept), cotangent_(cotangent), gradients_(gradients) {
  if (is_idle()) return;
  starts_.push_back(source_.excitation.signals);
  while (std::ssize(starts_) < adjoint.segment_count()) {
    starts_.push_back(starts_.back());
    starts_.back().skip(mesh_, adjoint.segment_);
  }
  state_ = engine_.new_state();
  histories_.assign(kept.end() - std::ssize(adjoint.region_taps_), kept.end());
  const Int sums = gradients.cells[conductivity].empty() ? with_total : sum_count;
  for (const Tap& tap : adjoint.region_taps_) sums_.push_back(engine_.zeros({sums, tap.columns}));
}

std::vector<double> Adjoint::BackwardPass::signals_of(Int segment) const {
  return Signals(starts_[segment])
      .next(mesh_, std::min(adjoint_.segment_ + 1, mesh_.steps - segment * adjoint_.segment_));
}

Advance Adjoint::BackwardPass::recomputation_of(Int segment) {
  if (segment == adjoint_.segment_count() - 2) histories_ = new_histories();
  return {
      segment == 0 ? engine_.new_state() : autodiff::own_copy(kept_[segment - 1], engine_.device()),
      forward_batch(segment * adjoint_.segment_, signals_of(segment), histories_)};
}

Advance Adjoint::BackwardPass::adjoint_steps_of(Int segment) {
  const Int first = segment * adjoint_.segment_;
  const Int end = std::min(first + adjoint_.segment_, mesh_.steps);
  const Int steps = end - first + (segment == 0 ? 1 : 0);
  drive_ = reversed_cotangent(mesh_.steps - end, steps);
  Batch batch{mesh_.steps - end, steps, &trace_drive_, drive_};
  for (Int magnetic = 0; magnetic < std::ssize(sums_); ++magnetic) {
    Recording& recording = batch.recordings.emplace_back(
        Recording{&adjoint_.region_taps_[magnetic], {}, histories_[magnetic], sums_[magnetic]});
    for (Int k = 0; k < steps; ++k)
      recording.rows.push_back(paired_row(batch.first_step + k, magnetic == 1, first));
  }
  if (!gradients_.amplitudes.empty()) {
    batch.recordings.push_back(
        {&source_.tap, counting_from(0, steps), engine_.zeros({steps, source_.tap.columns})});
  }
  return {state_, std::move(batch)};
}

void Adjoint::BackwardPass::finish(Int segment, const Batch& batch) {
  if (!gradients_.amplitudes.empty()) add_by_amplitude(segment, batch);
  for (std::size_t i = 0; segment == 0 && i < sums_.size(); ++i) {
    const Tensor sums =
        mesh_.is_complex ? sum(reshape(sums_[i], {sums_[i].size(0), 2, -1}), 1) : sums_[i];
    adjoint_.regions_[i].add_gradients(sums.values(), unit_ * adjoint_unit_, gradients_.cells);
  }
}

/// The row that pairs with an adjoint step in the history of the segment that starts at `first`, or
/// −1.
Int Adjoint::BackwardPass::paired_row(Int adjoint_step, bool magnetic, Int first) const {
  const Int step = mesh_.steps - adjoint_step - (magnetic ? 0 : 1);
  return step < mesh_.steps ? step - first : -1;
}

double Adjoint::BackwardPass::cotangent_unit() const {
  std::vector<double> weights;
  for (const Footprint& column : adjoint_.traces_.columns) {
    double& weight = weights.emplace_back();
    for (const auto& entry : column) weight = std::max(weight, std::abs(entry.second));
  }
  double largest = 0;
  for (std::size_t i = 0; i < cotangent_.size(); ++i) {
    const double size = std::abs(cotangent_[i] * weights[i % weights.size()]);
    largest = std::isfinite(size) ? std::max(largest, size) : std::max(largest, 1.0);
  }
  return power_of_two_near(largest);
}

std::vector<double> Adjoint::BackwardPass::reversed_cotangent(Int first, Int steps) const {
  const std::vector<Footprint>& columns = adjoint_.traces_.columns;
  std::vector<double> signals;
  for (Int k = first; k < first + steps; ++k) {
    for (std::size_t c = 0; c < columns.size(); ++c) {
      const Int step = paired_row(k, is_magnetic(columns[c][0].first.field), 0);
      signals.push_back(step < 0 ? 0 : cotangent_[step * columns.size() + c] / adjoint_unit_);
    }
  }
  return signals;
}

void Adjoint::BackwardPass::add_by_amplitude(Int segment, const Batch& batch) {
  const Excitation& excitation = source_.excitation;
  const std::vector<double> signals = signals_of(segment);
  const std::vector<double> values = batch.recordings.back().values.values();
  for (Int k = 0; k < batch.steps; ++k) {
    const double* value = &values[k * source_.tap.columns];
    for (const Feed& feed : excitation.feeds) {
      const bool magnetic = is_magnetic(feed.sample.field);
      const double own = value++ [feed.is_imaginary ? excitation.feeds.size() : 0];
      const double multiplier =
          own * (magnetic ? -adjoint_unit_ : adjoint_unit_) * mesh_.volume(feed.sample);
      const Int row = paired_row(batch.first_step + k, magnetic, segment * adjoint_.segment_);
      const std::optional<std::size_t> owner = excitation.owners[feed.column];
      if (row >= 0 && owner)
        gradients_.amplitudes[*owner] +=
            multiplier * feed.weight * signals[row * excitation.owners.size() + feed.column];
    }
  }
}

}  // namespace poynting::fdtd
