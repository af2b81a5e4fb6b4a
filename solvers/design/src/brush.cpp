#include <poynting/design/internal/brush.h>

#include <numeric>
#include <set>

namespace poynting::solvers {

/// A stroke is a touch in one phase, with the number 2 × touch + phase. It is open while it covers
/// no pixel of the other phase. A stroke closes only strokes of the other phase, so each pixel that
/// it leaves with one choice can still be painted, provided that those are painted first.
class Brush::Canvas {
 public:
  Canvas(const Brush& brush, const std::vector<double>& preference)
      : brush_(brush),
        preference_(preference),
        phases_(preference.size(), blank),
        choices_(preference.size()),
        is_open_(2 * brush.touches_.size()),
        ranks_(is_open_.size()),
        order_(is_open_.size()) {
    // The strokes that go against no preference come first, and of those the most preferred.
    std::vector<std::pair<double, double>> costs(is_open_.size());
    for (std::size_t stroke = 0; stroke < is_open_.size(); ++stroke) {
      const Touch& touch = brush.touches_[stroke / 2];
      is_open_[stroke] = !touch.covers_outside[1 - stroke % 2];
      for (const int pixel : touch.pixels) {
        const double gain = stroke % 2 == 1 ? preference[pixel] : -preference[pixel];
        costs[stroke].first += std::max(-gain, 0.0);
        costs[stroke].second -= gain;
        choices_[pixel][stroke % 2] += is_open_[stroke] ? 1 : 0;
      }
    }
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::stable_sort(order_, {}, [&](int stroke) { return costs[stroke]; });
    for (int rank = 0; const int stroke : order_) ranks_[stroke] = rank++;
    for (int pixel = 0; pixel < std::ssize(phases_); ++pixel) {
      if (choices_[pixel][0] == 0 || choices_[pixel][1] == 0) note_forced(pixel);
    }
  }

  Painting paint() {
    for (const int stroke : order_) {
      while (!forced_.empty()) {
        const int pixel = forced_.extract(forced_.begin()).value().second;
        if (phases_[pixel] == blank) resolve(pixel);
      }
      if (is_open_[stroke]) apply(stroke);
    }
    for (int pixel = 0; pixel < std::ssize(phases_); ++pixel) {
      if (phases_[pixel] == blank) resolve(pixel);
    }
    return {Tensor(std::vector<double>(phases_.begin(), phases_.end()), {std::ssize(phases_)}),
            faults_};
  }

 private:
  static constexpr int blank = -1;

  /// The rank of the best open stroke on a pixel; the number of strokes if there is none.
  [[nodiscard]] int best_rank_at(int pixel) const {
    int best = static_cast<int>(ranks_.size());
    for (const int touch : brush_.touches_at_[pixel]) {
      for (const int stroke : {2 * touch, 2 * touch + 1}) {
        if (is_open_[stroke]) best = std::min(best, ranks_[stroke]);
      }
    }
    return best;
  }

  void note_forced(int pixel) { forced_.emplace(best_rank_at(pixel), pixel); }

  void resolve(int pixel) {
    if (const int rank = best_rank_at(pixel); rank < std::ssize(order_)) return apply(order_[rank]);
    ++faults_;
    set(pixel, preference_[pixel] > 0 ? 1 : 0);
  }

  void apply(int stroke) {
    for (const int pixel : brush_.touches_[stroke / 2].pixels) {
      if (phases_[pixel] == blank) set(pixel, stroke % 2);
    }
  }

  void set(int pixel, int phase) {
    phases_[pixel] = phase;
    for (const int touch : brush_.touches_at_[pixel]) {
      const int stroke = 2 * touch + 1 - phase;
      if (!is_open_[stroke]) continue;
      is_open_[stroke] = false;
      for (const int other : brush_.touches_[touch].pixels) {
        if (--choices_[other][1 - phase] == 0 && phases_[other] == blank) note_forced(other);
      }
    }
  }

  const Brush& brush_;
  const std::vector<double>& preference_;
  std::vector<int> phases_;
  /// The number of open strokes on each pixel, by phase.
  std::vector<std::array<int, 2>> choices_;
  std::vector<bool> is_open_;
  std::vector<int> ranks_, order_;
  /// The blank pixels that have one choice of phase, by the rank of their best stroke.
  std::set<std::pair<int, int>> forced_;
  std::int64_t faults_ = 0;
};

Brush::Brush(const PixelLayout& layout, double diameter) : touches_at_(layout.size()) {
  // The disc has the pixels whose centres lie in it. It is at least as wide as the diameter.
  std::array<std::int64_t, 2> widths{};
  for (const int axis : {0, 1})
    widths[axis] = std::lround(std::ceil(diameter / layout.sides[axis] - 1e-6));
  const auto offset = [&](std::int64_t index, int axis) {
    return static_cast<double>(2 * index + 1 - widths[axis]) / static_cast<double>(widths[axis]);
  };
  const std::int64_t row = layout.padded_count(1);
  std::vector<std::int64_t> disc;
  for (std::int64_t i = 0; i < widths[0]; ++i) {
    for (std::int64_t j = 0; j < widths[1]; ++j) {
      if (std::hypot(offset(i, 0), offset(j, 1)) <= 1) disc.push_back(i * row + j);
    }
  }
  for (std::int64_t i = 0; i + widths[0] <= layout.padded_count(0); ++i) {
    for (std::int64_t j = 0; j + widths[1] <= row; ++j) {
      Touch touch;
      for (const std::int64_t place : disc) {
        const std::int64_t source = layout.sources[i * row + j + place];
        if (source < layout.size()) {
          touch.pixels.push_back(static_cast<int>(source));
        } else {
          touch.covers_outside[source - layout.size()] = true;
        }
      }
      for (const int pixel : touch.pixels)
        touches_at_[pixel].push_back(static_cast<int>(touches_.size()));
      if (!touch.pixels.empty()) touches_.push_back(std::move(touch));
    }
  }
}

Brush::Painting Brush::paint(const Tensor& preference) const {
  const std::vector<double> values = preference.values();
  Painting painting = Canvas(*this, values).paint();
  painting.pixels = reshape(painting.pixels, preference.shape());
  return painting;
}

}  // namespace poynting::solvers
