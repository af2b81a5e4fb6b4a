// S-parameters from the ports' traces. All of this can be differentiated.
#pragma once

#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/monitors/dft.h>

namespace poynting::fdtd {

/// The waves at all ports in √W at the peak, as complex [frequencies, ports].
struct PortWaves {
  Tensor incident, outgoing;
};

/// Takes the phasors of a shot's traces, as [frequencies, columns]. With a wave port, the
/// frequencies must lie in its band.
PortWaves waves_at_ports(const Tensor& phasors, const SimulationSetup& setup, const Shot& shot,
                         const std::vector<double>& frequencies);

/// The incident wave that a port launches for a waveform of 1.
double launched_wave(const physics::Port& port);

/// S from the traces of all shots, as complex [frequencies, to, from]. On a uniform grid it leaves
/// out each port's stray capacitance: that of the part of its own cells which is not between metal.
/// A tail is what a shot's phasors lack; see Ringing. The column of a port without a shot is zero.
Tensor scattering_matrix(const Tensor& traces, const SimulationSetup& setup,
                         const UpdateCoefficients& grid, const std::vector<double>& frequencies,
                         const Tensors& tails = {});

/// Adds S with its references and input impedances, and the wave ports' modes.
void add_sparameters(const Tensor& matrix, const SimulationSetup& setup, Result& result);

}  // namespace poynting::fdtd
