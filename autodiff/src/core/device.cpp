#include <poynting/autodiff/device.h>

#include <charconv>
#include <ostream>
#include <utility>

#include "core/tape.h"
#include "gpu/context.h"
#include "gpu/transfer.h"

namespace poynting {
namespace {

constinit thread_local bool tf32_mode = false;
constinit thread_local int trusted_index_scopes = 0;

}  // namespace

Device Device::named(std::string_view name) {
  std::string kind(name.substr(0, name.find(':')));
  for (char& c : kind) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  if (kind.size() == name.size() && (kind == "CPU" || kind == "GPU"))
    return kind == "GPU" ? gpu() : cpu();
  if (kind == "GPU") {
    const char* const last = name.data() + name.size();
    int index = -1;
    if (std::from_chars(name.data() + kind.size() + 1, last, index).ptr == last && index >= 0)
      return gpu(index);
  }
  autodiff::refuse("\"{}\" is not a device; give CPU, GPU, or GPU:N with N from 0", name);
}

std::ostream& operator<<(std::ostream& stream, Device device) {
  return stream << autodiff::describe(device);
}

int gpu_count() {
  try {
    return autodiff::gpu::device_count();
  } catch (const DeviceError&) {
    return 0;
  }
}

GpuInfo gpu_info(Device gpu) {
  if (!gpu.is_gpu()) autodiff::refuse("gpu_info: takes a GPU, not the CPU");
  constexpr double mib = 1 << 20;
  autodiff::gpu::Context& context = autodiff::gpu::Context::at(gpu);
  return {context.properties().name, static_cast<double>(context.properties().memory) / mib,
          static_cast<double>(context.pool().peak_bytes()) / mib};
}

void synchronize(Device device) {
  if (device.is_gpu()) autodiff::gpu::Context::at(device).driver().synchronize();
}

Tf32Mode::Tf32Mode(bool is_on) : was_on_(std::exchange(tf32_mode, is_on)) {}
Tf32Mode::~Tf32Mode() { tf32_mode = was_on_; }
bool Tf32Mode::is_on() { return tf32_mode; }

namespace autodiff {

TrustedIndices::TrustedIndices() { ++trusted_index_scopes; }
TrustedIndices::~TrustedIndices() { --trusted_index_scopes; }
bool TrustedIndices::are_on() { return trusted_index_scopes > 0; }

Tensors moved_together(Tensors tensors, Device device) {
  Arrays arrays;
  for (const Tensor& tensor : tensors) arrays.push_back(array_of(tensor));
  arrays = gpu::moved(std::move(arrays), device);
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    if (tensors[i].device() != device) tensors[i] = constant(std::move(arrays[i]));
  }
  return tensors;
}

GpuWorkload gpu_workload(Device gpu) { return gpu::Context::at(gpu).workload(); }

}  // namespace autodiff

}  // namespace poynting
