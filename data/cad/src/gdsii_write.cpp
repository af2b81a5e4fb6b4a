#include <fmt/format.h>
#include <poynting/data/cad.h>
#include <poynting/data/internal/files.h>

#include <algorithm>
#include <cmath>

#include "gdsii_records.h"
#include "polygons.h"

namespace poynting::data {
namespace cad {
namespace {

/// A record has room for 8191 points, but some programs take its length to have a sign.
constexpr std::size_t max_boundary_points = 4000;

/// Cuts a region through its holes, and in the middle of long outlines, until it has neither.
void add_simple_pieces(const Outlines& region, Outlines& pieces, int depth) {
  if (depth > max_reference_depth) throw InputError("the region cannot be cut into simple pieces");
  for (const Outlines& island : islands_of(region)) {
    if (island.size() == 1 && island[0].size() <= max_boundary_points) {
      pieces.push_back(island[0]);
      continue;
    }
    const auto [low, high] = corners_of(island);
    const int axis = high[0] - low[0] > high[1] - low[1] ? 0 : 1;
    std::vector<double> middles;
    for (std::size_t i = island.size() == 1 ? 0 : 1; i < island.size(); ++i) {
      const auto [from, to] = corners_of({island[i]});
      middles.push_back((from[axis] + to[axis]) / 2);
    }
    std::ranges::sort(middles);
    Point cut_low = low, cut_high = high;
    cut_low[axis] = cut_high[axis] = middles[middles.size() / 2];
    add_simple_pieces(intersected(island, {rectangle(low, cut_high)}), pieces, depth + 1);
    add_simple_pieces(intersected(island, {rectangle(cut_low, high)}), pieces, depth + 1);
  }
}

/// 1 nm, or less to put a hundred steps on the shortest edge, but enough for 32 bits to hold all.
double grid_for(const Outlines& outlines) {
  double shortest = HUGE_VAL, farthest = 0, grid = 1e-9;
  for (const Outline& outline : outlines) {
    for (std::size_t i = 0; i < outline.size(); ++i) {
      shortest =
          std::min(shortest, distance_between(outline[i], outline[(i + 1) % outline.size()]));
      farthest = std::max({farthest, std::abs(outline[i][0]), std::abs(outline[i][1])});
    }
  }
  const auto is_whole = [&](const Outline& outline) {
    return std::ranges::all_of(outline, [&](const Point& point) {
      return std::hypot(std::remainder(point[0], grid), std::remainder(point[1], grid)) < 1e-13;
    });
  };
  while (grid > 2e-12 && 100 * grid > shortest && !std::ranges::all_of(outlines, is_whole))
    grid /= 10;
  while (farthest > 2e9 * grid) grid *= 10;
  return grid;
}

std::string big_endian(std::uint64_t value, int count) {
  std::string bytes;
  while (count-- > 0) bytes += static_cast<char>(value >> 8 * count);
  return bytes;
}

/// A positive number as a power of 16 in excess 64, and a fraction of 56 bits.
std::string gds_real(double value) {
  const int power = static_cast<int>(std::floor(std::ilogb(value) / 4.0)) + 1;
  return big_endian(power + 64, 1) +
         big_endian(static_cast<std::uint64_t>(std::ldexp(value, 56 - 4 * power)), 7);
}

}  // namespace
}  // namespace cad

void write_gdsii(const std::filesystem::path& file, const physics::PlanarRegion& region,
                 int layer) {
  using cad::big_endian;
  using cad::GdsRecord;
  if (layer < 0 || layer > 32767)
    throw InputError(fmt::format("the layer is {}, but must be from 0 to 32767", layer));
  const cad::Outlines whole = cad::merged_by_parity(region.outlines);
  const double grid = cad::grid_for(whole);
  cad::Outlines pieces;
  cad::add_simple_pieces(whole, pieces, 0);
  std::string bytes, dates;
  const auto add = [&](GdsRecord type, const std::string& body = {}) {
    bytes +=
        big_endian(body.size() + 4, 2) + big_endian(static_cast<std::uint16_t>(type), 2) + body;
  };
  // A fixed date makes the same region give the same bytes.
  for (const int part : {2000, 1, 1, 0, 0, 0, 2000, 1, 1, 0, 0, 0}) dates += big_endian(part, 2);
  add(GdsRecord::header, big_endian(600, 2));
  add(GdsRecord::begin_library, dates);
  add(GdsRecord::library_name, "POYNTING");
  add(GdsRecord::units, cad::gds_real(grid / 1e-6) + cad::gds_real(grid));
  add(GdsRecord::begin_cell, dates);
  add(GdsRecord::cell_name, {"TOP\0", 4});
  for (const physics::Outline& piece : pieces) {
    add(GdsRecord::boundary);
    add(GdsRecord::layer, big_endian(layer, 2));
    add(GdsRecord::datatype, big_endian(0, 2));
    std::string points;
    for (std::size_t i = 0; i <= piece.size(); ++i) {
      for (const double value : piece[i % piece.size()])
        points += big_endian(std::llround(value / grid), 4);
    }
    add(GdsRecord::points, points);
    add(GdsRecord::end_element);
  }
  add(GdsRecord::end_cell);
  add(GdsRecord::end_library);
  write_atomically(file, bytes);
}

}  // namespace poynting::data
