#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace poynting {

enum class DType : std::uint8_t { float32, float64 };

/// Where a tensor's values live. Only the CPU has a back end so far.
struct Device {
  enum class Kind : std::uint8_t { cpu, gpu };
  Kind kind = Kind::cpu;
  int index = 0;
  bool operator==(const Device&) const = default;
};

using Shape = std::vector<std::int64_t>;

namespace autodiff {
struct TapeNode;
}

/// An immutable n-dimensional array, cheap to copy. Inside a function that is being compiled, a
/// tensor has a shape and a type but no values. Misuse throws std::invalid_argument.
class Tensor {
 public:
  /// An undefined tensor, which stands for "none", or for a derivative known to be zero.
  Tensor() = default;
  /// Copies `values`, which are in row-major order.
  Tensor(std::span<const float> values, Shape shape);
  Tensor(std::span<const double> values, Shape shape);
  /// As above, rounding to `dtype`.
  Tensor(const std::vector<double>& values, Shape shape, DType dtype);

  [[nodiscard]] bool defined() const { return node_ != nullptr; }
  [[nodiscard]] const Shape& shape() const;
  /// The distance in elements between neighbours along each axis.
  [[nodiscard]] const Shape& strides() const;
  [[nodiscard]] DType dtype() const;
  [[nodiscard]] Device device() const;
  [[nodiscard]] int rank() const { return static_cast<int>(shape().size()); }
  [[nodiscard]] std::int64_t size() const;

  /// A copy of the values in row-major order. T is float or double.
  template <class T = double>
  [[nodiscard]] std::vector<T> values() const;
  /// The value of a tensor that has one element.
  [[nodiscard]] double item() const;

  /// The same values as a new starting point of the tape, which `grad` can differentiate by.
  [[nodiscard]] Tensor requiring_grad() const;

  /// For the engine's own use.
  explicit Tensor(std::shared_ptr<autodiff::TapeNode> node) : node_(std::move(node)) {}
  [[nodiscard]] const autodiff::TapeNode& node() const;

 private:
  friend struct autodiff::TapeNode;
  std::shared_ptr<autodiff::TapeNode> node_;
};

using Tensors = std::vector<Tensor>;

Tensor full(Shape shape, double value, DType dtype = DType::float32);
Tensor zeros(Shape shape, DType dtype = DType::float32);
/// The identity matrix.
Tensor eye(std::int64_t size, DType dtype = DType::float32);

}  // namespace poynting
