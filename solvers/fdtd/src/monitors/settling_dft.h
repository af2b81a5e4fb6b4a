// The DFT of a few signals that may ring for long after their pulse.
//
// The time after the pulse is divided into stages, and each gives two estimates of the whole DFT.
// One fades out smoothly within the stage, so that what rings at other frequencies, such as a
// grazing order, does not leak in. The other adds the rest of the signals' damped oscillations,
// which a resonance near by needs. The DFT has settled when one estimate agrees between two stages.
#pragma once

#include <poynting/fdtd/internal/setup/setup.h>

#include <complex>

namespace poynting::fdtd {

/// It works on the tensors that a monitor holds of a shot. The set-up and the shot must outlive it.
class SettlingDft {
 public:
  /// How far two DFTs, as complex [frequencies, signals], are apart in what follows from them.
  using Distance = std::function<double(const Tensor&, const Tensor&)>;

  static std::vector<TensorType> held_types(Int frequencies, Int signals);
  static bool has_settled(const Tensors& held, double tolerance);

  /// The signals are sampled `every` so many steps, from step 0 on.
  SettlingDft(const SimulationSetup& setup, const Shot& shot, std::vector<double> frequencies,
              Int every, Distance distance, const Tensors& held);

  /// The steps must come in order.
  void add(Int step, std::span<const std::complex<double>> samples);
  [[nodiscard]] Tensors held() const;
  /// The settled estimate if the plain sum is clearly cut short, and otherwise that sum.
  [[nodiscard]] Tensor value() const;

 private:
  /// The plain sum, what the present stage's fading takes off it, the last stage's two estimates,
  /// and the better of those.
  enum Row : std::uint8_t { plain, faded_away, faded, continued, best, row_count };
  using Values = std::vector<std::complex<double>>;

  /// The stages that have passed at a step, with the fraction of the present one.
  [[nodiscard]] double stage_of(Int step) const;
  void end_stage(Int step);
  /// The plain sum with the signals' oscillations from this step on.
  [[nodiscard]] Values continuation(Int step) const;
  [[nodiscard]] Tensor tensor_of(const Values& row) const;

  const SimulationSetup& setup_;
  std::vector<double> frequencies_;
  Int every_, signals_;
  Distance distance_;
  /// The step by which the sources have ended, and the length of the first stage.
  double quiet_, first_stage_;
  std::array<Values, row_count> rows_;
  /// The last samples, in a ring of [samples, signals].
  Values history_;
  /// The change of the better estimate; 0 until a stage has ended.
  double change_;
};

}  // namespace poynting::fdtd
