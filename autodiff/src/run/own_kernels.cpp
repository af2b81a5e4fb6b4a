#include <poynting/autodiff/internal/kernels.h>
#include <sys/mman.h>

#include <cstring>

#include "core/tape.h"
#include "cpu/copy.h"
#include "gpu/card.h"
#include "gpu/elements.h"
#include "gpu/kernel_cache.h"

namespace poynting::autodiff {
namespace {

/// A stencil over a large array touches more small pages than the TLB holds.
Array on_huge_pages(const Type& type) {
  constexpr std::size_t huge_page = 2 << 20;
  Array array = Array::allocate(type);
  void* first = array.memory.get();
  auto bytes = static_cast<std::size_t>(array.byte_count());
  if (!array.is_on_gpu() && std::align(huge_page, huge_page, first, bytes) != nullptr) {
    madvise(first, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
  return array;
}

}  // namespace

Tensor own_zeros(const TensorType& type) {
  const Array array = on_huge_pages(type);
  if (array.is_on_gpu()) {
    gpu::fill_with_zeros(array);
  } else if (array.size() > 0) {
    std::memset(array.memory.get(), 0, array.byte_count());
  }
  return constant(array);
}

Tensor own_copy(const Tensor& x, Device device) {
  const Array from = array_of(x).on(device);
  if (x.device() != device) return constant(from.contiguous());
  const Array to = on_huge_pages(from.type);
  device.is_gpu() ? gpu::copy(from, to) : cpu::copy(from, to);
  return constant(to);
}

void* address_of(const Tensor& x) {
  if (!array_of(x).is_contiguous()) refuse("a kernel needs a row-major tensor");
  return array_of(x).memory.get();
}

std::int64_t free_gpu_bytes(Device gpu) { return gpu::Card::at(gpu).driver().free_memory(); }

struct GpuKernels::State {
  gpu::Driver& driver;
  std::unique_ptr<gpu::Module> module;
  std::unordered_map<std::string, gpu::Kernel> kernels;
};

GpuKernels::GpuKernels(Device gpu, const std::string& source, CompileCache* cache) {
  gpu::Driver& driver = gpu::Card::at(gpu).driver();
  state_ = std::make_shared<State>(State{driver, gpu::load_kernels(driver, source, cache)});
}

void GpuKernels::launch(const std::string& kernel, std::int64_t threads,
                        const void* argument) const {
  if (threads == 0) return;
  const auto lock = state_->driver.lock();
  gpu::Kernel& handle = state_->kernels[kernel];
  if (handle == nullptr) handle = state_->module->kernel(kernel);
  state_->driver.launch(handle, divide_up(threads, gpu::block_threads), 0, argument);
}

}  // namespace poynting::autodiff
