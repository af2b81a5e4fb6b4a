// NCCL's sums, through MPI. Its real header checks the declarations that Poynting makes for itself.
#include <mpi.h>
#include <nccl.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "stand_in/stand_in.h"

// NOLINTNEXTLINE(readability-identifier-naming): nccl.h names it.
struct ncclComm {
  int device;
};

using namespace stand_in;

namespace {

constexpr std::string_view the_id = "the stand-in's id";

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

ncclResult_t ncclCommAbort(ncclComm_t communicator) {
  delete communicator;
  return ncclSuccess;
}

ncclResult_t ncclAllReduce(const void* from, void* to, std::size_t count, ncclDataType_t type,
                           ncclRedOp_t operation, ncclComm_t communicator, cudaStream_t stream) {
  const std::scoped_lock lock(mutex);
  if (operation != ncclSum || (type != ncclFloat32 && type != ncclFloat64))
    return ncclInvalidArgument;
  const auto work = [=, device = communicator->device] {
    std::vector<char> values(count * (type == ncclFloat32 ? 4 : 8));
    if (!is_allocated(device, from, values.size()) || !is_allocated(device, to, values.size()))
      fault("a sum in NCCL reaches out of its device's memory");
    std::memcpy(values.data(), from, values.size());
    MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(count),
                  type == ncclFloat32 ? MPI_FLOAT : MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    std::memcpy(to, values.data(), values.size());
  };
  return enqueue(stream, work, counts.kernels) == CUDA_SUCCESS ? ncclSuccess
                                                               : ncclUnhandledCudaError;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
