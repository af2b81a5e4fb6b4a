// The driver's calls for devices, contexts, memory and errors.
#include <dlfcn.h>

#include <array>
#include <map>
#include <sstream>
#include <vector>

#include "stand_in/stand_in.h"

namespace stand_in {
namespace {

bool is_initialized = false;
/// The contexts are plain data, so that they outlast the destructors of a program's static objects.
constinit thread_local std::array<CUcontext, 16> contexts{};
constinit thread_local std::size_t context_count = 0;

/// Like the real driver, it takes the numbers in CUDA_VISIBLE_DEVICES up to the first that is
/// wrong.
std::vector<int> visible_devices() {
  std::vector<int> devices;
  const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES");
  for (int device = 0; visible == nullptr && device < settings().devices; ++device)
    devices.push_back(device);
  std::istringstream list(visible != nullptr ? visible : "");
  for (int device = 0; list >> device && device >= 0 && device < settings().devices; list.ignore())
    devices.push_back(device);
  return devices;
}

CUresult status_for(CUdevice device) {
  if (!is_initialized) return CUDA_ERROR_NOT_INITIALIZED;
  return device >= 0 && device < std::ssize(visible_devices()) ? CUDA_SUCCESS
                                                               : CUDA_ERROR_INVALID_DEVICE;
}

}  // namespace

StandInCounts counts;
bool only_counts = false;
std::recursive_mutex mutex;

const Settings& settings() {
  static const Settings& read = *[] {
    auto* const result = new Settings;
    const std::map<std::string, int*> numbers{
        {"driver", &result->driver},         {"devices", &result->devices},
        {"capability", &result->capability}, {"multiprocessors", &result->multiprocessors},
        {"memory_mib", &result->memory_mib}, {"sums", &result->sums}};
    const char* const text = std::getenv("POYNTING_STAND_IN");
    std::istringstream list(text != nullptr ? text : "");
    for (std::string key, value; std::getline(list, key, '=') && std::getline(list, value, ',');) {
      if (key == "broken") {
        result->broken = value;
      } else if (!numbers.contains(key) || !(std::istringstream(value) >> *numbers.at(key))) {
        fault(fmt::format("POYNTING_STAND_IN cannot have {}={}", key, value));
      }
    }
    return result;
  }();
  return read;
}

void fault(const std::string& message) {
  fmt::print(stderr, "stand-in: {}\n", message);
  std::abort();
}

int current_device() {
  return context_count == 0 ? -1 : *reinterpret_cast<const int*>(contexts[context_count - 1]);
}

std::string own_path() {
  Dl_info info{};
  dladdr(&counts, &info);
  return info.dli_fname;
}

}  // namespace stand_in

using namespace stand_in;

extern "C" const StandInCounts* stand_in_counts() { return &counts; }
extern "C" void stand_in_only_count(bool is_on) { only_counts = is_on; }

CUresult cuDriverGetVersion(int* version) {
  *version = settings().driver;
  return CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) {
  if (flags != 0) return CUDA_ERROR_INVALID_VALUE;
  is_initialized = !visible_devices().empty();
  return is_initialized ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuGetErrorName(CUresult status, const char** name) {
  static thread_local std::string text;
  *name = (text = fmt::format("status {}", static_cast<int>(status))).c_str();
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult /*status*/, const char** meaning) {
  *meaning = "the stand-in refuses the call";
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int* count) {
  *count = static_cast<int>(visible_devices().size());
  return status_for(0);
}

CUresult cuDeviceGet(CUdevice* device, int index) { return status_for(*device = index); }

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  if (status_for(device) == CUDA_SUCCESS)
    std::snprintf(name, length, "host stand-in %d, which is no GPU", visible_devices()[device]);
  return status_for(device);
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  const std::map<CUdevice_attribute, int> known{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, settings().capability / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, settings().capability % 10},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, settings().multiprocessors}};
  if (!known.contains(attribute)) return CUDA_ERROR_INVALID_VALUE;
  *value = known.at(attribute);
  return status_for(device);
}

CUresult cuDeviceTotalMem(std::size_t* bytes, CUdevice device) {
  *bytes = std::size_t{1 << 20} * settings().memory_mib;
  return status_for(device);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  static std::array numbers{0, 1};
  if (status_for(device) == CUDA_SUCCESS)
    *context = reinterpret_cast<CUcontext>(&numbers.at(device));
  return status_for(device);
}

CUresult cuCtxPushCurrent(CUcontext context) {
  if (context == nullptr) return CUDA_ERROR_INVALID_VALUE;
  contexts.at(context_count++) = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  if (context_count == 0) return CUDA_ERROR_INVALID_CONTEXT;
  *context = contexts[--context_count];
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo(std::size_t* free, std::size_t* total) {
  const std::scoped_lock lock(mutex);
  if (current_device() < 0) return CUDA_ERROR_INVALID_CONTEXT;
  *total = std::size_t{1 << 20} * settings().memory_mib;
  *free = *total - allocated_bytes(current_device());
  return CUDA_SUCCESS;
}
