// The waveforms that have a closed form.
#include <fmt/format.h>

#include "checks.h"

namespace poynting::physics {
namespace {

using std::numbers::pi;
using Form = Waveform::Form;

constexpr double never = std::numeric_limits<double>::infinity();
/// The default delay in widths, at which a Gaussian starts from 2e-6 of its peak.
constexpr double delay_in_widths = 3.65;
/// How much farther a Gaussian's spectrum must go to fall to 1e-6, than to a tenth.
constexpr double band_limit_ratio = 2.5;

double bell(double x) { return std::exp(-x * x); }

/// A Gaussian, times a sine unless the carrier is 0.
Waveform pulse(double carrier, double width, double delay) {
  const double spread = width_times_frequency / width;
  return {[=](double t) {
            return bell((t - delay) / width) *
                   (carrier == 0 ? 1 : std::sin(2 * pi * carrier * (t - delay)));
          },
          delay - 3 * width,
          delay + 3 * width,
          carrier + spread,
          delay >= 3 * width ? carrier + band_limit_ratio * spread : never,
          Form{carrier == 0 ? Form::Kind::gaussian : Form::Kind::modulated, width, delay, carrier}};
}

/// Gives the checked form of each type of waveform.
struct WaveformMaker {
  Waveform operator()(std::monostate) const { key.fail("is missing"); }

  Waveform operator()(const Gaussian& given) const {
    const double width = width_from(given.width, "max_frequency", given.max_frequency, 1);
    return pulse(0, width, time_or("delay", given.delay, delay_in_widths * width));
  }

  Waveform operator()(const Modulated& given) const {
    const double carrier = key["frequency"].require(given.frequency, frequencies);
    const double width = width_from(given.width, "bandwidth", given.bandwidth, 2);
    return pulse(carrier, width, time_or("delay", given.delay, delay_in_widths * width));
  }

  Waveform operator()(const Ricker& given) const {
    const double peak = key["frequency"].require(given.frequency, frequencies);
    const double width = 1 / (pi * peak);
    const double delay = time_or("delay", given.delay, 4.2 * width);
    return {[=](double t) {
              const double x = (t - delay) / width;
              return (1 - 2 * x * x) * bell(x);
            },
            delay - 3.5 * width,
            delay + 3.5 * width,
            2.21 * peak,
            delay >= 3.5 * width ? 4.2 * peak : never,
            Form{Form::Kind::ricker, width, delay, peak}};
  }

  Waveform operator()(const Continuous& given) const {
    const double frequency = key["frequency"].require(given.frequency, frequencies);
    const double ramp = time_or("ramp", given.ramp, 3 / frequency);
    const double delay = time_or("delay", given.delay, 0);
    return {[=](double t) {
              if (t <= delay) return 0.0;
              const double rise =
                  t >= delay + ramp ? 1 : (1 - std::cos(pi * (t - delay) / ramp)) / 2;
              return rise * std::sin(2 * pi * frequency * (t - delay));
            },
            delay,
            never,
            frequency,
            never,
            Form{Form::Kind::continuous, ramp, delay, frequency}};
  }

  Waveform operator()(const Tabulated& table) const {
    return tabulated_waveform(table, duration, key);
  }

  Waveform operator()(const std::function<double(double)>& function) const {
    if (!function) key.fail("is an empty function");
    if (std::isinf(duration)) key.fail("is a function, and so needs problem.domain.duration");
    return function_waveform(function, duration, key);
  }

  [[nodiscard]] double time_or(std::string_view name, std::optional<double> time,
                               double fallback) const {
    return time ? key[name].require(*time, {0, spans.max}) : fallback;
  }

  /// The width itself, or the one that a band of `multiple` times the Gaussian's max_frequency has.
  [[nodiscard]] double width_from(std::optional<double> width, std::string_view name,
                                  std::optional<double> band, double multiple) const {
    if (width && !band) return key["width"].require(*width, spans);
    if (width || !band) key.fail(fmt::format("needs either {} or width, and not both", name));
    return multiple * width_times_frequency / key[name].require(*band, frequencies);
  }

  double duration;
  const Key& key;
};

}  // namespace

Waveform checked(const AnyWaveform& waveform, double duration, const Key& key) {
  return std::visit(WaveformMaker{duration, key}, waveform);
}

Waveform pulse_covering(double min_frequency, double max_frequency) {
  const double carrier =
      min_frequency < max_frequency / 4 ? 0 : (min_frequency + max_frequency) / 2;
  const double width = width_times_frequency / std::max(max_frequency - carrier, carrier / 2);
  return pulse(carrier, width, delay_in_widths * width);
}

// The spectrum is a box convolved with a Gaussian, which falls to 1/e within `softness`.
Waveform pulse_within(double min_frequency, double max_frequency, double margin) {
  const double carrier = (min_frequency + max_frequency) / 2, reach = max_frequency - carrier;
  const double softness = std::min(margin / 1.6, (margin + reach) / 2.8);
  const double plateau = 2 * std::max(reach - softness, 0.0), width = 1 / (pi * softness);
  Waveform waveform = pulse(carrier, width, delay_in_widths * width);
  waveform.at = [=, plain = waveform.at, delay = waveform.form.value().delay](double t) {
    const double phase = pi * plateau * (t - delay);
    return t > 2 * delay ? 0 : plain(t) * (phase == 0 ? 1 : std::sin(phase) / phase);
  };
  waveform.max_frequency += plateau / 2;
  waveform.band_limit += plateau / 2;
  waveform.form.value().plateau = plateau;
  return waveform;
}

}  // namespace poynting::physics
