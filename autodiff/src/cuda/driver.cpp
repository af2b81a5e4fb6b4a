// The Driver, on CUDA's driver interface.
#include "gpu/driver.h"

#include <bit>
#include <utility>

#include "cuda/api.h"
#include "cuda/blas.h"
#include "cuda/embedded.h"
#include "cuda/nccl.h"
#include "cuda/solver.h"
#include "gpu/kernels/launch.h"

namespace poynting::autodiff::gpu {
namespace {

using cuda::Api;

constexpr int oldest_capability = 75;

#define POYNTING_CALL(function, ...) Api::get().check(Api::get().function(__VA_ARGS__), #function)

CUdeviceptr address_of(const std::byte* memory) { return reinterpret_cast<CUdeviceptr>(memory); }

Properties properties_of(CUdevice device) {
  const auto attribute = [&](CUdevice_attribute which) {
    int value = 0;
    POYNTING_CALL(cuDeviceGetAttribute, &value, which, device);
    return value;
  };
  std::array<char, 256> name{};
  POYNTING_CALL(cuDeviceGetName, name.data(), name.size() - 1, device);
  std::size_t memory = 0;
  POYNTING_CALL(cuDeviceTotalMem, &memory, device);
  return {name.data(),
          10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
              attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR),
          attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT), static_cast<std::int64_t>(memory)};
}

/// This driver works in the device's primary context, and so beside any other CUDA code of the
/// process.
class CudaDriver : public Driver {
 public:
  explicit CudaDriver(CUdevice device) : properties_(properties_of(device)) {
    if (properties_.capability < oldest_capability) {
      throw DeviceError(
          fmt::format("the {} has compute capability {:.1f}, and Poynting needs 7.5, as from the "
                      "T4 and the RTX 20 series on; choose another GPU, or the CPU",
                      properties_.name, properties_.capability / 10.0));
    }
    POYNTING_CALL(cuDevicePrimaryCtxRetain, &context_, device);
    const Current current(*this);
    POYNTING_CALL(cuStreamCreate, &stream_, CU_STREAM_NON_BLOCKING);
    // cuBLAS starts now, as it must not within a capture.
    CUdeviceptr workspace = 0;
    Api::get().check(Api::get().cuMemAlloc(&workspace, cuda::Blas::workspace_bytes),
                     "allocating cuBLAS's workspace");
    blas_.emplace(stream_, pointer_to(workspace));
  }

  [[nodiscard]] const Properties& properties() const override { return properties_; }

  std::int64_t free_memory() override {
    const Current current(*this);
    std::size_t free = 0;
    std::size_t total = 0;
    POYNTING_CALL(cuMemGetInfo, &free, &total);
    return static_cast<std::int64_t>(free);
  }

  std::byte* allocate(std::int64_t bytes) override {
    const Current current(*this);
    CUdeviceptr address = 0;
    const CUresult status = Api::get().cuMemAlloc(&address, bytes);
    if (status == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
    Api::get().check(status, "cuMemAlloc");
    return pointer_to(address);
  }

  void release(std::byte* memory) override {
    const Current current(*this);
    POYNTING_CALL(cuMemFree, address_of(memory));
  }

  std::byte* allocate_pinned(std::int64_t bytes) override {
    const Current current(*this);
    void* memory = nullptr;
    POYNTING_CALL(cuMemHostAlloc, &memory, bytes, 0);
    return static_cast<std::byte*>(memory);
  }

  void upload(std::byte* to, const std::byte* pinned, std::int64_t bytes) override {
    const Current current(*this);
    POYNTING_CALL(cuMemcpyHtoDAsync, address_of(to), pinned, bytes, stream_);
  }

  void download(std::byte* pinned, const std::byte* from, std::int64_t bytes) override {
    const Current current(*this);
    POYNTING_CALL(cuMemcpyDtoHAsync, pinned, address_of(from), bytes, stream_);
  }

  void synchronize() override {
    const Current current(*this);
    Api::get().check(std::exchange(unreported_, CUDA_SUCCESS), "cleaning up");
    POYNTING_CALL(cuStreamSynchronize, stream_);
    if (nccl_) nccl_->confirm_sums();
  }

  std::unique_ptr<Module> load_built_in() override {
    return std::make_unique<CudaModule>(*this, cuda::built_in_image());
  }
  std::unique_ptr<Module> load(const std::string& image) override {
    return std::make_unique<CudaModule>(*this, image.c_str());
  }

  void launch(Kernel kernel, std::int64_t blocks, int shared_bytes, const void* argument) override {
    if (blocks > std::numeric_limits<int>::max())
      throw DeviceError(fmt::format("a kernel cannot run on {} blocks; split the work", blocks));
    const Current current(*this);
    void* arguments = const_cast<void*>(argument);
    POYNTING_CALL(cuLaunchKernel, reinterpret_cast<CUfunction>(kernel), blocks, 1, 1, block_threads,
                  1, 1, shared_bytes, stream_, &arguments, nullptr);
  }

  void multiply(const Gemm& gemm) override {
    const Current current(*this);
    blas_->multiply(gemm);
  }

  void factorize(const Factorization& factorization, const Scratch& scratch) override {
    const Current current(*this);
    if (!solver_) solver_.emplace(stream_);
    solver_->factorize(factorization, scratch);
  }

  std::unique_ptr<Replay> capture(const std::function<void()>& work) override {
    const Current current(*this);
    // The relaxed mode lets this thread allocate, and forbids the process's other threads nothing.
    POYNTING_CALL(cuStreamBeginCapture, stream_, CU_STREAM_CAPTURE_MODE_RELAXED);
    std::exception_ptr failure;
    try {
      work();
    } catch (...) {
      failure = std::current_exception();  // The stream must leave the capture all the same.
    }
    CUgraph graph = nullptr;
    CUgraphExec executable = nullptr;
    CUresult status = Api::get().cuStreamEndCapture(stream_, &graph);
    if (status == CUDA_SUCCESS && !failure)
      status = Api::get().cuGraphInstantiateWithFlags(&executable, graph, 0);
    if (graph != nullptr) note(Api::get().cuGraphDestroy(graph));
    if (failure) std::rethrow_exception(failure);
    Api::get().check(status, "making a CUDA graph");
    return std::make_unique<CudaReplay>(*this, executable);
  }

  std::unique_ptr<Communicator> join(const std::string& id, int rank, int count) override {
    const Current current(*this);
    nccl_ = std::make_unique<cuda::Nccl>(stream_, calls_, id, rank, count);
    return std::make_unique<CudaCommunicator>(*this);
  }

 private:
  /// Holds the lock and makes the context current. The thread then gets its own context back.
  class Current {
   public:
    explicit Current(CudaDriver& driver) : driver_(driver), lock_(driver.lock()) {
      POYNTING_CALL(cuCtxPushCurrent, driver.context_);
    }
    Current(const Current&) = delete;
    Current& operator=(const Current&) = delete;
    ~Current() {
      CUcontext popped = nullptr;
      driver_.note(api_.cuCtxPopCurrent(&popped));
    }

   private:
    const Api& api_ = Api::get();
    CudaDriver& driver_;
    std::unique_lock<std::recursive_mutex> lock_;
    cuda::OpenCall call_{driver_.calls_};
  };

  class CudaModule : public Module {
   public:
    CudaModule(CudaDriver& driver, const void* image) : driver_(driver) {
      const Current current(driver);
      POYNTING_CALL(cuModuleLoadData, &module_, image);
    }
    CudaModule(const CudaModule&) = delete;
    CudaModule& operator=(const CudaModule&) = delete;
    ~CudaModule() override {
      driver_.clean_up([&](const Api& api) {
        driver_.note(
            api.cuStreamSynchronize(driver_.stream_));  // Its kernels may still be running.
        driver_.note(api.cuModuleUnload(module_));
      });
    }

    Kernel kernel(const std::string& name) override {
      const Current current(driver_);
      CUfunction function = nullptr;
      POYNTING_CALL(cuModuleGetFunction, &function, module_, name.c_str());
      return reinterpret_cast<Kernel>(function);
    }

   private:
    CudaDriver& driver_;
    CUmodule module_ = nullptr;
  };

  class CudaReplay : public Replay {
   public:
    CudaReplay(CudaDriver& driver, CUgraphExec executable)
        : driver_(driver), executable_(executable) {}
    CudaReplay(const CudaReplay&) = delete;
    CudaReplay& operator=(const CudaReplay&) = delete;
    /// A graph that is running is freed when it ends.
    ~CudaReplay() override {
      driver_.clean_up([&](const Api& api) { driver_.note(api.cuGraphExecDestroy(executable_)); });
    }

    void launch() override {
      const Current current(driver_);
      POYNTING_CALL(cuGraphLaunch, executable_, driver_.stream_);
    }

   private:
    CudaDriver& driver_;
    CUgraphExec executable_;
  };

  class CudaCommunicator : public Communicator {
   public:
    explicit CudaCommunicator(CudaDriver& driver) : driver_(driver) {}
    CudaCommunicator(const CudaCommunicator&) = delete;
    CudaCommunicator& operator=(const CudaCommunicator&) = delete;
    ~CudaCommunicator() override {
      driver_.clean_up([&](const Api&) { driver_.nccl_.reset(); });
    }

    void sum(void* values, std::int64_t count, DType dtype, const Timeout& timeout) override {
      const Current current(driver_);
      driver_.nccl_->sum(values, count, dtype, timeout);
    }

   private:
    CudaDriver& driver_;
  };

  static std::byte* pointer_to(CUdeviceptr address) { return std::bit_cast<std::byte*>(address); }

  /// Keeps a status that cannot be thrown. The next `synchronize` reports it.
  void note(CUresult status) noexcept {
    if (unreported_ == CUDA_SUCCESS) unreported_ = status;
  }

  /// Runs the work of a destructor, which at the process's end may find the driver shut down.
  template <class Work>
  void clean_up(Work work) noexcept {
    const auto held = lock();
    const cuda::OpenCall call(calls_);
    const CUresult status = api_.cuCtxPushCurrent(context_);
    if (status != CUDA_SUCCESS) return note(status);
    work(api_);
    CUcontext popped = nullptr;
    note(api_.cuCtxPopCurrent(&popped));
  }

  const Api& api_ = Api::get();
  Properties properties_;
  CUcontext context_ = nullptr;
  CUstream stream_ = nullptr;
  std::optional<cuda::Blas> blas_;
  std::optional<cuda::Solver> solver_;
  cuda::Calls calls_;
  std::unique_ptr<cuda::Nccl> nccl_;
  CUresult unreported_ = CUDA_SUCCESS;
};

}  // namespace

int device_count() {
  int count = 0;
  POYNTING_CALL(cuDeviceGetCount, &count);
  if (count == 0) throw DeviceError(cuda::no_device_message(0, 0));
  return count;
}

std::unique_ptr<Driver> open_driver(int index) {
  const int count = device_count();
  if (index < 0 || index >= count) throw DeviceError(cuda::no_device_message(index, count));
  CUdevice device = 0;
  POYNTING_CALL(cuDeviceGet, &device, index);
  return std::make_unique<CudaDriver>(device);
}

}  // namespace poynting::autodiff::gpu
