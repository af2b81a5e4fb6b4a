// The modes of a cross-section at one frequency, from Yee's own differences.
#pragma once

#include "modes/cross_section.h"

namespace poynting::fdtd {

struct Eigenmode {
  /// The square of the effective index n = β / k.
  Complex squared_index;
  /// E, and n g. Unlike g, that stays smooth at the cutoff.
  Transverse electric, magnetic;
};

/// Finds one mode after another, from the highest index down. The cross-section must outlive it.
class ModeFinder {
 public:
  ModeFinder(const CrossSection& section, double frequency);
  ModeFinder(const ModeFinder&) = delete;
  ModeFinder& operator=(const ModeFinder&) = delete;
  ~ModeFinder();

  /// Gives nothing once the grid has no more, or if the iteration does not converge.
  std::optional<Eigenmode> next();
  /// Whether two modes have so nearly the same index that any sum of them counts as a mode.
  [[nodiscard]] bool are_degenerate(const Eigenmode& a, const Eigenmode& b) const;

  const CrossSection::Constants constants;

 private:
  class Operator;
  std::unique_ptr<Operator> operator_;
};

}  // namespace poynting::fdtd
