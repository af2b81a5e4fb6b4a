#pragma once

#include <cstdint>
#include <iosfwd>
#include <stdexcept>
#include <string>
#include <string_view>

namespace poynting {

/// Where a tensor's values live. GPUs are numbered among those that CUDA_VISIBLE_DEVICES leaves.
struct Device {
  enum class Kind : std::uint8_t { cpu, gpu };
  Kind kind = Kind::cpu;
  int index = 0;

  static constexpr Device cpu() { return {}; }
  static constexpr Device gpu(int index = 0) { return {Kind::gpu, index}; }
  /// "CPU", "GPU" or "GPU:1", in any letter case. Throws std::invalid_argument for anything else.
  static Device named(std::string_view name);

  [[nodiscard]] constexpr bool is_gpu() const { return kind == Kind::gpu; }
  bool operator==(const Device&) const = default;
};

std::ostream& operator<<(std::ostream& stream, Device device);

/// A GPU is missing, is out of memory, or has failed. The message says why, and what to do.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// 0 also without a driver, and in a build without CUDA; `gpu_info` throws the reason.
int gpu_count();

struct GpuInfo {
  std::string name;
  double memory_mib = 0;
  /// The most that this process has had allocated for tensors.
  double peak_mib = 0;
};

/// Like any first use of a GPU, it opens it and checks its arithmetic against the CPU's.
GpuInfo gpu_info(Device gpu);

/// Waits for the work that a GPU has been given. Reading a value waits too; this is for timing.
void synchronize(Device device);

/// While one lives, this thread's float32 products in cuBLAS may round their factors to the 11 bits
/// of TF32, which is faster from the A100 on. Products within fused kernels never do.
class Tf32Mode {
 public:
  explicit Tf32Mode(bool is_on = true);
  Tf32Mode(const Tf32Mode&) = delete;
  Tf32Mode& operator=(const Tf32Mode&) = delete;
  ~Tf32Mode();

  static bool is_on();

 private:
  bool was_on_;
};

}  // namespace poynting
