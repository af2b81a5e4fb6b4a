// Triangle meshes in STL and OBJ files.
#include <fmt/format.h>
#include <poynting/data/cad.h>
#include <poynting/data/internal/files.h>
#include <poynting/physics/internal/facets.h>
#include <poynting/physics/internal/text.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <numeric>

#include "libraries/assimp.h"
#include "polygons.h"

namespace poynting::data {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::size_t stl_title_bytes = 80, stl_header_bytes = 84, stl_triangle_bytes = 50;

/// A binary STL file, whose title may start as a text file does; nothing for a text file.
std::optional<std::string> binary_stl(const std::filesystem::path& file) {
  std::string bytes = read_bytes(file, cad::max_drawing_bytes);
  if (bytes.size() < stl_header_bytes) return std::nullopt;
  std::uint32_t count = 0;
  std::memcpy(&count, &bytes[stl_title_bytes], sizeof count);
  const std::size_t wanted = stl_header_bytes + count * stl_triangle_bytes;
  if (bytes.size() == wanted) return bytes;
  if (bytes[stl_header_bytes - 1] != 0 || bytes.starts_with("\xff\xfe") ||
      bytes.starts_with("\xfe\xff") || (bytes[0] != 0 && bytes[1] == 0 && bytes[2] != 0))
    return std::nullopt;
  throw InputError(fmt::format("{}: has {} bytes, but its {} triangles need {}; is it cut short?",
                               file.string(), bytes.size(), count, wanted));
}

/// The lines of an OBJ file that hold its geometry, so that it names no other file.
std::string geometry_lines(std::string_view text) {
  std::string kept;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = start;
    do {
      end = std::min(text.find('\n', end + 1), text.size());
    } while (end < text.size() && text[end - 1] == '\\');
    const std::string_view line = trimmed(text.substr(start, end - start)),
                           word = line.substr(0, line.find_first_of(" \t"));
    if (word == "v" || word == "vt" || word == "vn" || word == "f") (kept += line) += '\n';
  }
  return kept;
}

std::vector<std::array<float, 3>> corners_in(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension().string());
  if (extension != ".stl" && extension != ".obj")
    throw InputError(file.string() + ": a mesh must be an .stl or .obj file");
  if (const auto bytes = extension == ".stl" ? binary_stl(file) : std::nullopt)
    return cad::parse_triangles(*bytes, "stl", file.string());
  const std::string text = lower_case(read_text(file, cad::max_drawing_bytes));
  if (extension == ".obj") return cad::parse_triangles(geometry_lines(text), "obj", file.string());
  if (text.find("endsolid") == std::string::npos)
    throw InputError(file.string() + ": has no line endsolid; is it cut short, or no STL file?");
  return cad::parse_triangles(std::string(trimmed(text)) + '\n', "stl", file.string());
}

/// The decimal that a designer typed, such as 22.86, from its single precision. A text file's
/// parser may be a unit off in the last place.
double as_typed(float value) {
  std::array<char, 32> text{};
  double typed = 0;
  char* const first = text.data();
  std::from_chars(
      first, std::to_chars(first, first + text.size(), value, std::chars_format::general, 6).ptr,
      typed);
  return std::abs(typed - value) <= 1.5e-7 * std::abs(value) ? typed : value;
}

}  // namespace

physics::TriangleMesh read_mesh(const std::filesystem::path& file, double unit) {
  std::vector<std::array<float, 3>> corners = corners_in(file);
  if (corners.empty()) throw InputError(file.string() + ": has no triangles");
  float largest = 0;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    for (const float value : corners[i]) {
      if (!std::isfinite(value))
        throw InputError(fmt::format("{}: triangle {} has a coordinate that is not a finite number",
                                     file.string(), i / 3 + 1));
      largest = std::max(largest, std::abs(value));
    }
  }
  // A CAD program writes 6e-17 for the cosine of a right angle.
  for (auto& corner : corners) {
    for (float& value : corner) value = std::abs(value) < 1e-9F * largest ? 0 : value;
  }
  std::vector<std::size_t> order(corners.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) { return corners[a] < corners[b]; });
  physics::TriangleMesh mesh;
  mesh.triangles.resize(corners.size() / 3);
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (const auto& at = corners[order[i]]; i == 0 || at != corners[order[i - 1]])
      mesh.vertices.push_back(
          {as_typed(at[0]) * unit, as_typed(at[1]) * unit, as_typed(at[2]) * unit});
    mesh.triangles[order[i] / 3][order[i] % 3] = std::ssize(mesh.vertices) - 1;
  }
  return mesh;
}

void write_stl(const std::filesystem::path& file, const physics::TriangleMesh& mesh, double unit) {
  std::string bytes = fmt::format("Poynting; the unit is {} m", unit);
  bytes.resize(stl_title_bytes, ' ');
  const auto append = [&](auto value) {
    bytes.append(std::bit_cast<std::array<char, sizeof value>>(value).data(), sizeof value);
  };
  append(static_cast<std::uint32_t>(mesh.triangles.size()));
  for (const auto& numbers : mesh.triangles) {
    physics::Triangle corners;
    for (int i = 0; i < 3; ++i) {
      if (numbers[i] < 0 || numbers[i] >= std::ssize(mesh.vertices))
        throw InputError(fmt::format("a triangle has the vertex {}, but there are {} vertices",
                                     numbers[i], mesh.vertices.size()));
      corners[i] = mesh.vertices[numbers[i]];
    }
    const physics::Vector normal = physics::area_normal_of(corners);
    const double length = std::sqrt(physics::dot_product(normal, normal));
    for (const double part : normal) append(static_cast<float>(length > 0 ? part / length : 0));
    for (const physics::Vector& corner : corners) {
      for (const double value : corner) append(static_cast<float>(value / unit));
    }
    append(std::uint16_t{0});
  }
  write_atomically(file, bytes);
}

}  // namespace poynting::data
