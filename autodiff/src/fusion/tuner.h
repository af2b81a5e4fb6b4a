#pragma once

#include <poynting/autodiff/compile.h>

#include "fusion/sweep.h"

namespace poynting::autodiff {

/// The blocks in a tile: the cache's choice for a region like this, or else the fastest on the
/// operands in `values`, which it then stores.
int tune(const Region& region, CompileCache& cache, const cpu::KernelSet& kernels,
         Workspaces& workspaces, const Values& values);

}  // namespace poynting::autodiff
