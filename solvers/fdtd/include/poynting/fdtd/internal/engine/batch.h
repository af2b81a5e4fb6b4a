// What drives the fields and what is taken from them, for some steps. All of it is sorted by row,
// so that the CPU and the GPU can do it within their sweeps.
#pragma once

#include <poynting/autodiff/internal/kernels.h>
#include <poynting/fdtd/internal/grid/seam.h>

namespace poynting::fdtd {

/// Tables of whole words on a device. On the CPU it is the vector's own memory.
template <class Item>
Tensor resident(const std::vector<Item>& items, Device device) {
  static_assert(sizeof(Item) % sizeof(Int) == 0);
  if (items.empty()) return autodiff::own_zeros({{1}, DType::int64, device});
  const Tensor words =
      Tensor::borrow(reinterpret_cast<const Int*>(items.data()),
                     {static_cast<Int>(items.size() * sizeof(Item) / sizeof(Int))});
  return device.is_gpu() ? autodiff::own_copy(words, device) : words;
}

template <class Item>
Item* address(const Tensor& tensor) {
  return static_cast<Item*>(autodiff::address_of(tensor));
}

/// The lists on a device, whose memory is added to `tables`.
DrivenList resident(const DrivenSamples& lists, Device device, Tensors& tables);

class Drive {
 public:
  /// Feeds of samples that are not live are dropped.
  Drive(const UpdateCoefficients& grid, std::vector<Feed> feeds, Device device,
        const Vector& wave_vector = {});
  Drive(Drive&&) = default;

  /// The driven samples of one half step: E's or H's.
  struct Half : DrivenSamples {
    Tensors tables;
    /// The lists on the device.
    DrivenList list{};
  };
  std::array<Half, 2> halves;
  /// It belongs to the shot, as an oblique wave's phase shift changes with its frequency.
  Seam seam;
};

/// Some samples, as the columns of a table. Those that are outside the grid, or are another rank's,
/// stay as they are. Complex fields have all their real parts, and then the imaginary ones.
class Tap {
 public:
  Tap(const Mesh& mesh, const Storage& storage, const std::vector<Block>& blocks, Device device);

  Int columns = 0;
  std::vector<Run> runs;
  std::vector<Int> first_in_row;
  /// Those two lists on a GPU.
  Tensor resident_runs, resident_first_in_row;
};

/// Some spans of a state, as one row.
struct Selection {
  explicit Selection(std::vector<Span> parts, Device device = {});

  std::vector<Span> spans;
  Int size = 0;
  /// Each element's place in the state, for the GPU's kernels.
  Tensor samples;
};

enum class Way : std::uint8_t { out_of_state, into_state };
void copy_on_cpu(const Tensor& state, const Selection& selection, const Tensor& row, Way way);
std::span<std::byte> bytes_in(const Tensor& row, Span span);

struct Recording {
  const Tap* tap;
  /// The row of `values` that is written after each step of the batch, or −1.
  std::vector<Int> rows;
  Tensor values;
  /// If defined, `values` are read instead, and correlated into these [sums, columns].
  Tensor sums;

  /// The destination of the first row.
  [[nodiscard]] Destination destination() const {
    if (!sums.defined()) return {address<void>(values), nullptr, tap->columns, 0};
    return {address<void>(values), address<void>(sums), tap->columns, sums.size(0)};
  }
};

struct Batch {
  Int first_step = 0, steps = 0;
  const Drive* drive = nullptr;
  /// The sources' signals, as [steps, columns].
  std::span<const double> signals;
  std::vector<Recording> recordings;

  [[nodiscard]] Int signal_columns() const { return std::ssize(signals) / steps; }
  [[nodiscard]] bool is_driven() const {
    return drive != nullptr &&
           std::ranges::any_of(signals, [](double value) { return value != 0; });
  }
};

/// A state, and the batch that advances it.
struct Advance {
  Tensor state;
  Batch batch;
};

}  // namespace poynting::fdtd
