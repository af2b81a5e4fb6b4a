// The position files that tell a factory where a board's parts go.
#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <vector>

namespace poynting::data {

struct PartPlacement {
  std::string name;
  /// In m.
  std::array<double, 2> position;
  bool is_on_bottom;
};

/// The rows of a CSV file with the columns Ref, PosX, PosY and Side, or Designator, Mid X, Mid Y
/// and Layer. Lengths without a unit are in mm. Throws InputError.
std::vector<PartPlacement> read_placements(const std::filesystem::path& file);

}  // namespace poynting::data
