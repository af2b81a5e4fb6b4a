// Checked waveforms, with what solvers need to know of their support and their band.
#pragma once

#include <poynting/physics/internal/key.h>
#include <poynting/physics/waveform.h>

#include <cmath>
#include <numbers>

namespace poynting::physics {

inline constexpr Bounds frequencies{1e-6, 1e21};
/// A Gaussian's width times the frequency at which its spectrum is down by e^-2.3, a tenth.
inline const double width_times_frequency = std::sqrt(2.3) / std::numbers::pi;

/// How a source varies in time. All times are in s.
struct Waveform {
  std::function<double(double)> at;
  /// Before the onset and after the end the waveform is under about 1e-4 of its peak. It may never
  /// end.
  double onset = 0, end = 0;
  /// Where the spectrum has fallen to a tenth of its peak, in Hz. A table's also covers its edges.
  double max_frequency = 0;
  /// Where it has fallen to 1e-6; infinite if it has a jump or a kink.
  double band_limit = 0;

  /// What `at` computes, unless it is a table or a function of the user's.
  struct Form {
    enum class Kind : std::uint8_t { gaussian, modulated, ricker, continuous };
    Kind kind;
    /// The width of a sine is that of its ramp.
    double width, delay, frequency = 0;
    /// The bandwidth of a sinc that multiplies a modulated pulse, and so flattens its spectrum.
    double plateau = 0;
  };
  std::optional<Form> form;

  [[nodiscard]] bool is_gaussian() const { return form && form->kind == Form::Kind::gaussian; }
};

/// A table or a function must suit a run of this duration, and only its part within the run sets
/// its band.
Waveform checked(const AnyWaveform& waveform, double duration, const Key& key);

/// A short pulse whose spectrum is at least a tenth of its peak over this band.
Waveform pulse_covering(double min_frequency, double max_frequency);
/// A pulse without a mean, whose spectrum is flat over this band and under 1e-3 of that from
/// `margin` beyond its ends.
Waveform pulse_within(double min_frequency, double max_frequency, double margin);

}  // namespace poynting::physics
