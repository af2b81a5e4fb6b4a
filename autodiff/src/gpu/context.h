#pragma once

#include <poynting/autodiff/internal/gpu.h>

#include <unordered_map>

#include "debug/profile.h"
#include "gpu/kernels/arguments.h"
#include "gpu/pool.h"

namespace poynting::autodiff::gpu {

/// A GPU that is open, with its memory and built-in kernels. It lasts until the process ends.
class Context {
 public:
  struct Copy {
    std::byte* to;
    const std::byte* from;
    std::int64_t bytes;
  };

  /// The first call opens the GPU and runs the self-check. If that fails, every call throws
  /// DeviceError.
  static Context& at(Device device);
  static Context& of(const Array& array) { return at(array.type.device); }

  Driver& driver() { return *driver_; }
  Pool& pool() { return pool_; }
  [[nodiscard]] const Properties& properties() const { return driver_->properties(); }

  /// The host's bytes are read at once, and arrive in their turn.
  void upload(const Copy& copy);
  /// Downloads all the copies, and waits only once.
  void download(std::span<const Copy> copies);

  /// Runs a built-in kernel on at least so many threads.
  template <class Arguments>
  void launch(const std::string& kernel, std::int64_t threads, const Arguments& arguments,
              int shared_bytes = 0) {
    static_assert(sizeof(Arguments) <= 4096, "CUDA's limit for a kernel's arguments");
    if (threads > 0)
      driver_->launch(built_in(kernel), divide_up(threads, block_threads), shared_bytes,
                      &arguments);
  }

  /// Runs `work`. Under a profiler it also waits for the GPU, so that the time is that of the work.
  template <class Work>
  void timed(std::string_view name, Work work) {
    if (!is_profiling() || is_capturing()) return work();
    driver_->synchronize();
    const Timed timer(name);
    work();
    driver_->synchronize();
  }

  /// The launches of `work` as a CUDA graph, with the memory that it allocated.
  struct Capture {
    std::vector<Pool::Buffer> buffers;
    std::unique_ptr<Replay> replay;
  };
  Capture capture(const std::function<void()>& work);
  [[nodiscard]] bool is_capturing();

  void count(const GpuWorkload& more);
  [[nodiscard]] GpuWorkload workload();

  /// Where a kernel notes an index that is out of range.
  [[nodiscard]] IndexFault* index_fault() const {
    return reinterpret_cast<IndexFault*>(fault_.get());
  }
  /// Waits for the GPU, and gives and clears the index fault.
  std::optional<IndexFault> take_index_fault();

 private:
  explicit Context(int index);
  Kernel built_in(const std::string& name);
  void clear_index_fault();

  std::unique_ptr<Driver> driver_;
  Pool pool_;
  std::unique_ptr<Module> module_;
  std::unordered_map<std::string, Kernel> kernels_;
  /// Copies pass through this pinned memory. It fills up until the next wait.
  std::byte* staging_;
  std::int64_t staged_ = 0;
  Pool::Buffer fault_;
  GpuWorkload workload_;
};

/// The name of a built-in kernel, such as "sum_float32".
inline std::string kernel_for(std::string_view name, DType dtype) {
  return fmt::format("{}_{}", name, name_of(dtype));
}

}  // namespace poynting::autodiff::gpu
