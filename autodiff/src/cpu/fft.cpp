#include "cpu/fft.h"

#include <bit>
#include <numbers>
#include <unsupported/Eigen/FFT>

#include "cpu/along_axis.h"
#include "cpu/parallel.h"

namespace poynting::autodiff::cpu {
namespace {

using Signal = std::vector<std::complex<double>>;

/// Eigen's cost for each element grows with the length's largest prime factor.
bool has_large_factor(std::int64_t length) {
  for (std::int64_t factor = 2; factor < 64; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length > 1;
}

/// The forward transform of one length. An awkward one becomes a convolution, after Bluestein
/// (1970).
class Transform {
 public:
  explicit Transform(std::int64_t length) {
    if (!has_large_factor(length)) return;
    Signal filter(std::bit_ceil(static_cast<std::size_t>(2 * length - 1)));
    for (std::int64_t k = 0, square = 0; k < length;
         square = (square + 2 * k++ + 1) % (2 * length)) {
      chirp_.push_back(std::polar(
          1.0, -std::numbers::pi * static_cast<double>(square) / static_cast<double>(length)));
      filter[k] = filter[(filter.size() - k) % filter.size()] = std::conj(chirp_.back());
    }
    engine_.fwd(filter_spectrum_, filter);
  }

  void apply(Signal& signal) {
    if (chirp_.empty()) {
      engine_.fwd(spectrum_, signal);
      return signal.swap(spectrum_);
    }
    const auto times = [](Signal& x, const Signal& y) {
      std::transform(x.begin(), x.end(), y.begin(), x.begin(), std::multiplies());
    };
    times(signal, chirp_);
    signal.resize(filter_spectrum_.size());
    engine_.fwd(spectrum_, signal);
    times(spectrum_, filter_spectrum_);
    engine_.inv(signal, spectrum_);
    signal.resize(chirp_.size());
    times(signal, chirp_);
  }

 private:
  Eigen::FFT<double> engine_;
  Signal chirp_, filter_spectrum_, spectrum_;
};

template <class T>
void transform_lines(const Lines& lines, const T* in, T* out, std::int64_t sign) {
  // The backward transform is the forward one between two conjugations.
  const auto oriented = [sign](std::complex<double> z) { return sign < 0 ? z : std::conj(z); };
  const std::int64_t count = lines.outer * lines.inner;
  parallel_for(count, count * lines.length * 10, [&](std::int64_t first, std::int64_t end) {
    Transform transform(lines.length);
    Signal signal(lines.length);
    for (std::int64_t line = first; line < end; ++line) {
      const std::int64_t start =
          line / lines.inner * lines.length * lines.inner + line % lines.inner;
      for (std::int64_t k = 0; k < lines.length; ++k)
        signal[k] = oriented(in[start + k * lines.inner]);
      transform.apply(signal);
      for (std::int64_t k = 0; k < lines.length; ++k)
        out[start + k * lines.inner] = T(oriented(signal[k]));
    }
  });
}

}  // namespace

Array fft(const Array& x, std::int64_t axis, std::int64_t sign) {
  if (x.size() == 0 || x.shape()[axis] == 1) return x;
  const Array in = x.contiguous();
  Array out = Array::allocate(x.type);
  with_real_type(real_dtype(x.dtype()), [&]<class T>(T) {
    transform_lines(Lines(x.shape(), axis), in.data<std::complex<T>>(), out.data<std::complex<T>>(),
                    sign);
  });
  return out;
}

}  // namespace poynting::autodiff::cpu
