#include <poynting/autodiff/internal/kernels.h>
#include <sys/mman.h>

#include <cstring>
#include <map>

#include "core/tape.h"
#include "cpu/copy.h"
#include "gpu/context.h"
#include "gpu/elements.h"
#include "gpu/kernel_cache.h"

namespace poynting::autodiff {
namespace {

constexpr std::int64_t large = 16 << 20, filled_at_once = 2 << 20;

/// A large array gets pages of its own, which go back to the system with it unless they are being
/// recycled. They are huge ones if may be, as a stencil touches more small pages than the TLB
/// holds.
class LargeBlocks {
 public:
  /// It is never destroyed, as a user's static tensor may outlive any static of ours.
  static LargeBlocks& instance() {
    static LargeBlocks& blocks = *new LargeBlocks;
    return blocks;
  }

  /// Also says whether the pages are fresh. Those are zero, and take no memory until they are
  /// written.
  std::pair<std::shared_ptr<std::byte>, bool> allocate(std::int64_t bytes) {
    const auto [pages, is_fresh] = take(bytes);
    return {{pages, [this, bytes](std::byte* first) { give_back(first, bytes); }}, is_fresh};
  }

  void add_recyclers(int count) {
    const std::scoped_lock lock(mutex_);
    recyclers_ += count;
    if (recyclers_ == 0) release_idle();
  }

 private:
  std::pair<std::byte*, bool> take(std::int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (const auto node = idle_.extract(bytes)) return {node.mapped(), false};
    release_idle();  // So recycling never adds to the peak.
    void* const pages =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    madvise(pages, bytes, MADV_HUGEPAGE);
    return {static_cast<std::byte*>(pages), true};
  }

  void give_back(std::byte* first, std::int64_t bytes) {
    const std::scoped_lock lock(mutex_);
    idle_.emplace(bytes, first);
    if (recyclers_ == 0) release_idle();
  }

  void release_idle() {
    for (const auto& [bytes, first] : idle_) munmap(first, bytes);
    idle_.clear();
  }

  std::mutex mutex_;
  std::multimap<std::int64_t, std::byte*> idle_;
  int recyclers_ = 0;
};

bool is_large_on_cpu(const Type& type) {
  return !type.device.is_gpu() && element_count(type.shape) * size_of(type.dtype) >= large;
}

/// Also says whether the array is zero already.
std::pair<Array, bool> allocate(const Type& type) {
  if (!is_large_on_cpu(type)) return {Array::allocate(type), false};
  const auto [memory, is_fresh] =
      LargeBlocks::instance().allocate(element_count(type.shape) * size_of(type.dtype));
  return {{type, row_major_strides(type.shape), memory}, is_fresh};
}

/// Copies the bytes, or writes zeros without any. All threads share a large array, and so its page
/// faults.
void fill_bytes(const Array& array, const std::byte* from) {
  const std::int64_t bytes = array.byte_count();
  const auto fill_part = [&](std::int64_t at, std::int64_t count) {
    std::byte* const to = array.memory.get() + at;
    from != nullptr ? std::memcpy(to, from + at, count) : std::memset(to, 0, count);
  };
  if (bytes == 0) return;
  if (bytes < large) return fill_part(0, bytes);
#pragma omp parallel for schedule(static)
  for (std::int64_t at = 0; at < bytes; at += filled_at_once)
    fill_part(at, std::min(filled_at_once, bytes - at));
}

}  // namespace

PageRecycling::PageRecycling() { LargeBlocks::instance().add_recyclers(1); }
PageRecycling::~PageRecycling() { LargeBlocks::instance().add_recyclers(-1); }

Tensor own_zeros(const TensorType& type) {
  const auto [array, is_zero] = allocate(type);
  if (!is_zero) array.is_on_gpu() ? gpu::fill_with_zeros(array) : fill_bytes(array, nullptr);
  return constant(array);
}

Tensor own_copy(const Tensor& x, Device device) {
  const Array from = array_of(x).on(device);
  if (x.device() != device) return constant(from.contiguous());
  const Array to = allocate(from.type).first;
  if (device.is_gpu()) {
    gpu::copy(from, to);
  } else {
    from.is_contiguous() ? fill_bytes(to, from.memory.get()) : cpu::copy(from, to);
  }
  return constant(to);
}

void* address_of(const Tensor& x) {
  if (!array_of(x).is_contiguous()) refuse("a kernel needs a row-major tensor");
  return array_of(x).memory.get();
}

std::int64_t free_gpu_bytes(Device gpu) { return gpu::Context::at(gpu).driver().free_memory(); }

static_assert(GpuKernels::block_threads == gpu::block_threads);

struct GpuKernels::State {
  /// The caller holds the driver's lock.
  gpu::Kernel handle_of(const std::string& kernel) {
    gpu::Kernel& handle = kernels[kernel];
    if (handle == nullptr) handle = module->kernel(kernel);
    return handle;
  }

  gpu::Driver& driver;
  std::unique_ptr<gpu::Module> module;
  std::unordered_map<std::string, gpu::Kernel> kernels;
};

GpuKernels::GpuKernels(Device gpu, const std::string& source, CompileCache* cache) {
  gpu::Driver& driver = gpu::Context::at(gpu).driver();
  state_ = std::make_shared<State>(State{driver, gpu::load_kernels(driver, source, cache)});
}

void GpuKernels::launch(const std::string& kernel, std::int64_t threads,
                        const void* argument) const {
  if (threads == 0) return;
  const auto lock = state_->driver.lock();
  state_->driver.launch(state_->handle_of(kernel), divide_up(threads, block_threads), 0, argument);
}

std::function<void()> GpuKernels::capture(const std::vector<Launch>& launches) const {
  const auto lock = state_->driver.lock();
  // Looking a kernel up may load it, which is no work for a capture.
  for (const Launch& each : launches) state_->handle_of(each.kernel);
  const std::shared_ptr<gpu::Replay> replay = state_->driver.capture([&] {
    for (const Launch& each : launches) launch(each.kernel, each.threads, each.argument);
  });
  // The graph needs its kernels' module.
  return [state = state_, replay] { replay->launch(); };
}

int GpuKernels::multiprocessors() const { return state_->driver.properties().multiprocessors; }

}  // namespace poynting::autodiff
