// NCCL's sums, through MPI. Its real header checks the declarations that Poynting makes for itself.
#include <mpi.h>
#include <nccl.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <thread>
#include <vector>

#include "stand_in/stand_in.h"

// NOLINTNEXTLINE(readability-identifier-naming): nccl.h names it.
struct ncclComm {
  int device;
  std::int64_t sums = 0;
  std::atomic<bool> is_aborted = false;
};

using namespace stand_in;

namespace {

constexpr std::string_view the_id = "the stand-in's id";

struct Sum {
  std::vector<char> values;
  MPI_Request request = MPI_REQUEST_NULL;
};

}  // namespace

const char* ncclGetErrorString(ncclResult_t result) {
  return result == ncclInvalidArgument ? "invalid argument" : "another result";
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  the_id.copy(id->internal + sizeof id->internal - the_id.size(), the_id.size());
  return ncclSuccess;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
ncclResult_t ncclCommInitRank(ncclComm_t* communicator, int count, ncclUniqueId id, int rank) {
  int own = 0, all = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &own);
  MPI_Comm_size(MPI_COMM_WORLD, &all);
  const int device = current_device();
  if (device < 0) fault("NCCL starts without a context, and would take device 0");
  if (own != rank || all != count ||
      !std::string_view(id.internal, sizeof id.internal).ends_with(the_id))
    return ncclInvalidArgument;
  std::vector<int> devices(count);
  MPI_Allgather(&device, 1, MPI_INT, devices.data(), 1, MPI_INT, MPI_COMM_WORLD);
  std::ranges::sort(devices);
  if (std::ranges::adjacent_find(devices) != devices.end()) return ncclInvalidUsage;
  *communicator = new ncclComm{device};
  return ncclSuccess;
}

/// Any thread may call, while another is blocked. The communicator stays, as sums may point to it.
ncclResult_t ncclCommAbort(ncclComm_t communicator) {
  if (communicator->is_aborted.exchange(true)) fault("a communicator is aborted twice");
  return ncclSuccess;
}

/// The sum begins at once, since another rank may wait for it before this one does. It blocks the
/// stream until all ranks have joined it, or it is aborted. Like NCCL's, an aborted sum tells
/// nobody.
ncclResult_t ncclAllReduce(const void* from, void* to, std::size_t count, ncclDataType_t type,
                           ncclRedOp_t operation, ncclComm_t communicator, cudaStream_t stream) {
  const std::scoped_lock lock(mutex);
  if (operation != ncclSum || (type != ncclFloat32 && type != ncclFloat64))
    return ncclInvalidArgument;
  if (communicator->is_aborted) fault("a communicator is used after it was aborted");
  if (is_capturing(stream)) fault("it cannot capture a sum in NCCL");
  drain(stream);
  const std::size_t bytes = count * (type == ncclFloat32 ? 4 : 8);
  const auto require_allocated = [bytes, communicator](const void* first) {
    if (!is_allocated(communicator->device, first, bytes))
      fault("a sum in NCCL reaches out of its device's memory");
  };
  require_allocated(from);
  // MPI may write to a sum that is aborted at any time, so that one is never freed.
  auto* const sum = new Sum{std::vector<char>(bytes)};
  {
    const Access access;
    std::memcpy(sum->values.data(), from, bytes);
  }
  const bool hangs = communicator->sums++ >= settings().sums || communicator->is_aborted;
  if (!hangs) {
    MPI_Iallreduce(MPI_IN_PLACE, sum->values.data(), static_cast<int>(count),
                   type == ncclFloat32 ? MPI_FLOAT : MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD,
                   &sum->request);
  }
  const auto work = [=] {
    for (int has_ended = 0; has_ended == 0; std::this_thread::yield()) {
      if (communicator->is_aborted) return;
      if (!hangs) MPI_Test(&sum->request, &has_ended, MPI_STATUS_IGNORE);
    }
    require_allocated(to);
    std::memcpy(to, sum->values.data(),
                settings().broken == "nccl" && count > 1 ? bytes / 2 : bytes);
    delete sum;
  };
  return enqueue(stream, work, counts.kernels) == CUDA_SUCCESS ? ncclSuccess
                                                               : ncclUnhandledCudaError;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
