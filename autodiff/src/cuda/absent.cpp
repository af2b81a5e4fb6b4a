// Takes the place of this folder's other files in a build without CUDA.
#include "gpu/driver.h"

namespace poynting::autodiff::gpu {
namespace {

[[noreturn]] void fail() {
  throw DeviceError(
      "this build of Poynting has no CUDA back end; install the CUDA Toolkit 12 or later and build "
      "again with -DPOYNTING_CUDA=ON, or use the CPU");
}

}  // namespace

int device_count() { fail(); }
std::unique_ptr<Driver> open_driver(int /*index*/) { fail(); }
std::string new_communicator_id(bool /*is_first*/) { fail(); }
Compiled compile_kernels(const std::string& /*source*/, int /*capability*/) { fail(); }
std::string compiler_settings(int /*capability*/) { fail(); }

}  // namespace poynting::autodiff::gpu
