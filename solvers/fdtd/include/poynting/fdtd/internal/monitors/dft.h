// Discrete Fourier transforms, for the time dependence exp(jωt). Each is divided by that of the
// shot's waveform, and so is the phasor that a steady sine of the sources' amplitudes would give.
#pragma once

#include <poynting/fdtd/internal/monitors/monitor.h>
#include <poynting/fdtd/internal/monitors/patch.h>

namespace poynting::fdtd {

/// The phasors of [steps, columns] at the times of E, as complex [frequencies, columns]. They can
/// be differentiated.
Tensor phasors_of(const Tensor& traces, const SimulationSetup& setup, const Shot& shot,
                  const std::vector<double>& frequencies);

/// What a shot's phasors are divided by, as complex [frequencies, 1].
Tensor spectrum_of_waveform(const SimulationSetup& setup, const Shot& shot,
                            const std::vector<double>& frequencies);

/// Where a shot's waveform has under a thousandth of the spectrum that it could have, or is a sine
/// of another frequency.
std::optional<double> weak_frequency(const SimulationSetup& setup, const Shot& shot,
                                     const std::vector<double>& frequencies);

/// The steps between the samples of a DFT up to this frequency, as the sources' band allows.
Int dft_stride(const SimulationSetup& setup, double frequency);

/// The phasors of each patch in a shot, as complex [frequencies, x, y, z] in SI units.
using Phasors = std::function<Tensor(std::size_t patch)>;

/// The base of the DFT monitors. It transforms its patches as the run goes, from as few steps as
/// the sources' band allows, and holds the real and then the imaginary parts: [2 frequencies,
/// samples]. A shot of an oblique wave has only its own frequency.
class DftMonitor : public Monitor {
 public:
  [[nodiscard]] std::vector<Block> blocks() const override { return patches_.blocks(); }
  [[nodiscard]] std::vector<TensorType> held_types() const override {
    const Int count = setup_.is_oblique() ? 1 : std::ssize(frequencies_);
    return {{{2 * count, patches_.columns()}, setup_.precision, setup_.device}};
  }
  [[nodiscard]] bool records(Int step) const override {
    return patches_.columns() > 0 && step % every_ == 0;
  }
  void absorb(Tensors& held, const Recorded& recorded) const override;
  [[nodiscard]] std::vector<double> frequencies() const override { return frequencies_; }

 protected:
  DftMonitor(const SimulationSetup& setup, std::vector<double> frequencies);

  [[nodiscard]] Phasors phasors(const GatheredShot& gathered) const;

  std::vector<double> frequencies_;
  Patches patches_{setup_.problem};

 private:
  Int every_ = 1;
};

// These functions take a monitor's option `frequencies` and the monitor's key, and throw a
// KeyError.

/// The highest of them, or 0.
double highest_of_own(const std::vector<double>& own, const Key& key);
/// The monitor's own frequencies, or else the solver's.
std::vector<double> own_or_shared(const std::vector<double>& own, const SimulationSetup& setup,
                                  const Key& key);

}  // namespace poynting::fdtd
