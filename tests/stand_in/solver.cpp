// cuSOLVER's dense factorisations, of square float64 matrices and their lower triangles.
#include <cusolverDn.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "stand_in/lapack.h"
#include "stand_in/stand_in.h"

// NOLINTNEXTLINE(readability-identifier-naming): cusolverDn.h names it.
struct cusolverDnContext {
  int device;
  CUstream stream = nullptr;
};

namespace stand_in {
namespace {

/// Some memory that a call uses.
struct Extent {
  template <class T>
  Extent(const T* start, std::int64_t count) : first(start), bytes(count * sizeof(T)) {}
  Extent(const Columns& a)  // NOLINT(google-explicit-constructor)
      : Extent(a.first, std::int64_t{a.columns - 1} * a.leading_dimension + a.rows) {}

  const void* first;
  std::size_t bytes;
};

/// Each routine wants a workspace of another length, so that none can be taken for another's.
enum class Routine : std::uint8_t { getrf = 1, potrf, syevd, geqrf, orgqr };
int length_for(Routine routine, int order) { return static_cast<int>(routine) * order + 7; }

cusolverStatus_t give_length(Routine routine, int order, int* length) {
  *length = length_for(routine, order);
  return CUSOLVER_STATUS_SUCCESS;
}

void require_finite(const Columns& a) {
  for (int j = 0; j < a.columns; ++j) {
    if (!std::all_of(&a(0, j), &a(a.rows, j), [](double x) { return std::isfinite(x); }))
      fault("cuSOLVER pivots or iterates on numbers that are not finite");
  }
}

/// Puts `body` into the stream, with its result for `info`.
cusolverStatus_t factorize(cusolverDnHandle_t handle, const Columns& a, std::vector<Extent> extents,
                           int* info, const std::function<int()>& body) {
  const std::scoped_lock lock(mutex);
  if (handle->device != current_device()) return CUSOLVER_STATUS_EXECUTION_FAILED;
  if (a.rows < 1 || a.columns != a.rows) fault("it factorises only square matrices");
  if (a.leading_dimension < a.rows) return CUSOLVER_STATUS_INVALID_VALUE;
  if (is_capturing(handle->stream)) fault("cuSOLVER is captured, though it may wait or allocate");
  extents.insert(extents.end(), {a, {info, 1}});
  const auto work = [=, device = handle->device] {
    for (const Extent& extent : extents) {
      if (!is_allocated(device, extent.first, extent.bytes))
        fault("an array of cuSOLVER's reaches out of bounds");
    }
    *info = body();
  };
  return enqueue(handle->stream, work, counts.factorizations) == CUDA_SUCCESS
             ? CUSOLVER_STATUS_SUCCESS
             : CUSOLVER_STATUS_EXECUTION_FAILED;
}

}  // namespace
}  // namespace stand_in

using namespace stand_in;

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t* handle) {
  if (current_device() < 0) fault("cuSOLVER starts without a context, and would take device 0");
  *handle = new cusolverDnContext{current_device()};
  return CUSOLVER_STATUS_SUCCESS;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-non-const-parameter)
cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDgetrf_bufferSize(cusolverDnHandle_t /*handle*/, int /*m*/, int n,
                                             double* /*a*/, int /*lda*/, int* length) {
  return give_length(Routine::getrf, n, length);
}

cusolverStatus_t cusolverDnDgetrf(cusolverDnHandle_t handle, int m, int n, double* first, int lda,
                                  double* work, int* pivots, int* info) {
  const Columns a{first, m, n, lda};
  return factorize(handle, a, {{work, length_for(Routine::getrf, n)}, {pivots, n}}, info, [=] {
    require_finite(a);
    return getrf(a, pivots);
  });
}

cusolverStatus_t cusolverDnDgetrs(cusolverDnHandle_t handle, cublasOperation_t form, int n,
                                  int count, const double* first, int lda, const int* pivots,
                                  double* sides, int ldb, int* info) {
  if (form != CUBLAS_OP_N) fault("it solves no transposed system");
  if (count < 1 || ldb < n) return CUSOLVER_STATUS_INVALID_VALUE;
  const Columns a{const_cast<double*>(first), n, n, lda}, b{sides, n, count, ldb};
  return factorize(handle, a, {b, {pivots, n}}, info, [=] {
    getrs(a, pivots, b);
    return 0;
  });
}

cusolverStatus_t cusolverDnDpotrf_bufferSize(cusolverDnHandle_t /*handle*/,
                                             cublasFillMode_t /*triangle*/, int n, double* /*a*/,
                                             int /*lda*/, int* length) {
  return give_length(Routine::potrf, n, length);
}

cusolverStatus_t cusolverDnDpotrf(cusolverDnHandle_t handle, cublasFillMode_t triangle, int n,
                                  double* first, int lda, double* work, int length, int* info) {
  if (triangle != CUBLAS_FILL_MODE_LOWER) fault("it has only lower triangles");
  if (length < length_for(Routine::potrf, n)) return CUSOLVER_STATUS_INVALID_VALUE;
  const Columns a{first, n, n, lda};
  return factorize(handle, a, {{work, length}}, info, [=] {
    require_finite(a);
    return potrf(a);
  });
}

cusolverStatus_t cusolverDnDpotrs(cusolverDnHandle_t handle, cublasFillMode_t triangle, int n,
                                  int count, const double* first, int lda, double* sides, int ldb,
                                  int* info) {
  if (triangle != CUBLAS_FILL_MODE_LOWER) fault("it has only lower triangles");
  if (count < 1 || ldb < n) return CUSOLVER_STATUS_INVALID_VALUE;
  const Columns a{const_cast<double*>(first), n, n, lda}, b{sides, n, count, ldb};
  return factorize(handle, a, {b}, info, [=] {
    potrs(a, b);
    return 0;
  });
}

cusolverStatus_t cusolverDnDsyevd_bufferSize(cusolverDnHandle_t /*handle*/,
                                             cusolverEigMode_t /*mode*/,
                                             cublasFillMode_t /*triangle*/, int n,
                                             const double* /*a*/, int /*lda*/,
                                             const double* /*values*/, int* length) {
  return give_length(Routine::syevd, n, length);
}

/// It counts as a wait, since the real function does part of its work on the host.
cusolverStatus_t cusolverDnDsyevd(cusolverDnHandle_t handle, cusolverEigMode_t mode,
                                  cublasFillMode_t triangle, int n, double* first, int lda,
                                  double* values, double* work, int length, int* info) {
  if (mode != CUSOLVER_EIG_MODE_VECTOR || triangle != CUBLAS_FILL_MODE_LOWER)
    fault("it has only the eigenvectors of lower triangles");
  if (length < length_for(Routine::syevd, n)) return CUSOLVER_STATUS_INVALID_VALUE;
  const Columns a{first, n, n, lda};
  const cusolverStatus_t status = factorize(handle, a, {{values, n}, {work, length}}, info, [=] {
    require_finite(a);
    return syevd(a, values);
  });
  return cuStreamSynchronize(handle->stream) == CUDA_SUCCESS ? status
                                                             : CUSOLVER_STATUS_EXECUTION_FAILED;
}

cusolverStatus_t cusolverDnDgeqrf_bufferSize(cusolverDnHandle_t /*handle*/, int /*m*/, int n,
                                             double* /*a*/, int /*lda*/, int* length) {
  return give_length(Routine::geqrf, n, length);
}

cusolverStatus_t cusolverDnDgeqrf(cusolverDnHandle_t handle, int m, int n, double* first, int lda,
                                  double* scales, double* work, int length, int* info) {
  if (length < length_for(Routine::geqrf, n)) return CUSOLVER_STATUS_INVALID_VALUE;
  const Columns a{first, m, n, lda};
  return factorize(handle, a, {{scales, n}, {work, length}}, info, [=] {
    geqrf(a, scales);
    return 0;
  });
}

cusolverStatus_t cusolverDnDorgqr_bufferSize(cusolverDnHandle_t /*handle*/, int /*m*/, int n,
                                             int /*k*/, const double* /*a*/, int /*lda*/,
                                             const double* /*scales*/, int* length) {
  return give_length(Routine::orgqr, n, length);
}

cusolverStatus_t cusolverDnDorgqr(cusolverDnHandle_t handle, int m, int n, int k, double* first,
                                  int lda, const double* scales, double* work, int length,
                                  int* info) {
  if (k != n) fault("it needs a reflection for each column");
  if (length < length_for(Routine::orgqr, n)) return CUSOLVER_STATUS_INVALID_VALUE;
  const Columns a{first, m, n, lda};
  return factorize(handle, a, {{scales, n}, {work, length}}, info, [=] {
    orgqr(a, scales);
    return 0;
  });
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-non-const-parameter)
