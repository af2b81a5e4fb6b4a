#pragma once

#include <poynting/autodiff/compile.h>

#include "gpu/driver.h"

namespace poynting::autodiff::gpu {

/// Compiles the source, unless the cache, which may be null, has it. An entry that is damaged, or
/// is of another source, compiler or GPU, is replaced.
std::unique_ptr<Module> load_kernels(Driver& driver, const std::string& source,
                                     CompileCache* cache);

}  // namespace poynting::autodiff::gpu
