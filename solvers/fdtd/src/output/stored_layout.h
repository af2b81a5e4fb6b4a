// The order of a state's numbers in a checkpoint. It is the order in memory, but with groups of
// eight samples, whatever the kernels' granule is.
#pragma once

#include <poynting/fdtd/internal/grid/update_coefficients.h>

namespace poynting::fdtd {

class StoredLayout {
 public:
  /// The grid must outlive it.
  StoredLayout(const UpdateCoefficients& grid, const std::vector<StatePart>& parts);

  /// Where the stored numbers are in the state, in their order.
  [[nodiscard]] std::vector<Span> spans() const;
  [[nodiscard]] Int size() const;

 private:
  /// Some spans, which are repeated at a stride until they have covered a part of the state.
  struct Pattern {
    Span part;
    Int stride;
    std::vector<Span> spans;

    /// Adds the stored groups, of some interleaved arrays, that hold the samples in a range.
    void add_groups(int arrays, Int first, Int end);
  };

  void add(const StatePart& part);
  void add_poles(const PoleRun& run);

  const UpdateCoefficients& grid_;
  std::vector<Pattern> patterns_;
};

}  // namespace poynting::fdtd
