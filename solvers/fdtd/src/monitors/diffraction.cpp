// The monitor of a grating's diffraction orders.
//
// An order that grazes at one frequency of the pulse rings there for ever, and so does a sharp
// resonance. Neither bears on other frequencies, unless the DFT cuts it off abruptly. So the time
// after the pulse is divided into stages, and each gives a DFT that fades out smoothly within it.
// The orders have settled when two stages agree.
#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/monitors/dft.h>
#include <poynting/fdtd/internal/simulation.h>
#include <poynting/physics/internal/units.h>
#include <poynting/solvers/internal/reporter.h>

#include <numbers>

#include "monitors/orders.h"

namespace poynting::fdtd {
namespace {

/// Each stage is this much longer than the one before it.
constexpr double stage_growth = 1.25;
/// The fraction of the tolerance to which two stages must agree.
constexpr double settled_fraction = 0.02;
/// The summary has the orders up to this number.
constexpr Int max_summarised_order = 2;

/// It holds [4, frequencies, projections, 2]: the plain DFT, what the present stage takes off that,
/// and the DFTs of the last two stages. A shot of an oblique wave has only its own frequency.
/// It also holds the change between those stages, which is 0 until there are two.
class DiffractionMonitor final : public Monitor {
 public:
  explicit DiffractionMonitor(const SimulationSetup& setup)
      : Monitor(setup), orders_(setup), every_(dft_stride(setup, setup.frequencies.back())) {}

  [[nodiscard]] std::vector<Block> blocks() const override { return orders_.blocks(); }
  [[nodiscard]] std::vector<TensorType> held_types() const override {
    const Int count = setup_.is_oblique() ? 1 : std::ssize(setup_.frequencies);
    return {{{row_count, count, orders_.size(), 2}, DType::float64}, {{1}, DType::float64}};
  }
  [[nodiscard]] bool records(Int step) const override { return step % every_ == 0; }
  [[nodiscard]] std::vector<double> frequencies() const override { return setup_.frequencies; }

  void absorb(Tensors& held, const Recorded& recorded) const override {
    const std::vector<double> own = frequencies_of(*recorded.shot);
    const std::vector<std::complex<double>> projections = orders_.project(recorded);
    std::vector<std::complex<double>> sums = complex_of(held[0]).values<std::complex<double>>();
    const Int columns = orders_.size(), size = std::ssize(own) * columns;
    bool has_new_stage = false;
    for (Int row = 0; const Int step : recorded.steps) {
      const double stage = stage_of(step, *recorded.shot);
      if (stage >= 1 && std::floor(stage) > std::floor(stage_of(step - every_, *recorded.shot))) {
        has_new_stage = stage >= 2;
        for (Int n = 0; n < size; ++n) {
          sums[earlier * size + n] = sums[latest * size + n];
          sums[latest * size + n] = sums[plain * size + n] - sums[faded * size + n];
          sums[faded * size + n] = 0;
        }
      }
      const double turn = 2 * std::numbers::pi * (stage - std::floor(stage));
      const double fading = (turn - std::sin(turn)) / (2 * std::numbers::pi);
      for (Int f = 0; f < std::ssize(own); ++f) {
        const std::complex<double> kernel = std::polar(
            window_at(step), -2 * std::numbers::pi * own[f] * setup_.mesh.time_after(step, false));
        for (Int c = 0; c < columns; ++c) {
          const std::complex<double> term = kernel * projections[row * columns + c];
          sums[plain * size + f * columns + c] += term;
          sums[faded * size + f * columns + c] += fading * term;
        }
      }
      ++row;
    }
    held[0] = as_pairs(Tensor(sums, {row_count, std::ssize(own), columns}));
    if (has_new_stage) held[1] = row_of({std::max(change(held, *recorded.shot, earlier), 1e-300)});
  }

  [[nodiscard]] bool has_settled(const Tensors& held, const Shot& shot) const override {
    // A shot that is there for another monitor's frequency gives no orders.
    if (shot.pulse && !std::ranges::binary_search(setup_.frequencies, shot.frequency)) return true;
    return held[1].item() > 0 && held[1].item() < settled_fraction * setup_.tolerance;
  }

  void add_results(const GatheredShots& shots, const UpdateCoefficients& /*grid*/,
                   Result& result) const override {
    const std::vector<double>& all = setup_.frequencies;
    Tensors rows;
    for (std::size_t f = 0; f < (setup_.is_oblique() ? all.size() : 1); ++f)
      rows.push_back(spectra_of(shots[0].part_at(all[f])));
    const Tensor spectra = concatenate(rows, 0), amplitudes = orders_.amplitudes(spectra, all);
    require_finite("diffraction/amplitude", as_pairs(amplitudes), shots[0].shot.name);
    const std::vector<Order>& numbers = orders_.numbers();
    std::vector<double> listed, is_echo(2 * numbers.size(), 1);
    for (std::size_t n = 0; n < numbers.size(); ++n) {
      listed.insert(listed.end(), numbers[n].begin(),
                    numbers[n].begin() + setup_.mesh.dimensions() - 1);
      if (numbers[n] == Order{}) is_echo[n] = 0;
    }
    const Int count = std::ssize(numbers);
    const Tensor echoes = power_in(orders_.amplitudes(spectra, all, Orders::Way::arriving)) *
                          Tensor(is_echo, {2, count});
    result.datasets.insert(
        {{"diffraction/frequency", row_of(all)},
         {"diffraction/order", Tensor(listed, {count, std::ssize(listed) / count})},
         {"diffraction/amplitude", as_pairs(amplitudes)},
         {"diffraction/power", power_in(amplitudes)},
         {"diffraction/direction", directions()},
         {"diffraction/echo", sqrt(sum(flatten(echoes, 1), 1))}});
    add_figures(power_in(amplitudes)[0], result);
  }

 private:
  enum Row : std::uint8_t { plain, faded, latest, earlier, row_count };

  static Tensor complex_of(const Tensor& pairs) {
    return squeeze(make_complex(slice(pairs, -1, 0, 1), slice(pairs, -1, 1, 2)), -1);
  }

  [[nodiscard]] std::vector<double> frequencies_of(const Shot& shot) const {
    return shot.pulse ? std::vector{shot.frequency} : setup_.frequencies;
  }

  /// The stages that have passed at a step, with the fraction of the present one. The first lasts
  /// long enough for an echo to cross the domain twice.
  [[nodiscard]] double stage_of(Int step, const Shot& shot) const {
    const double quiet = quiet_step_of(setup_, shot);
    if (static_cast<double>(step) <= quiet) return 0;
    const double crossing = quiet - setup_.end_of(shot) / setup_.mesh.time_step;
    const double first = std::max((stage_growth - 1) * quiet, 2 * crossing);
    return std::log1p((stage_growth - 1) * (static_cast<double>(step) - quiet) / first) /
           std::log(stage_growth);
  }

  /// A steady run is seen through a smooth window on its second half, as by every DFT monitor.
  [[nodiscard]] double window_at(Int step) const {
    const double passed =
        2 * static_cast<double>(step + 1) / static_cast<double>(setup_.mesh.steps);
    return setup_.is_steady() ? std::pow(std::sin(std::numbers::pi * std::max(passed - 1, 0.0)), 4)
                              : 1;
  }

  /// The largest change of an amplitude from a row to the last stage.
  [[nodiscard]] double change(const Tensors& held, const Shot& shot, Row row) const {
    const auto amplitudes = [&](Int own) {
      return orders_.amplitudes(complex_of(held[0][own]), frequencies_of(shot));
    };
    return std::fmin(max(abs(amplitudes(latest) - amplitudes(row))).item(), 1);
  }

  /// The last stage's DFT if the plain one is clearly cut short, and otherwise the plain one.
  [[nodiscard]] Tensor spectra_of(const GatheredShot& each) const {
    const bool rings = has_settled(each.held, each.shot) &&
                       change(each.held, each.shot, plain) > each.held[1].item();
    return complex_of(each.held[0][Int{rings ? latest : plain}]);
  }

  /// The orders' unit vectors, as [frequencies, sides, orders, dimensions]; zero where evanescent.
  [[nodiscard]] Tensor directions() const {
    const Grating& grating = orders_.grating();
    const int dimensions = setup_.mesh.dimensions();
    std::vector<double> all;
    for (const double frequency : setup_.frequencies) {
      for (const int side : {0, 1}) {
        for (const Order& order : orders_.numbers()) {
          const double squared = grating.squared_cosine(side, order, frequency);
          const auto [u, v] = grating.tangential(order, frequency);
          Vector unit{};
          if (squared > 0)
            unit[grating.normal] = (2 * side - 1) * grating.sense * std::sqrt(squared);
          if (squared > 0 && squared < 1) {
            unit[grating.axes[0]] = u * std::sqrt(1 - squared) / std::hypot(u, v);
            unit[grating.axes[1]] = v * std::sqrt(1 - squared) / std::hypot(u, v);
          }
          all.insert(all.end(), unit.begin(), unit.begin() + dimensions);
        }
      }
    }
    return {all, {std::ssize(setup_.frequencies), 2, std::ssize(orders_.numbers()), dimensions}};
  }

  /// Takes the powers at the first frequency.
  void add_figures(const Tensor& powers, Result& result) const {
    for (const int side : {0, 1}) {
      const std::vector<double> own = powers[side].values();
      result.figures[side == 0 ? "reflectance" : "transmittance"] = sum(powers[side]).item();
      for (std::size_t n = 0; n < own.size(); ++n) {
        const auto [u, v] = orders_.numbers()[n];
        if (std::max(std::abs(u), std::abs(v)) > max_summarised_order ||
            orders_.grating().squared_cosine(side, {u, v}, setup_.frequencies[0]) <= 0)
          continue;
        result.figures[fmt::format("{}_order_{}{}", side == 0 ? "reflected" : "transmitted", u,
                                   setup_.mesh.dimensions() == 3 ? fmt::format("_{}", v) : "")] =
            own[n];
      }
    }
  }

  Orders orders_;
  Int every_;
};

bool keeps_its_power(const Problem& problem) {
  return problem.elements.empty() &&
         std::ranges::all_of(problem.materials, [](const Material& own) {
           return own.medium.highest().conductivity == 0 && own.medium.poles.empty() &&
                  own.sheet_resistance == 0 && own.metal.conductivity == 0;
         });
}

}  // namespace

extern const MonitorKind diffraction_monitors{
    .add =
        [](const SimulationSetup& setup, MonitorList& monitors) {
          if (setup.monitors.diffraction)
            monitors.push_back(std::make_unique<DiffractionMonitor>(setup));
        },
    .check =
        [](const SimulationSetup& setup) {
          if (setup.monitors.diffraction) std::ignore = Orders(setup);
          return Diagnostics();
        }};

std::optional<Diagnostic> diagnose_orders(const SimulationSetup& setup, const Result& result) {
  if (!result.has("diffraction/power")) return std::nullopt;
  Tensor errors = result["diffraction/echo"];
  if (keeps_its_power(setup.problem))
    errors = maximum(errors, abs(sum(flatten(result["diffraction/power"], 1), 1) - 1) / 2);
  const double worst = max(errors).item();
  if (worst <= setup.tolerance) return std::nullopt;
  const auto is_spoilt = [&](double error) { return error > setup.tolerance; };
  return Diagnostic::failed_check(
      "order_grazes", "solver.frequencies",
      fmt::format(
          "the orders' amplitudes may be off by {:.2g} at {}, and by over the tolerance at {} "
          "of the {} frequencies: the absorbers return an order that nearly grazes, or "
          "power is missing. Keep 2% away from Wood's anomalies, or raise solver.pml_cells",
          worst, prefixed(setup.frequencies[argmax(errors, 0).item<Int>()], "Hz"),
          std::ranges::count_if(errors.values(), is_spoilt), setup.frequencies.size()),
      worst > solvers::max_trusted_error);
}

}  // namespace poynting::fdtd
