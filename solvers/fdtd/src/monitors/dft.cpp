#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/monitors/dft.h>

#include <numbers>

namespace poynting::fdtd {
namespace {

/// exp(−jωt), with the real parts above the imaginary: [2 frequencies, times].
Tensor waves_of(const std::vector<double>& frequencies, const Tensor& times) {
  const Tensor phases = outer(row_of(frequencies) * (-2 * std::numbers::pi), times);
  return concatenate({cos(phases), sin(phases)}, 0);
}

/// A steady run is seen through a smooth window on its second half, after the transients.
Tensor kernel_of(const std::vector<double>& frequencies, const Tensor& times,
                 const SimulationSetup& setup) {
  if (!setup.is_steady()) return waves_of(frequencies, times);
  const Tensor fraction =
      relu(times * (2 / setup.mesh.time_after(setup.mesh.steps - 1, false)) - 1);
  return waves_of(frequencies, times) * square(square(sin(fraction * std::numbers::pi)));
}

Tensor as_complex(const Tensor& parts) {
  const Int count = parts.size(0) / 2;
  return make_complex(slice(parts, 0, 0, count), slice(parts, 0, count, 2 * count));
}

/// The DFT of [times, columns] at steps of dt from `start`.
Tensor transform(const Tensor& values, const std::vector<double>& frequencies, double start,
                 const SimulationSetup& setup) {
  const double dt = setup.mesh.time_step;
  const Int at_once = std::max<Int>((1 << 18) / std::ssize(frequencies), 16);
  Tensor total = zeros({2 * std::ssize(frequencies), values.size(1)}, DType::float64);
  if (!setup.is_steady()) {
    // Each stretch of steps has the first one's kernel, turned by the time between them.
    const Tensor kernel =
        waves_of(frequencies, arange(std::min(at_once, values.size(0)), DType::float64) * dt);
    Tensor sum = as_complex(total);
    for (Int first = 0; first < values.size(0); first += at_once) {
      const Int count = std::min(at_once, values.size(0) - first);
      sum =
          sum +
          as_complex(matmul(slice(kernel, 1, 0, count), slice(values, 0, first, first + count))) *
              as_complex(waves_of(frequencies, row_of({start + static_cast<double>(first) * dt})));
    }
    return sum * dt;
  }
  for (Int first = 0; first < values.size(0); first += at_once) {
    const Int count = std::min(at_once, values.size(0) - first);
    const Tensor times = start + (arange(count, DType::float64) + static_cast<double>(first)) * dt;
    total = total +
            matmul(kernel_of(frequencies, times, setup), slice(values, 0, first, first + count));
  }
  return as_complex(total * dt);
}

/// A waveform as E's sources have it, until well after its end: [steps, 1]. A table or a function
/// may have a faint tail of any length.
Tensor samples_of(const physics::Waveform& waveform, const Mesh& mesh) {
  std::vector<double> values;
  for (Int step = 0; step < mesh.steps; ++step) {
    const double time = mesh.time_after(step, true);
    if (step > 0 && waveform.form && time >= 2 * waveform.end - waveform.onset) break;
    values.push_back(waveform.at(time));
  }
  return {values, {std::ssize(values), 1}};
}

}  // namespace

Tensor spectrum_of_waveform(const SimulationSetup& setup, const Shot& shot,
                            const std::vector<double>& frequencies) {
  const physics::Waveform* const waveform = setup.waveform_of(shot);
  if (waveform == nullptr) return ones({std::ssize(frequencies), 1}, DType::complex128);
  return transform(samples_of(*waveform, setup.mesh), frequencies, setup.mesh.time_after(0, true),
                   setup);
}

Tensor phasors_of(const Tensor& traces, const SimulationSetup& setup, const Shot& shot,
                  const std::vector<double>& frequencies) {
  return transform(traces, frequencies, setup.mesh.time_step, setup) /
         spectrum_of_waveform(setup, shot, frequencies);
}

std::optional<double> weak_frequency(const SimulationSetup& setup, const Shot& shot,
                                     const std::vector<double>& frequencies) {
  const physics::Waveform* const waveform = setup.waveform_of(shot);
  if (waveform == nullptr || frequencies.empty()) return std::nullopt;
  for (const double frequency : frequencies) {
    if (std::isinf(waveform->end) && std::abs(frequency / waveform->max_frequency - 1) > 1e-6)
      return frequency;
  }
  const Tensor sizes = flatten(abs(spectrum_of_waveform(setup, shot, frequencies)));
  const double max_size = sum(abs(samples_of(*waveform, setup.mesh))).item() * setup.mesh.time_step;
  if (min(sizes).item() > 1e-3 * max_size) return std::nullopt;
  return frequencies[argmin(sizes, 0).item<Int>()];
}

Int dft_stride(const SimulationSetup& setup, double frequency) {
  if (!setup.problem.initial.empty()) return 1;
  double band = 0;
  for (const physics::Source& source : setup.problem.sources)
    band = std::max(band, source.waveform.band_limit);
  for (const physics::Port& port : setup.problem.ports)
    band = std::max(band, port.waveform->band_limit);
  // No alias of the band may fall on a frequency that is wanted.
  return std::lround(
      std::clamp(std::floor(1 / ((band + frequency) * setup.mesh.time_step)), 1.0, 1e6));
}

DftMonitor::DftMonitor(const SimulationSetup& setup, std::vector<double> frequencies)
    : Monitor(setup),
      frequencies_(std::move(frequencies)),
      every_(dft_stride(setup, frequencies_.back())) {}

void DftMonitor::absorb(Tensors& held, const Recorded& recorded) const {
  std::vector<double> times;
  for (const Int step : recorded.steps) times.push_back(setup_.mesh.time_after(step, false));
  const Tensor kernel =
      cast(kernel_of(setup_.is_oblique() ? std::vector{recorded.shot->frequency} : frequencies_,
                     row_of(times), setup_),
           recorded.values.dtype());
  held[0] = held[0] + matmul(kernel, recorded.values);
  if (!recorded.imaginary.defined()) return;
  const Int count = kernel.size(0) / 2;
  const Tensor times_j = concatenate({-kernel[Range{count}], kernel[Range{0, count}]}, 0);
  held[0] = held[0] + matmul(times_j, recorded.imaginary);
}

Phasors DftMonitor::phasors(const GatheredShot& gathered) const {
  const double dt = setup_.mesh.time_step;
  const auto scale_of = [&](const GatheredShot& part, const std::vector<double>& frequencies) {
    return part.unit * dt * static_cast<double>(every_) /
           spectrum_of_waveform(setup_, part.shot, frequencies);
  };
  Tensor electric, held = gathered.held[0];
  if (setup_.is_oblique()) {
    Tensors scales, rows;
    for (const double frequency : frequencies_) {
      scales.push_back(scale_of(gathered.part_at(frequency), {frequency}));
      rows.push_back(gathered.part_at(frequency).held[0]);
    }
    electric = concatenate(scales, 0);
    held = reshape(stack(rows, 1), {2 * std::ssize(rows), patches_.columns()});
  } else {
    electric = scale_of(gathered, frequencies_);
  }
  const Tensor magnetic =
      electric * as_complex(waves_of(frequencies_, row_of({-dt / 2}))) * si_scale_of(physics::hx);
  return [this, electric, magnetic, sums = to(held, Device::cpu())](std::size_t patch) {
    return as_complex(cast(patches_.interpolate(patch, sums), DType::float64)) *
           reshape(is_magnetic(patches_.field(patch)) ? magnetic : electric, {-1, 1, 1, 1});
  };
}

double highest_of_own(const std::vector<double>& own, const Key& key) {
  require_frequencies(own, key["frequencies"]);
  return own.empty() ? 0 : own.back();
}

std::vector<double> own_or_shared(const std::vector<double>& own, const SimulationSetup& setup,
                                  const Key& key) {
  if (own.empty() && setup.frequencies.empty())
    key["frequencies"].fail("is missing; give it, or solver.frequencies");
  return own.empty() ? setup.frequencies : own;
}

}  // namespace poynting::fdtd
