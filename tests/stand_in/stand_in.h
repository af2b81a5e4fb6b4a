// A host stand-in for NVIDIA's driver, cuBLAS, cuSOLVER and NVRTC, which takes their place through
// LD_LIBRARY_PATH. docs/development.md says what it checks. It says nothing of speed.
#pragma once

#include <cuda.h>
#include <fmt/core.h>

#include <climits>
#include <functional>
#include <mutex>
#include <string>

#include "stand_in/counts.h"
#include "stand_in/language.h"

namespace stand_in {

/// The settings in POYNTING_STAND_IN, such as "devices=2,memory_mib=64".
struct Settings {
  int driver = CUDA_VERSION, devices = 1, capability = 90, multiprocessors = 2, memory_mib = 4096;
  /// NCCL's sums after so many never end, as if a link or another rank had gone down.
  int sums = INT_MAX;
  /// A kernel whose name begins so leaves out its last block. With "nccl", NCCL's long sums are
  /// wrong.
  std::string broken;
};
const Settings& settings();

extern StandInCounts counts;
/// Whether work is only counted. Nothing is then compiled or run, and every download gives zeros.
/// The function `stand_in_only_count` sets it.
extern bool only_counts;
/// The lock that every call holds.
extern std::recursive_mutex mutex;

/// Ends the process for what a real GPU would answer with a crash or with wrong numbers.
[[noreturn]] void fault(const std::string& message);

// The stream, of driver.cpp.

/// The device whose context is current on this thread; -1 for none.
int current_device();
bool is_capturing(CUstream stream);
/// The work runs at the next wait, or goes into the graph that is being captured. `count` counts it
/// if it does not.
CUresult enqueue(CUstream stream, std::function<void()> work, std::int64_t& count);
/// Runs all that has been put off.
void drain(CUstream stream);

// Device memory, of memory.cpp. The host faults on it, except while an Access lives.

/// Allocates; null if the device is full. The memory holds NaN at first, and its address is never
/// used again.
std::byte* allocate(int device, std::size_t bytes);
bool release(const void* memory);
std::size_t allocated_bytes(int device);
/// Whether the bytes are all within one allocation of the device.
bool is_allocated(int device, const void* first, std::size_t bytes);

struct Access {
  Access();
  Access(const Access&) = delete;
  Access& operator=(const Access&) = delete;
  ~Access();
};

/// When 4 bytes, or a byte that is accessed alone, were last written and first read since.
struct Stamps {
  std::uint32_t written, read;
};
/// The stamps of an aligned access of up to 16 bytes; null unless it is within an allocation of the
/// device.
Stamps* stamps_of(int device, std::uintptr_t address, std::size_t bytes);

// Kernels, of threads.cpp.

inline constexpr unsigned max_threads = 1024, max_shared_bytes = 48 << 10,
                          max_argument_bytes = 4096;

struct Launch {
  std::string name;
  const StandInKernel* kernel;
  int device;
  unsigned blocks, threads, shared_bytes;
  std::string argument;
};
void run(const Launch& launch);

/// What a compiled image begins with. The path of a shared library follows.
inline constexpr std::string_view image_prefix = "stand-in image ";
/// The path of the stand-in's own library.
std::string own_path();

}  // namespace stand_in
