#include <poynting/data/internal/pictures.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "pictures/axis.h"

namespace poynting::data {
namespace {

// Okabe and Ito's colours, which people with colour blindness can tell apart.
constexpr std::array<Colour, 6> palette{
    {{0, 114, 178}, {213, 94, 0}, {0, 158, 115}, {204, 121, 167}, {230, 159, 0}, {86, 180, 233}}};
constexpr Colour grid_colour{228, 228, 228};
constexpr Box plot{side_axis_room + 8, 44, 680, 420};
constexpr int legend_room = 170;

struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;

  void include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  void widen_if_empty() {
    if (low > high) low = high = 0;
    if (low == high) high = low + 1;
  }
  [[nodiscard]] double share(double value) const { return (value - low) / (high - low); }
};

/// (x, log y) of the points that can be drawn.
std::vector<std::array<double, 2>> drawable_points(const Curve& curve) {
  std::vector<std::array<double, 2>> points;
  for (std::size_t i = 0; i < curve.x.size(); ++i) {
    const double height = std::log10(curve.y.at(i));
    if (std::isfinite(curve.x[i] + height)) points.push_back({curve.x[i], height});
  }
  return points;
}

}  // namespace

void write_log_curves(const std::filesystem::path& file, const std::string& title,
                      const std::string& x_label, const std::string& y_label,
                      const std::vector<Curve>& curves) {
  Range x_range{0, 0};
  Range decades;
  for (const Curve& curve : curves) {
    for (const auto& [x, height] : drawable_points(curve)) {
      for (const double whole : {std::floor(x), std::ceil(x)}) x_range.include(whole);
      for (const double whole : {std::floor(height), std::ceil(height)}) decades.include(whole);
    }
  }
  x_range.widen_if_empty();
  decades.widen_if_empty();
  const auto across = [&](double x) { return plot.left + plot.width * x_range.share(x); };
  const auto down = [&](double height) {
    return plot.bottom() - plot.height * decades.share(height);
  };

  Canvas canvas(plot.right() + legend_room, plot.bottom() + bottom_axis_room + 4);
  canvas.text(plot.left + plot.width / 2.0, plot.top / 2.0, title, {.size = 20});
  const Axis y_axis =
      decade_axis(y_label, static_cast<int>(decades.low), static_cast<int>(decades.high));
  for (const Axis::Tick& tick : y_axis.ticks) {
    const int y = plot.bottom() - static_cast<int>(std::lround(tick.share * (plot.height + 1)));
    canvas.fill({plot.left, y, plot.width, 1}, grid_colour);
  }
  for (std::size_t c = 0; c < curves.size(); ++c) {
    const Colour colour = palette[c % palette.size()];
    const auto points = drawable_points(curves[c]);
    for (std::size_t i = 0; i < points.size(); ++i) {
      const auto& from = points[i == 0 ? 0 : i - 1];
      canvas.line(across(from[0]), down(from[1]), across(points[i][0]), down(points[i][1]), 1.4,
                  colour);
    }
    const double y = plot.top + 12 + 22.0 * static_cast<double>(c);
    canvas.line(plot.right() + 16, y, plot.right() + 40, y, 2.5, colour);
    canvas.text(plot.right() + 46, y, curves[c].label, {.anchor = 0});
  }
  canvas.frame(plot);
  draw_axis(canvas, plot, Side::left, y_axis);
  draw_axis(canvas, plot, Side::bottom,
            linear_axis({x_label, ""}, x_range.low, x_range.high, 2 * plot.width / 3));
  canvas.write_png(file);
}

}  // namespace poynting::data
