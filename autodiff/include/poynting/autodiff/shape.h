#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <stdexcept>
#include <vector>

namespace poynting {

/// The lengths of a tensor's axes, or any other list with a number for each axis. It is used like a
/// std::vector, but never allocates.
class Shape {
 public:
  static constexpr std::size_t max_rank = 8;
  using value_type = std::int64_t;
  using iterator = std::int64_t*;
  using const_iterator = const std::int64_t*;

  Shape() = default;
  Shape(std::initializer_list<std::int64_t> lengths) : Shape(lengths.begin(), lengths.end()) {}
  Shape(const std::vector<std::int64_t>& lengths) : Shape(lengths.begin(), lengths.end()) {}
  explicit Shape(std::size_t rank, std::int64_t length = 0) {
    while (size_ < rank) push_back(length);
  }
  template <std::input_iterator Iterator>
  Shape(Iterator first, Iterator last) {
    for (; first != last; ++first) push_back(static_cast<std::int64_t>(*first));
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  iterator begin() { return lengths_.data(); }
  iterator end() { return begin() + size_; }
  [[nodiscard]] const_iterator begin() const { return lengths_.data(); }
  [[nodiscard]] const_iterator end() const { return begin() + size_; }
  std::int64_t& operator[](std::size_t axis) { return lengths_[axis]; }
  const std::int64_t& operator[](std::size_t axis) const { return lengths_[axis]; }
  std::int64_t& back() { return lengths_[size_ - 1]; }
  [[nodiscard]] std::int64_t back() const { return lengths_[size_ - 1]; }

  void push_back(std::int64_t length) {
    if (size_ >= max_rank) throw std::invalid_argument("a tensor may have at most 8 axes");
    lengths_[size_++] = length;
  }
  void insert(const_iterator position, std::int64_t length) {
    const std::ptrdiff_t axis = position - begin();
    push_back(length);
    std::rotate(begin() + axis, end() - 1, end());
  }
  void erase(iterator position) {
    std::rotate(position, position + 1, end());
    --size_;
  }

  bool operator==(const Shape& other) const {
    if (size_ != other.size_) return false;
    for (std::size_t axis = 0; axis < size_; ++axis) {
      if (lengths_[axis] != other.lengths_[axis]) return false;
    }
    return true;
  }

 private:
  std::array<std::int64_t, max_rank> lengths_{};
  std::size_t size_ = 0;
};

}  // namespace poynting
