#pragma once

#include <array>
#include <string>
#include <vector>

namespace poynting::data::cad {

/// The corners of each triangle of a file's bytes, in turn. `format` is "stl" or "obj". Throws an
/// InputError that starts with `file`.
std::vector<std::array<float, 3>> parse_triangles(const std::string& bytes, const char* format,
                                                  const std::string& file);

}  // namespace poynting::data::cad
