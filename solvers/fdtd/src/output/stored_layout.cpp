#include "output/stored_layout.h"

namespace poynting::fdtd {
namespace {

constexpr Int stored_granule = 8;
static_assert(granule % stored_granule == 0);

}  // namespace

StoredLayout::StoredLayout(const UpdateCoefficients& grid, const std::vector<StatePart>& parts)
    : grid_(grid) {
  for (const StatePart& part : parts) {
    if (part.span.count > 0) add(part);
  }
}

void StoredLayout::Pattern::add_groups(int arrays, Int first, Int end) {
  for (Int k = first; k < end; k += stored_granule) {
    for (int which = 0; which < arrays; ++which)
      spans.push_back({interleaved(k, arrays, which), stored_granule});
  }
}

void StoredLayout::add(const StatePart& part) {
  const Storage& storage = grid_.storage;
  const Layout& layout = storage.layout;
  const int last = dimensions_of(storage.mode) - 1, slots = slots_of(storage.mode);
  const auto repeated = [&](Int stride) -> Pattern& {
    return patterns_.emplace_back(Pattern{part.span, stride});
  };
  switch (part.kind) {
    case StatePart::Kind::fields:
      // A row is followed by at least one zero, and a periodic one by a further group.
      repeated(layout.row_stride)
          .add_groups(slots, 0, layout.length + 1 + layout.is_row_periodic * stored_granule);
      break;
    case StatePart::Kind::absorber_rows:
      repeated(absorber_stride(layout, last, 0)).add_groups(last, 0, layout.length);
      break;
    case StatePart::Kind::absorber_ends: {
      Pattern& pattern = repeated(absorber_stride(layout, last, last));
      const auto [low_end, high_start] = absorbing_groups(grid_.mesh, stored_granule);
      pattern.add_groups(last, 0, low_end * stored_granule);
      for (Int k = high_start * stored_granule; k < layout.length; k += stored_granule) {
        const Int place = absorber_group_of(layout, k / granule) * granule + k % granule;
        pattern.add_groups(last, place, place + 1);
      }
      break;
    }
    case StatePart::Kind::poles:
      for (const PoleRuns& poles : grid_.poles) {
        const auto from = [&](Int state) {
          return std::ranges::lower_bound(poles.runs, state, {}, &PoleRun::state);
        };
        std::for_each(from(part.span.first), from(part.span.first + part.span.count),
                      [&](const PoleRun& run) { add_poles(run); });
      }
      break;
    case StatePart::Kind::numbers:
      repeated(part.span.count).spans.push_back({0, part.span.count});
  }
}

// A stored group has only as many poles of each order as its own lanes use.
void StoredLayout::add_poles(const PoleRun& run) {
  Pattern pattern{{run.state, run.groups * run.state_stride()}, run.state_stride()};
  for (Int lane = 0; lane < granule; lane += stored_granule) {
    std::vector<Int> arrays{0};
    const double* constants = &grid_.coefficients[run.constants + lane];
    for (int pole = 0, array = 1; pole < run.first_order + run.second_order; ++pole) {
      const int order = pole < run.first_order ? 1 : 2;
      const bool is_used =
          std::ranges::any_of(std::span(constants + strength * granule, stored_granule),
                              [](double value) { return value != 0; });
      for (int which = 0; which < order && is_used; ++which) arrays.push_back(array + which);
      array += order;
      constants += (2 + order) * granule;
    }
    if (arrays.size() == 1) continue;
    for (const Int array : arrays)
      pattern.spans.push_back({array * granule + lane, stored_granule});
  }
  patterns_.push_back(std::move(pattern));
}

std::vector<Span> StoredLayout::spans() const {
  std::vector<Span> all;
  for (const auto& [part, stride, spans] : patterns_) {
    for (Int start = part.first; start < part.first + part.count; start += stride) {
      for (const Span& span : spans) all.push_back({start + span.first, span.count});
    }
  }
  if (const Int imaginary = grid_.storage.imaginary; imaginary > 0) {
    for (const Span& span : std::vector(all)) all.push_back({span.first + imaginary, span.count});
  }
  return all;
}

Int StoredLayout::size() const {
  Int total = 0;
  for (const auto& [part, stride, spans] : patterns_) {
    for (const Span& span : spans) total += part.count / stride * span.count;
  }
  return grid_.mesh.is_complex ? 2 * total : total;
}

}  // namespace poynting::fdtd
