#include "cuda/api.h"

#include <fmt/format.h>
#include <poynting/autodiff/device.h>

#include <cstdlib>

namespace poynting::autodiff::cuda {
namespace {

constexpr int major_version = CUDA_VERSION / 1000;

constexpr const char* no_driver =
    "no NVIDIA driver is installed; on a cluster, run on a node with a GPU; in a container, pass "
    "--gpus all or --nv; or use the CPU";

constexpr const char* only_a_stub =
    "the libcuda.so.1 that was found is the toolkit's stub, not a driver; take the folder stubs/ "
    "out of LD_LIBRARY_PATH";

/// Code from a toolkit runs on any driver of its major version, or of a later one. An older driver
/// may lack functions, so this comes before they are looked for.
void require_recent_driver(const Library& library) {
  POYNTING_IMPORT(cuDriverGetVersion);  // NOLINT(readability-identifier-naming)
  int version = 0;
  const CUresult status = cuDriverGetVersion(&version);
  if (status == CUDA_ERROR_STUB_LIBRARY) throw DeviceError(only_a_stub);
  if (status != CUDA_SUCCESS)
    throw DeviceError(
        fmt::format("cuDriverGetVersion failed with status {}", static_cast<int>(status)));
  if (version / 1000 >= major_version) return;
  throw DeviceError(fmt::format(
      "the NVIDIA driver is too old: it supports CUDA {}.{}, and Poynting was built with CUDA {}; "
      "update the driver, or build with a toolkit that it supports, from CUDA 12 on",
      version / 1000, version % 1000 / 10, major_version));
}

std::string_view advice_for(CUresult status) {
  switch (status) {
    case CUDA_ERROR_OUT_OF_MEMORY:
      return "; the GPU is out of memory, and nvidia-smi shows what else holds it";
    case CUDA_ERROR_DEVICE_UNAVAILABLE:
      return "; another process has the GPU to itself, so choose another";
    case CUDA_ERROR_NOT_INITIALIZED:
      return "; a process that was forked after using a GPU cannot use one";
    case CUDA_ERROR_SYSTEM_DRIVER_MISMATCH:
      return "; the driver's library and its kernel module differ, which a restart usually cures";
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
      return "; update the driver, or build with this GPU among POYNTING_CUDA_ARCHITECTURES";
    default:
      return "";
  }
}

Api started() {
  const Library library = Library::of_the_system("libcuda.so.1", no_driver);
  require_recent_driver(library);
  Api api{library};
  const CUresult status = api.cuInit(0);
  if (status == CUDA_ERROR_STUB_LIBRARY) throw DeviceError(only_a_stub);
  if (status == CUDA_ERROR_NO_DEVICE) throw DeviceError(no_device_message(0, 0));
  api.check(status, "cuInit");
  return api;
}

}  // namespace

const Api& Api::get() {
  static const Api& api = *new Api(started());  // A user's static tensor may outlive any static.
  return api;
}

void Api::check(CUresult status, std::string_view call) const {
  if (status == CUDA_SUCCESS) return;
  const char* name = nullptr;
  const char* meaning = nullptr;
  if (cuGetErrorName(status, &name) != CUDA_SUCCESS ||
      cuGetErrorString(status, &meaning) != CUDA_SUCCESS)
    throw DeviceError(fmt::format("{} failed with status {}", call, static_cast<int>(status)));
  throw DeviceError(
      fmt::format("{} failed with {}: {}{}", call, name, meaning, advice_for(status)));
}

std::string no_device_message(int index, int count) {
  const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES");
  const std::string limit =
      visible != nullptr ? fmt::format(" with CUDA_VISIBLE_DEVICES=\"{}\"", visible) : "";
  if (count == 0) {
    return fmt::format(
        "the NVIDIA driver finds no GPU{}; see what nvidia-smi lists, ask the scheduler for one "
        "(--gpus=1 in Slurm), or use the CPU",
        limit);
  }
  return fmt::format("there is no GPU:{}; the driver finds {}{}, so give {}", index, count, limit,
                     count == 1 ? "GPU:0" : fmt::format("GPU:0 to GPU:{}", count - 1));
}

}  // namespace poynting::autodiff::cuda
