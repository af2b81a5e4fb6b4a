#pragma once

#include <poynting/autodiff/ops.h>

#include "fdtd/monitors/spectra.h"

namespace poynting::solvers::fdtd {

/// A column of S, as complex [frequencies, ports], from the traces of a port's shot. It can be
/// differentiated.
///
/// A generator of U behind R sends in the wave U / 2√R, and V / √R less that comes back. The
/// resistors see the mean of V over a step, and with that S is as reciprocal and passive as the
/// scheme itself.
inline Tensor scattering_column(const Tensor& traces, const Study& study, const Shot& shot,
                                const std::vector<double>& frequencies) {
  const std::vector<physics::Port>& ports = study.problem.ports;
  const Int count = std::ssize(ports);
  std::vector<double> ratios;
  for (const physics::Port& port : ports)
    ratios.push_back(2 * std::sqrt(ports[*shot.port].impedance / port.impedance));
  const Tensor mean_over_step = cos(Tensor(frequencies, {std::ssize(frequencies), 1}) *
                                    (std::numbers::pi * study.mesh.time_step));
  const Tensor voltages = phasors_of(traces[{Range{}, Range{-count}}], study, shot, frequencies);
  return voltages * mean_over_step * Tensor(ratios, {count}) -
         eye(count, DType::float64)[static_cast<Int>(*shot.port)];
}

}  // namespace poynting::solvers::fdtd
