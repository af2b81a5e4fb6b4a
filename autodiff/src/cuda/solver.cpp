#include "cuda/solver.h"

#include "cuda/library.h"

namespace poynting::autodiff::cuda {
namespace {

struct SolverApi {
  Library library = Library::of_the_toolkit(fmt::format("libcusolver.so.{}", CUSOLVER_VER_MAJOR));
  POYNTING_IMPORT(cusolverDnCreate);
  POYNTING_IMPORT(cusolverDnSetStream);
  POYNTING_IMPORT(cusolverDnDgetrf_bufferSize);
  POYNTING_IMPORT(cusolverDnDgetrf);
  POYNTING_IMPORT(cusolverDnDgetrs);
  POYNTING_IMPORT(cusolverDnDpotrf_bufferSize);
  POYNTING_IMPORT(cusolverDnDpotrf);
  POYNTING_IMPORT(cusolverDnDpotrs);
  POYNTING_IMPORT(cusolverDnDsyevd_bufferSize);
  POYNTING_IMPORT(cusolverDnDsyevd);
  POYNTING_IMPORT(cusolverDnDgeqrf_bufferSize);
  POYNTING_IMPORT(cusolverDnDgeqrf);
  POYNTING_IMPORT(cusolverDnDorgqr_bufferSize);
  POYNTING_IMPORT(cusolverDnDorgqr);
};

const SolverApi& solver_api() {
  static const SolverApi& loaded = *new SolverApi;
  return loaded;
}

void check_solver(cusolverStatus_t status, std::string_view call) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  const bool may_lack_memory =
      status == CUSOLVER_STATUS_ALLOC_FAILED || status == CUSOLVER_STATUS_NOT_INITIALIZED;
  throw DeviceError(fmt::format(
      "{} failed with status {}{}", call, static_cast<int>(status),
      may_lack_memory ? "; the GPU may be out of memory, and nvidia-smi shows what holds it" : ""));
}

#define POYNTING_SOLVE(function, ...) check_solver(solver_api().function(__VA_ARGS__), #function)

/// Arrays on the GPU that last as long as this does.
class Workspaces {
 public:
  explicit Workspaces(const gpu::Scratch& scratch) : scratch_(scratch) {}

  template <class T>
  T* take(int count) {
    const std::int64_t bytes = std::int64_t{sizeof(T)} * std::max(count, 1);
    return reinterpret_cast<T*>(held_.emplace_back(scratch_(bytes)).get());
  }

 private:
  const gpu::Scratch& scratch_;
  std::vector<std::shared_ptr<std::byte>> held_;
};

}  // namespace

Solver::Solver(CUstream stream) {
  POYNTING_SOLVE(cusolverDnCreate, &handle_);
  POYNTING_SOLVE(cusolverDnSetStream, handle_, stream);
}

void Solver::factorize(const gpu::Factorization& factorization, const gpu::Scratch& scratch) {
  using Kind = gpu::Factorization::Kind;
  constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
  constexpr cusolverEigMode_t vectors = CUSOLVER_EIG_MODE_VECTOR;
  const auto& [kind, n, a, info, second, columns] = factorization;
  Workspaces spaces(scratch);
  int length = 0;
  switch (kind) {
    case Kind::solve: {
      int* const pivots = spaces.take<int>(n);
      POYNTING_SOLVE(cusolverDnDgetrf_bufferSize, handle_, n, n, a, n, &length);
      POYNTING_SOLVE(cusolverDnDgetrf, handle_, n, n, a, n, spaces.take<double>(length), pivots,
                     info);
      // getrs would overwrite what getrf has found.
      POYNTING_SOLVE(cusolverDnDgetrs, handle_, CUBLAS_OP_N, n, columns, a, n, pivots, second, n,
                     spaces.take<int>(1));
      break;
    }
    case Kind::cholesky:
      POYNTING_SOLVE(cusolverDnDpotrf_bufferSize, handle_, lower, n, a, n, &length);
      POYNTING_SOLVE(cusolverDnDpotrf, handle_, lower, n, a, n, spaces.take<double>(length), length,
                     info);
      break;
    case Kind::cholesky_solve:
      POYNTING_SOLVE(cusolverDnDpotrs, handle_, lower, n, columns, a, n, second, n, info);
      break;
    case Kind::eigh:
      POYNTING_SOLVE(cusolverDnDsyevd_bufferSize, handle_, vectors, lower, n, a, n, second,
                     &length);
      POYNTING_SOLVE(cusolverDnDsyevd, handle_, vectors, lower, n, a, n, second,
                     spaces.take<double>(length), length, info);
      break;
    case Kind::orthonormalize: {
      auto* const scales = spaces.take<double>(n);
      POYNTING_SOLVE(cusolverDnDgeqrf_bufferSize, handle_, n, n, a, n, &length);
      POYNTING_SOLVE(cusolverDnDgeqrf, handle_, n, n, a, n, scales, spaces.take<double>(length),
                     length, info);
      POYNTING_SOLVE(cusolverDnDorgqr_bufferSize, handle_, n, n, n, a, n, scales, &length);
      POYNTING_SOLVE(cusolverDnDorgqr, handle_, n, n, n, a, n, scales, spaces.take<double>(length),
                     length, info);
      break;
    }
  }
}

}  // namespace poynting::autodiff::cuda
