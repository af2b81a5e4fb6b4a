#include "monitors/settling_dft.h"

#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/simulation.h>

#include <numbers>

#include "monitors/pencil.h"

namespace poynting::fdtd {
namespace {

/// Each stage is this much longer than the one before it.
constexpr double stage_growth = 1.25;
/// The fraction of the tolerance to which two stages must agree.
constexpr double settled_fraction = 0.05;
constexpr Int min_history = 24, max_history = 360;
/// A fit costs about as much as so many updates of a cell for each signal, and is made only after
/// a stage that has cost more.
constexpr double updates_for_a_fit = 3e6;

std::vector<std::complex<double>> complex_values(const Tensor& pairs) {
  return make_complex(slice(pairs, -1, 0, 1), slice(pairs, -1, 1, 2))
      .values<std::complex<double>>();
}

}  // namespace

std::vector<TensorType> SettlingDft::held_types(Int frequencies, Int signals) {
  return {{{row_count, frequencies, signals, 2}, DType::float64},
          {{max_history, signals, 2}, DType::float64},
          {{1}, DType::float64}};
}

bool SettlingDft::has_settled(const Tensors& held, double tolerance) {
  return held[2].item() > 0 && held[2].item() < settled_fraction * tolerance;
}

SettlingDft::SettlingDft(const SimulationSetup& setup, const Shot& shot,
                         std::vector<double> frequencies, Int every, Distance distance,
                         const Tensors& held)
    : setup_(setup),
      frequencies_(std::move(frequencies)),
      every_(every),
      signals_(held[1].size(1)),
      distance_(std::move(distance)),
      quiet_(quiet_step_of(setup, shot)),
      // An echo must have time to cross the domain twice.
      first_stage_(std::fmax((stage_growth - 1) * quiet_,
                             2 * (quiet_ - setup.end_of(shot) / setup.mesh.time_step))),
      history_(complex_values(held[1])),
      change_(held[2].item()) {
  for (Int row = 0; row < row_count; ++row) rows_[row] = complex_values(held[0][row]);
}

double SettlingDft::stage_of(Int step) const {
  const double late = std::max(static_cast<double>(step) - quiet_, 0.0);
  return std::log1p((stage_growth - 1) * late / first_stage_) / std::log(stage_growth);
}

void SettlingDft::add(Int step, std::span<const std::complex<double>> samples) {
  using std::numbers::pi;
  const double stage = stage_of(step);
  if (std::floor(stage) > std::floor(stage_of(step - every_))) end_stage(step);
  const double turn = 2 * pi * (stage - std::floor(stage));
  const double fading = (turn - std::sin(turn)) / (2 * pi);
  // A steady run is seen through a smooth window on its second half, as by every DFT monitor.
  const double passed = 2 * static_cast<double>(step + 1) / static_cast<double>(setup_.mesh.steps);
  const double window =
      setup_.is_steady() ? std::pow(std::sin(pi * std::max(passed - 1, 0.0)), 4) : 1;
  for (std::size_t n = 0; const double frequency : frequencies_) {
    const std::complex<double> kernel =
        std::polar(window, -2 * pi * frequency * setup_.mesh.time_after(step, false));
    for (const std::complex<double>& sample : samples) {
      rows_[plain][n] += kernel * sample;
      rows_[faded_away][n++] += fading * kernel * sample;
    }
  }
  std::ranges::copy(samples, history_.begin() + step / every_ % max_history * signals_);
}

void SettlingDft::end_stage(Int step) {
  const bool is_first = stage_of(step - every_) < 1;
  Values faded_now = rows_[plain];
  for (std::size_t n = 0; n < faded_now.size(); ++n) faded_now[n] -= rows_[faded_away][n];
  std::ranges::fill(rows_[faded_away], 0);
  change_ = 1;
  const auto offer = [&](Row row, Values now) {
    const double change = is_first ? 1 : distance_(tensor_of(now), tensor_of(rows_[row]));
    if (change < change_) std::tie(change_, rows_[best]) = std::pair(std::max(change, 1e-300), now);
    rows_[row] = std::move(now);
  };
  offer(faded, std::move(faded_now));
  offer(continued, continuation(step));
}

SettlingDft::Values SettlingDft::continuation(Int step) const {
  Values sums = rows_[plain];
  const Int next = step / every_;
  const Int count = std::min(next - std::lround(quiet_) / every_ - 1, max_history);
  const double updates =
      (1 - 1 / stage_growth) * static_cast<double>(step) * setup_.mesh.cell_count();
  if (count < min_history || updates < updates_for_a_fit * static_cast<double>(signals_))
    return sums;
  std::vector<std::vector<double>> parts(2 * signals_);
  for (Int n = next - count; n < next; ++n) {
    for (Int c = 0; c < signals_; ++c) {
      parts[2 * c].push_back(history_[n % max_history * signals_ + c].real());
      parts[2 * c + 1].push_back(history_[n % max_history * signals_ + c].imag());
    }
  }
  const double interval = static_cast<double>(every_) * setup_.mesh.time_step;
  for (const auto& [ratio, amplitudes] : exponentials_in(parts)) {
    for (std::size_t n = 0; const double frequency : frequencies_) {
      const double omega = 2 * std::numbers::pi * frequency;
      const std::complex<double> series =
          std::pow(ratio, static_cast<int>(count)) *
          std::polar(1.0, -omega * setup_.mesh.time_after(step, false)) /
          (1 + 1e-14 - ratio * std::polar(1.0, -omega * interval));
      for (Int c = 0; c < signals_; ++c)
        sums[n++] += series * (amplitudes[2 * c] + std::complex(0.0, 1.0) * amplitudes[2 * c + 1]);
    }
  }
  return sums;
}

Tensor SettlingDft::tensor_of(const Values& row) const {
  return {row, {std::ssize(frequencies_), signals_}};
}

Tensors SettlingDft::held() const {
  Tensors rows;
  for (const Values& row : rows_) rows.push_back(tensor_of(row));
  return {as_pairs(stack(rows, 0)), as_pairs(Tensor(history_, {max_history, signals_})),
          row_of({change_})};
}

Tensor SettlingDft::value() const {
  const Tensor sum = tensor_of(rows_[plain]), estimate = tensor_of(rows_[best]);
  return has_settled(held(), setup_.tolerance) && distance_(sum, estimate) > change_ ? estimate
                                                                                     : sum;
}

}  // namespace poynting::fdtd
