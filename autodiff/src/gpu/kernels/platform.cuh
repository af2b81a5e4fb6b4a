// What all device code begins with.
#pragma once

#include "gpu/kernels/launch.h"

/// Defines a kernel that calls the function which follows `min_blocks`. That many blocks will fit
/// into the registers of a multiprocessor. Any other compiler brings a definition of its own.
#ifdef __CUDACC__
#define POYNTING_KERNEL(name, Arguments, min_blocks, ...)                                          \
  extern "C" __global__ void __launch_bounds__(poynting::autodiff::gpu::block_threads, min_blocks) \
      name(const __grid_constant__ Arguments arguments) {                                          \
    __VA_ARGS__(arguments);                                                                        \
  }
#endif

#define POYNTING_DEVICE __device__ __forceinline__

extern __shared__ __align__(16) unsigned char poynting_shared_memory[];

namespace poynting::autodiff::gpu::device {

template <class T>
POYNTING_DEVICE T* shared_memory() {
  return reinterpret_cast<T*>(poynting_shared_memory);
}

POYNTING_DEVICE Int64 thread_in_grid() {
  return static_cast<Int64>(blockIdx.x) * block_threads + threadIdx.x;
}

/// A run of a kernel's table. No kernel writes to it, and saying so lets its loads pass stores.
struct Entries {
  POYNTING_DEVICE Bits64 operator[](int i) const { return __ldg(first + i); }
  POYNTING_DEVICE Entries operator+(int count) const { return {first + count}; }

  const Bits64* first;
};

/// An entry of a table, as a pointer that the compiler knows to be to global memory.
template <class T>
POYNTING_DEVICE T* at_address(Bits64 address) {
  // NOLINTNEXTLINE(bugprone-casting-through-void, performance-no-int-to-ptr)
  return static_cast<T*>(__cvta_global_to_generic(address));
}

/// Begins to bring global memory into the L2 cache.
POYNTING_DEVICE void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/// An entry that holds a number in its first bytes.
template <class T>
POYNTING_DEVICE T immediate(Bits64 bits) {
  T value;
  memcpy(&value, &bits, sizeof(T));
  return value;
}

}  // namespace poynting::autodiff::gpu::device
