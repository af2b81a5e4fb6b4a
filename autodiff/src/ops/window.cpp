#include "ops/window.h"

namespace poynting::autodiff {

/// Each axis in space has these attributes: image, kernel, stride, padding, dilation.
constexpr std::size_t numbers_of_an_axis = 5;

Window window_of(std::span<const std::int64_t> numbers) {
  Window window;
  window.rank = numbers.size() / numbers_of_an_axis;
  if (numbers.size() % numbers_of_an_axis != 0 || window.rank < 1 ||
      window.rank > window.axes.size()) {
    refuse("takes [batch, channels, …] with one to three axes in space");
  }
  for (std::size_t i = 0; i < window.rank; ++i) {
    const auto own = numbers.subspan(i * numbers_of_an_axis, numbers_of_an_axis);
    const Window::Axis axis{own[0], own[1], own[2], own[3], own[4]};
    const auto is_absurd = [](std::int64_t number) { return number < 0 || number > (1 << 30); };
    if (std::any_of(own.begin(), own.end(), is_absurd) ||
        std::min({axis.kernel, axis.stride, axis.dilation}) < 1) {
      refuse("the kernel, stride and dilation must be positive, and the padding not negative");
    }
    if (axis.reach() > axis.padded()) {
      refuse("a kernel that reaches over {} elements does not fit an axis of {}", axis.reach(),
             axis.padded());
    }
    window.axes[window.axes.size() - window.rank + i] = axis;
  }
  return window;
}

std::vector<Shape> Window::shapes(std::int64_t batch, std::int64_t inputs,
                                  std::int64_t outputs) const {
  std::vector<Shape> all{{batch, inputs}, {outputs, inputs}, {batch, outputs}};
  for (const Axis& axis : std::span(axes).last(rank)) {
    all[0].push_back(axis.image);
    all[1].push_back(axis.kernel);
    all[2].push_back(axis.response());
  }
  return all;
}

}  // namespace poynting::autodiff
