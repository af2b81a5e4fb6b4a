#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace poynting::fdtd {

/// Asks for memory that will soon be needed, a few cache lines at a time. Asking for it all at once
/// would stall the core as long as the misses themselves.
class Prefetcher {
 public:
  void clear() {
    spans_.clear();
    next_ = lines_ = 0;
  }

  template <class T>
  void add(const T* first, std::ptrdiff_t count) {
    if (count <= 0) return;
    lines_ += (spans_.emplace_back(std::as_bytes(std::span(first, count))).size() - 1) / line + 1;
  }

  /// Divides what was added among so many calls of `advance`.
  void spread_over(std::size_t calls) { bytes_per_call_ = lines_ * line / calls + 1; }

  void advance() {
    due_ += bytes_per_call_;
    if (due_ < min_lines_at_once * line) return;
    for (std::size_t left = std::exchange(due_, due_ % line) / line * line;
         left > 0 && next_ < spans_.size();) {
      std::span<const std::byte>& span = spans_[next_];
      const std::size_t taken = left < span.size() ? left : span.size();
      for (std::size_t at = 0; at < taken; at += line) __builtin_prefetch(&span[at], 0, 2);
      span = span.subspan(taken);
      left -= taken;
      if (span.empty()) ++next_;
    }
  }

 private:
  static constexpr std::size_t line = 64, min_lines_at_once = 4;

  std::vector<std::span<const std::byte>> spans_;
  std::size_t next_ = 0, lines_ = 0, bytes_per_call_ = 0, due_ = 0;
};

}  // namespace poynting::fdtd
