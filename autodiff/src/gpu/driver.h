// All that the back end asks of CUDA. The folder cuda/ answers it, and alone sees NVIDIA's headers.
// Every failure throws DeviceError.
#pragma once

#include <poynting/autodiff/compile.h>

#include <functional>
#include <mutex>

#include "core/array.h"

namespace poynting::autodiff::gpu {

struct Properties {
  std::string name;
  /// The compute capability: 90 for sm_90.
  int capability = 0;
  int multiprocessors = 0;
  std::int64_t memory = 0;
};

struct KernelHandle;
/// A kernel is valid while its module lives.
using Kernel = KernelHandle*;

class Module {
 public:
  virtual ~Module() = default;
  virtual Kernel kernel(const std::string& name) = 0;
};

/// A CUDA graph.
class Replay {
 public:
  virtual ~Replay() = default;
  virtual void launch() = 0;
};

/// How long a sum may block the host, and what is thrown then.
struct Timeout {
  double seconds;
  std::exception_ptr failure;
};

/// Joins a GPU to those of other processes, through NCCL. A GPU has at most one at a time.
class Communicator {
 public:
  virtual ~Communicator() = default;
  /// Sums over all the GPUs, in place and in the stream's order. If any call to the driver then
  /// blocks for too long, all sums are aborted. Every wait throws from then on, for as long as the
  /// communicator lives, so that their results never reach the host.
  virtual void sum(void* values, std::int64_t count, DType dtype, const Timeout& timeout) = 0;
};

/// out = a b, or out += a b, for a batch of column-major matrices, as in BLAS.
struct Gemm {
  struct Matrix {
    std::byte* first;
    int leading_dimension;
    std::int64_t batch_stride;
    bool is_transposed = false;
  };
  DType dtype;
  int rows, columns, depth, batch;
  Matrix a, b, out;
  bool adds, allows_tf32;
  /// The factors' format. If it is a 16-bit one, `a` and `b` hold 16-bit numbers, and `out`
  /// float32.
  MixedPrecision factors = MixedPrecision::none;
};

/// A factorisation of one square, column-major float64 matrix, in place, as in LAPACK.
struct Factorization {
  enum class Kind : std::uint8_t {
    /// Solves for the `columns` right-hand sides in `second`, by LU with partial pivoting.
    solve,
    /// Leaves the factor in the lower triangle.
    cholesky,
    /// Solves for the right-hand sides in `second`, where the matrix is such a factor, and stays.
    cholesky_solve,
    /// Leaves the eigenvectors, and their rising eigenvalues in `second`. cuSOLVER may wait.
    eigh,
    /// Leaves the Q of Householder's QR.
    orthonormalize,
  };
  Kind kind;
  int order;
  double* matrix;
  /// Gets 0 unless the matrix is singular, is not positive definite, or does not converge.
  int* info;
  double* second = nullptr;
  int columns = 0;
};

/// Gives so many bytes of a GPU's memory, which may be let go as soon as their work is in the
/// stream.
using Scratch = std::function<std::shared_ptr<std::byte>(std::int64_t bytes)>;

/// One GPU, with one stream. Its work runs in the order of the calls, and only `synchronize` waits
/// for it. Any thread may call.
class Driver {
 public:
  virtual ~Driver() = default;

  /// Keeps other threads off the stream.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(mutex_); }

  [[nodiscard]] virtual const Properties& properties() const = 0;
  [[nodiscard]] virtual std::int64_t free_memory() = 0;
  /// Allocates device memory; null if there is no room.
  virtual std::byte* allocate(std::int64_t bytes) = 0;
  /// No work that uses the memory may be pending.
  virtual void release(std::byte* memory) = 0;
  /// Page-locked host memory, which is never released.
  virtual std::byte* allocate_pinned(std::int64_t bytes) = 0;
  virtual void upload(std::byte* to, const std::byte* pinned, std::int64_t bytes) = 0;
  virtual void download(std::byte* pinned, const std::byte* from, std::int64_t bytes) = 0;
  virtual void synchronize() = 0;

  /// Loads the module of kernels/built_in.cu.
  virtual std::unique_ptr<Module> load_built_in() = 0;
  virtual std::unique_ptr<Module> load(const std::string& image) = 0;
  /// The kernel's one argument is copied at once.
  virtual void launch(Kernel kernel, std::int64_t blocks, int shared_bytes,
                      const void* argument) = 0;
  virtual void multiply(const Gemm& gemm) = 0;
  /// The first call loads cuSOLVER. None may be captured, as its manual does not promise that.
  virtual void factorize(const Factorization& factorization, const Scratch& scratch) = 0;
  /// Records what `work` launches, and runs none of it. It must neither copy nor wait.
  virtual std::unique_ptr<Replay> capture(const std::function<void()>& work) = 0;
  /// All ranks call it with the first one's `new_communicator_id`.
  virtual std::unique_ptr<Communicator> join(const std::string& id, int rank, int count) = 0;

 private:
  std::recursive_mutex mutex_;
};

/// The number of GPUs, which is at least 1.
int device_count();
std::unique_ptr<Driver> open_driver(int index);
/// Loads NCCL. Only the first rank's id is of use.
std::string new_communicator_id(bool is_first);

struct Compiled {
  std::string image;
  /// Warnings, among them one for any kernel whose registers spill.
  std::string log;
};

/// Compiles with NVRTC, which needs no driver. The source may include the headers of kernels/.
Compiled compile_kernels(const std::string& source, int capability);
/// All besides the source that the image depends on.
std::string compiler_settings(int capability);

}  // namespace poynting::autodiff::gpu
