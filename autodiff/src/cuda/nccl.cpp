// NCCL is no part of the toolkit, so its header may be absent where Poynting is built. These few
// declarations are the same in every NCCL 2.
#include "cuda/nccl.h"

#include <array>

#include "cuda/library.h"

namespace poynting::autodiff {
namespace {

struct UniqueId {
  std::array<char, 128> bytes;
};
constexpr int nccl_sum = 0, nccl_float32 = 7, nccl_float64 = 8, nccl_invalid_usage = 5;

struct NcclApi {
  template <class Function>
  Function* imported(const char* name) {
    return reinterpret_cast<Function*>(library.symbol(name));
  }

  cuda::Library library = cuda::Library::of_the_toolkit("libnccl.so.2");
  const char* (*error_string)(int) = imported<const char*(int)>("ncclGetErrorString");
  int (*unique_id)(UniqueId*) = imported<int(UniqueId*)>("ncclGetUniqueId");
  int (*join)(void**, int, UniqueId,
              int) = imported<int(void**, int, UniqueId, int)>("ncclCommInitRank");
  int (*abort)(void*) = imported<int(void*)>("ncclCommAbort");
  int (*all_reduce)(const void*, void*, std::size_t, int, int, void*, CUstream) =
      imported<int(const void*, void*, std::size_t, int, int, void*, CUstream)>("ncclAllReduce");
};

const NcclApi& nccl_api() {
  static const NcclApi& loaded = *new NcclApi;
  return loaded;
}

void check_nccl(int status, std::string_view call) {
  if (status != 0)
    throw DeviceError(fmt::format("{} failed: {}", call, nccl_api().error_string(status)));
}

}  // namespace

std::string gpu::new_communicator_id(bool is_first) {
  const NcclApi& loaded = nccl_api();
  UniqueId id{};
  if (is_first) check_nccl(loaded.unique_id(&id), "ncclGetUniqueId");
  return {id.bytes.begin(), id.bytes.end()};
}

namespace cuda {

Nccl::Nccl(CUstream stream, const Calls& calls, const std::string& id, int rank, int count)
    : stream_(stream), abort_(nccl_api().abort) {
  UniqueId unique{};
  id.copy(unique.bytes.data(), unique.bytes.size());
  const int status = nccl_api().join(&communicator_, count, unique, rank);
  if (status == nccl_invalid_usage)
    throw DeviceError("NCCL refuses the ranks, as it does when two of them share a GPU");
  check_nccl(status, "ncclCommInitRank");
  watchdog_.emplace(calls, [this] { abort(); });
}

Nccl::~Nccl() {
  watchdog_.reset();
  abort();
}

void Nccl::sum(void* values, std::int64_t count, DType dtype, const gpu::Timeout& timeout) {
  require_not_aborted();
  failure_ = timeout.failure;
  // The call itself may block, as NCCL makes its links at their first use.
  if (watchdog_) watchdog_->arm(timeout.seconds);
  const int status = nccl_api().all_reduce(values, values, count,
                                           dtype == DType::float32 ? nccl_float32 : nccl_float64,
                                           nccl_sum, communicator_, stream_);
  require_not_aborted();
  check_nccl(status, "ncclAllReduce");
}

void Nccl::confirm_sums() {
  if (watchdog_) watchdog_->disarm();
  require_not_aborted();
}

void Nccl::abort() noexcept {
  if (!is_aborted_.exchange(true)) abort_(communicator_);
}

// An aborted sum ends without an error, and leaves any numbers behind.
void Nccl::require_not_aborted() const {
  if (is_aborted_) std::rethrow_exception(failure_);
}

}  // namespace cuda
}  // namespace poynting::autodiff
