// The functions of NVIDIA's driver that the back end calls.
#pragma once

#include <cuda.h>

#include <string_view>

#include "cuda/library.h"

namespace poynting::autodiff::cuda {

struct Api {
  /// Loads and starts the driver. Throws DeviceError unless it is fit for use and has a device.
  static const Api& get();

  /// Throws DeviceError, which names the call, unless it has succeeded.
  void check(CUresult status, std::string_view call) const;

  Library library;
  POYNTING_IMPORT(cuInit);
  POYNTING_IMPORT(cuGetErrorName);
  POYNTING_IMPORT(cuGetErrorString);
  POYNTING_IMPORT(cuDeviceGetCount);
  POYNTING_IMPORT(cuDeviceGet);
  POYNTING_IMPORT(cuDeviceGetName);
  POYNTING_IMPORT(cuDeviceGetAttribute);
  POYNTING_IMPORT(cuDeviceTotalMem);
  POYNTING_IMPORT(cuDevicePrimaryCtxRetain);
  POYNTING_IMPORT(cuCtxPushCurrent);
  POYNTING_IMPORT(cuCtxPopCurrent);
  POYNTING_IMPORT(cuMemGetInfo);
  POYNTING_IMPORT(cuMemAlloc);
  POYNTING_IMPORT(cuMemFree);
  POYNTING_IMPORT(cuMemHostAlloc);
  POYNTING_IMPORT(cuMemcpyHtoDAsync);
  POYNTING_IMPORT(cuMemcpyDtoHAsync);
  POYNTING_IMPORT(cuStreamCreate);
  POYNTING_IMPORT(cuStreamSynchronize);
  POYNTING_IMPORT(cuStreamBeginCapture);
  POYNTING_IMPORT(cuStreamEndCapture);
  POYNTING_IMPORT(cuModuleLoadData);
  POYNTING_IMPORT(cuModuleGetFunction);
  POYNTING_IMPORT(cuModuleUnload);
  POYNTING_IMPORT(cuLaunchKernel);
  POYNTING_IMPORT(cuGraphInstantiateWithFlags);
  POYNTING_IMPORT(cuGraphLaunch);
  POYNTING_IMPORT(cuGraphDestroy);
  POYNTING_IMPORT(cuGraphExecDestroy);
};

/// Why there is no such device, and what to do.
std::string no_device_message(int index, int count);

}  // namespace poynting::autodiff::cuda
