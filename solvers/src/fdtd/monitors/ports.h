// S-parameters from the ports' voltages. All of this can be differentiated.
#pragma once

#include <poynting/autodiff/ops.h>

#include "fdtd/grid/scheme.h"
#include "fdtd/monitors/spectra.h"

namespace poynting::solvers::fdtd {

/// From the traces of a port's shot: what comes back to each generator, as complex [frequencies,
/// ports].
Tensor scattering_column(const Tensor& traces, const Study& study, const Shot& shot,
                         const std::vector<double>& frequencies);

/// For each port, in F: that of the part of its own cells which is not between metal. It is the
/// grid's, and shrinks with the cell.
std::vector<double> stray_capacitances(const Study& study, const Scheme& scheme);

/// S without those, as complex [frequencies, to, from], from the columns of all ports.
Tensor scattering_matrix(const Tensors& columns, const Study& study,
                         const std::vector<double>& strays, const std::vector<double>& frequencies);

}  // namespace poynting::solvers::fdtd
