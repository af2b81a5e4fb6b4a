// The monitor of a grating's diffraction orders.
#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/monitors/dft.h>
#include <poynting/physics/internal/units.h>
#include <poynting/solvers/internal/reporter.h>

#include "monitors/orders.h"
#include "monitors/settling_dft.h"

namespace poynting::fdtd {
namespace {

/// The summary has the orders up to this number.
constexpr Int max_summarised_order = 2;

/// A shot of an oblique wave has only its own frequency.
class DiffractionMonitor final : public Monitor {
 public:
  explicit DiffractionMonitor(const SimulationSetup& setup)
      : Monitor(setup), orders_(setup), every_(dft_stride(setup, setup.frequencies.back())) {}

  [[nodiscard]] std::vector<Block> blocks() const override { return orders_.blocks(); }
  [[nodiscard]] std::vector<TensorType> held_types() const override {
    const Int count = setup_.is_oblique() ? 1 : std::ssize(setup_.frequencies);
    return SettlingDft::held_types(count, orders_.size());
  }
  [[nodiscard]] bool records(Int step) const override { return step % every_ == 0; }
  [[nodiscard]] std::vector<double> frequencies() const override { return setup_.frequencies; }

  void absorb(Tensors& held, const Recorded& recorded) const override {
    const std::vector<std::complex<double>> projections = orders_.project(recorded);
    SettlingDft dft = dft_of(held, *recorded.shot);
    for (Int row = 0; const Int step : recorded.steps)
      dft.add(step, std::span(projections).subspan(row++ * orders_.size(), orders_.size()));
    held = dft.held();
  }

  [[nodiscard]] bool has_settled(const Tensors& held, const Shot& shot) const override {
    // A shot that is there for another monitor's frequency gives no orders.
    if (shot.pulse && !std::ranges::binary_search(setup_.frequencies, shot.frequency)) return true;
    return SettlingDft::has_settled(held, setup_.tolerance);
  }

  void add_results(const GatheredShots& shots, const UpdateCoefficients& /*grid*/,
                   Result& result) const override {
    const std::vector<double>& all = setup_.frequencies;
    Tensors rows;
    for (std::size_t f = 0; f < (setup_.is_oblique() ? all.size() : 1); ++f) {
      const GatheredShot& part = shots[0].part_at(all[f]);
      rows.push_back(dft_of(part.held, part.shot).value());
    }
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
  [[nodiscard]] SettlingDft dft_of(const Tensors& held, const Shot& shot) const {
    const std::vector<double> own = shot.pulse ? std::vector{shot.frequency} : setup_.frequencies;
    const auto distance = [this, own](const Tensor& a, const Tensor& b) {
      const Tensor change = abs(orders_.amplitudes(a, own) - orders_.amplitudes(b, own));
      return all(is_finite(change)) ? max(change).item() : 1;
    };
    return {setup_, shot, own, every_, distance, held};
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
