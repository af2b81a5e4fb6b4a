// The driver's calls for streams, allocations, copies, modules and graphs. Work is put off until
// the host waits for it, as far as a real GPU might.
#include <dlfcn.h>

#include <bit>
#include <cstring>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "stand_in/stand_in.h"

using Work = std::vector<std::function<void()>>;

// NOLINTBEGIN(readability-identifier-naming): cuda.h names them.
struct CUgraph_st {
  Work work;
  CUstreamCaptureMode mode;
  bool is_invalid = false;
};
struct CUgraphExec_st {
  Work work;
};
struct CUstream_st {
  int device;
  Work pending;
  std::optional<CUgraph_st> capture;
};
struct CUfunc_st {
  std::string name;
  const StandInKernel* kernel;
  CUmodule module;
};
struct CUmod_st {
  int device;
  void* library;
  bool is_loaded = true;
  std::map<std::string, CUfunc_st> functions;
};
// NOLINTEND(readability-identifier-naming)

namespace stand_in {
namespace {

constexpr std::size_t longest_queue = 1024;

// None of these is ever freed.
auto& streams = *new std::vector<CUstream>;
auto& modules = *new std::vector<CUmodule>;
auto& pinned = *new std::map<const std::byte*, std::size_t>;

CUresult status_for(CUstream stream) {
  if (current_device() < 0) return CUDA_ERROR_INVALID_CONTEXT;
  if (stream == nullptr) fault("the default stream is used, which cannot be captured");
  return stream->device == current_device() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

/// Spoils the captures that do not allow the call, and says whether there were any.
bool spoils_a_capture(bool is_allowed_if_relaxed) {
  bool spoils = false;
  for (CUstream stream : streams) {
    if (stream->device != current_device() || !stream->capture) continue;
    if (!is_allowed_if_relaxed || stream->capture->mode != CU_STREAM_CAPTURE_MODE_RELAXED)
      spoils = stream->capture->is_invalid = true;
  }
  return spoils;
}

CUresult copy(void* to, const void* from, std::size_t bytes, CUstream stream, bool is_upload) {
  const std::scoped_lock lock(mutex);
  const auto* const host = static_cast<const std::byte*>(is_upload ? from : to);
  const auto next = pinned.upper_bound(host);
  if (next == pinned.begin() || host + bytes > std::prev(next)->first + std::prev(next)->second)
    fault("a copy's host memory is not pinned");
  if (is_capturing(stream))
    fault("a copy is captured, whose host memory will have changed at the replay");
  const auto is_valid = [=, device = current_device()] {
    return is_allocated(device, is_upload ? to : from, bytes);
  };
  if (!is_valid()) return CUDA_ERROR_INVALID_VALUE;
  counts.downloaded_bytes += is_upload ? 0 : static_cast<std::int64_t>(bytes);
  if (only_counts && !is_upload) std::memset(to, 0, bytes);
  const auto work = [=] {
    if (!is_valid()) fault("memory was freed before its copy had run");
    std::memcpy(to, from, bytes);
  };
  return enqueue(stream, work, is_upload ? counts.uploads : counts.downloads);
}

}  // namespace

void drain(CUstream stream) {
  if (stream->pending.empty()) return;
  const Access access;
  for (const std::function<void()>& work : std::exchange(stream->pending, {})) work();
}

bool is_capturing(CUstream stream) { return stream != nullptr && stream->capture.has_value(); }

CUresult enqueue(CUstream stream, std::function<void()> work, std::int64_t& count) {
  if (status_for(stream) != CUDA_SUCCESS) return status_for(stream);
  if (stream->capture) {
    stream->capture->work.push_back(std::move(work));
    return stream->capture->is_invalid ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
  }
  ++count;
  if (only_counts) return CUDA_SUCCESS;
  stream->pending.push_back(std::move(work));
  if (stream->pending.size() > longest_queue) drain(stream);
  return CUDA_SUCCESS;
}

}  // namespace stand_in

using namespace stand_in;

CUresult cuMemAlloc(CUdeviceptr* address, std::size_t bytes) {
  const std::scoped_lock lock(mutex);
  if (current_device() < 0) return CUDA_ERROR_INVALID_CONTEXT;
  if (bytes == 0) return CUDA_ERROR_INVALID_VALUE;
  if (spoils_a_capture(true)) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  ++counts.allocations;
  *address = reinterpret_cast<CUdeviceptr>(allocate(current_device(), bytes));
  return *address != 0 ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

/// The real function may wait for the device, and so the caller can count on neither.
CUresult cuMemFree(CUdeviceptr address) {
  const std::scoped_lock lock(mutex);
  if (current_device() < 0) return CUDA_ERROR_INVALID_CONTEXT;
  if (spoils_a_capture(false)) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  return release(std::bit_cast<void*>(address)) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  const std::scoped_lock lock(mutex);
  if (current_device() < 0) return CUDA_ERROR_INVALID_CONTEXT;
  ++counts.allocations;
  pinned[static_cast<std::byte*>(*memory = std::malloc(bytes))] = bytes;
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, std::size_t bytes, CUstream stream) {
  return copy(std::bit_cast<void*>(to), from, bytes, stream, true);
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, std::size_t bytes, CUstream stream) {
  return copy(to, std::bit_cast<void*>(from), bytes, stream, false);
}

CUresult cuStreamCreate(CUstream* stream, unsigned /*flags*/) {
  const std::scoped_lock lock(mutex);
  if (current_device() < 0) return CUDA_ERROR_INVALID_CONTEXT;
  *stream = streams.emplace_back(new CUstream_st{current_device()});
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  const std::scoped_lock lock(mutex);
  if (status_for(stream) != CUDA_SUCCESS) return status_for(stream);
  if (spoils_a_capture(false)) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  ++counts.waits;
  drain(stream);
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  const std::scoped_lock lock(mutex);
  if (current_device() < 0) return CUDA_ERROR_INVALID_CONTEXT;
  // The stand-in replaces what nvcc has made with its own build of the same source.
  constexpr std::uint32_t fatbin_magic = 0xBA55ED50;
  const bool is_built_in = std::memcmp(image, &fatbin_magic, sizeof fatbin_magic) == 0;
  const std::string_view text = is_built_in ? image_prefix : static_cast<const char*>(image);
  if (!text.starts_with(image_prefix)) return CUDA_ERROR_INVALID_IMAGE;
  const std::string path = is_built_in ? own_path() : std::string(text.substr(image_prefix.size()));
  if (path.empty() && !only_counts) fault("a kernel that was only counted has got into a cache");
  void* const library = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr && !path.empty()) fault(dlerror());
  *module = modules.emplace_back(new CUmod_st{current_device(), library});
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  const std::scoped_lock lock(mutex);
  if (module->device != current_device() || !module->is_loaded) return CUDA_ERROR_INVALID_HANDLE;
  static constexpr StandInKernel uncompiled{};
  const auto* const kernel = module->library == nullptr
                                 ? &uncompiled
                                 : static_cast<const StandInKernel*>(dlsym(module->library, name));
  if (kernel == nullptr) return CUDA_ERROR_NOT_FOUND;
  *function = &(module->functions[name] = {name, kernel, module});
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  const std::scoped_lock lock(mutex);
  if (module->device != current_device()) return CUDA_ERROR_INVALID_CONTEXT;
  return std::exchange(module->is_loaded, false) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned grid_y, unsigned grid_z,
                        unsigned threads, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void** extra) {
  const std::scoped_lock lock(mutex);
  if (grid_y * grid_z * block_y * block_z != 1 || extra != nullptr)
    fault("it has only launches along one axis");
  if (function->module->device != current_device()) return CUDA_ERROR_INVALID_HANDLE;
  if (blocks == 0 || blocks > 0x7FFFFFFF || threads == 0 || threads > max_threads ||
      shared_bytes > max_shared_bytes || function->kernel->argument_bytes > max_argument_bytes)
    return CUDA_ERROR_INVALID_VALUE;
  const Launch launch{function->name,
                      function->kernel,
                      current_device(),
                      blocks,
                      threads,
                      shared_bytes,
                      {static_cast<const char*>(arguments[0]), function->kernel->argument_bytes}};
  const auto work = [launch, module = function->module] {
    if (!module->is_loaded) fault(fmt::format("{} was unloaded before it had run", launch.name));
    run(launch);
  };
  return enqueue(stream, work, counts.kernels);
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  const std::scoped_lock lock(mutex);
  if (status_for(stream) != CUDA_SUCCESS) return status_for(stream);
  if (stream->capture) return CUDA_ERROR_ILLEGAL_STATE;
  stream->capture = {{}, mode};
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  const std::scoped_lock lock(mutex);
  if (!is_capturing(stream)) return CUDA_ERROR_ILLEGAL_STATE;
  *graph = stream->capture->is_invalid ? nullptr : new CUgraph_st(*stream->capture);
  stream->capture.reset();
  return *graph != nullptr ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph,
                                     unsigned long long /*flags*/) {
  if (current_device() < 0) return CUDA_ERROR_INVALID_CONTEXT;
  *executable = new CUgraphExec_st{graph->work};
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  const std::scoped_lock lock(mutex);
  if (spoils_a_capture(false)) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  counts.launches_in_graphs += std::ssize(executable->work);
  const auto all = [work = executable->work] {
    for (const std::function<void()>& one : work) one();
  };
  return enqueue(stream, all, counts.graphs);
}

CUresult cuGraphDestroy(CUgraph graph) {
  delete graph;
  return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  delete executable;
  return CUDA_SUCCESS;
}
