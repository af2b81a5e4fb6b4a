#pragma once

#include <cstdint>
#include <string_view>

namespace poynting::autodiff {

/// FNV-1a, which is the same in every build.
class Hash {
 public:
  Hash() = default;
  explicit Hash(std::string_view bytes) {
    for (const char byte : bytes) mix(static_cast<unsigned char>(byte));
  }

  void mix(std::int64_t word) {
    value_ = (value_ ^ static_cast<std::uint64_t>(word)) * 0x100000001B3;
  }
  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0xCBF29CE484222325;
};

}  // namespace poynting::autodiff
