#pragma once

#ifdef __SSE__
#include <xmmintrin.h>
#endif

namespace poynting::autodiff::cpu {

/// While it lives, this thread treats subnormal numbers as zero. The tail of every Gaussian passes
/// through them, and x86 processors take up to a hundred times longer over each.
class FlushSubnormals {
 public:
  FlushSubnormals(const FlushSubnormals&) = delete;
  FlushSubnormals& operator=(const FlushSubnormals&) = delete;
#ifdef __SSE__
  explicit FlushSubnormals(bool flushes = true) {
    if (flushes) _mm_setcsr(saved_ | flush_results | flush_operands);
  }
  ~FlushSubnormals() { _mm_setcsr(saved_); }
  static bool is_on() { return (_mm_getcsr() & flush_results) != 0; }

 private:
  static constexpr unsigned flush_results = 1U << 15;
  static constexpr unsigned flush_operands = 1U << 6;
  unsigned saved_ = _mm_getcsr();
#else
  explicit FlushSubnormals(bool /*flushes*/ = true) {}
  static bool is_on() { return false; }
#endif
};

}  // namespace poynting::autodiff::cpu
