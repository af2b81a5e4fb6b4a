#include "cuda/library.h"

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/format.h>
#include <poynting/autodiff/device.h>

#include <cstdlib>
#include <vector>

namespace poynting::autodiff::cuda {
namespace {

void* open(const std::string& path) { return dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL); }

}  // namespace

Library Library::of_the_system(const std::string& file, const std::string& if_missing) {
  void* const handle = open(file);
  if (handle == nullptr) throw DeviceError(fmt::format("{} ({})", if_missing, dlerror()));
  return {handle, file};
}

Library Library::of_the_toolkit(const std::string& file, const std::string& companion) {
  if (void* const handle = open(file)) return {handle, file};
  const std::string reason = dlerror();
  std::vector<std::string> folders{POYNTING_CUDA_LIBRARY_DIR "/"};
  if (const char* const home = std::getenv("CUDA_HOME"); home != nullptr && home[0] == '/')
    folders.insert(folders.begin(), {fmt::format("{}/lib64/", home), fmt::format("{}/lib/", home)});
  for (const std::string& folder : folders) {
    if (!companion.empty()) open(folder + companion);
    if (void* const handle = open(folder + file)) return {handle, file};
  }
  throw DeviceError(fmt::format(
      "a library of CUDA {} is missing; load your site's CUDA module, or set CUDA_HOME or "
      "LD_LIBRARY_PATH ({})",
      CUDA_VERSION / 1000, reason));
}

void* Library::symbol(const char* name) const {
  void* const address = dlsym(handle_, name);
  if (address == nullptr)
    throw DeviceError(fmt::format("{} is too old, as it lacks {}; update it", file_, name));
  return address;
}

}  // namespace poynting::autodiff::cuda
