// Finds out what each file of a board's folder is, and puts them together.
#include <fmt/format.h>
#include <poynting/data/internal/files.h>
#include <poynting/data/internal/placements.h>
#include <poynting/physics/internal/text.h>

#include <regex>
#include <set>

#include "boards/formats.h"
#include "boards/region.h"

namespace poynting::data {
namespace cad {
namespace {

namespace fs = std::filesystem;

enum class BoardRole : std::uint8_t { none, gerber, drill, positions, stackup };

/// The rank of the bottom layer where its number is not stated.
constexpr int bottom_rank = 1000;

bool has_match(const std::string& text, const char* pattern, std::smatch& match) {
  thread_local std::map<std::string_view, std::regex> compiled;
  return std::regex_search(text, match, compiled.try_emplace(pattern, pattern).first->second);
}

bool has_match(const std::string& text, const char* pattern) {
  std::smatch match;
  return has_match(text, pattern, match);
}

std::string plain_name(const fs::path& file) { return lower_case(file.filename().string()); }

BoardRole role_of(const fs::path& file) {
  const std::string name = plain_name(file);
  if (name.starts_with('.')) return BoardRole::none;
  if (has_match(name, R"(\.(gbr|ger|gtl|gbl|gko|gm1|gml|g\d\d?|gp\d)$)")) return BoardRole::gerber;
  if (has_match(name, R"(\.(drl|xln|exc)$|(drill|holes)[^.]*\.txt$)")) return BoardRole::drill;
  if (has_match(name, R"(pos[^.]*\.csv$)")) return BoardRole::positions;
  return has_match(name, R"(stackup\.json$|\.gbrjob$)") ? BoardRole::stackup : BoardRole::none;
}

/// 0 for the outline, a copper layer's rank from the top, and nothing for any other Gerber file.
/// The attribute of X2 decides, or else the name.
std::optional<int> rank_of(const fs::path& file) {
  std::string text = lower_case(read_text(file, max_drawing_bytes));
  std::erase(text, ' ');
  const std::string name = plain_name(file);
  std::smatch match;
  if (const std::size_t place = text.find("tf.filefunction,"); place != std::string::npos) {
    const std::string function = text.substr(place + 16, 20);
    if (has_match(function, R"(^copper,l([1-9]\d?))", match)) return std::stoi(match[1]);
    return function.starts_with("profile") ? std::optional(0) : std::nullopt;
  }
  if (has_match(name, R"(edge.cuts|outline|profile|\.(gko|gm1|gml)$)")) return 0;
  if (has_match(name, R"(f[._]cu\.|\.gtl$)")) return 1;
  if (has_match(name, R"(b[._]cu\.|\.gbl$)")) return bottom_rank;
  if (has_match(name, R"(in(\d\d?)[._]cu\.)", match) || has_match(name, R"(\.gp?(\d\d?)$)", match))
    return std::stoi(match[1]) + 1;
  return std::nullopt;
}

std::string letters_of(const std::string& name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return letters;
}

class BoardReader {
 public:
  explicit BoardReader(const BoardFiles& files) : folder_(files.folder) {
    if (std::error_code ignored; !is_directory(folder_, ignored)) refuse("is no folder");
    for (const fs::path& file : board_files_in(folder_)) by_role_[role_of(file)].push_back(file);
    for (const fs::path& file : by_role_[BoardRole::gerber]) {
      const std::optional<int> rank = rank_of(file);
      if (rank && !gerbers_.emplace(*rank, file).second)
        refuse(fmt::format("has two files for one layer, {} and {}; take one away",
                           gerbers_[*rank].filename().string(), file.filename().string()));
    }
    read_outline();
    board.stackup = files.stackup.empty() ? stackup_in_folder() : files.stackup;
    read_copper();
    for (const fs::path& file : by_role_[BoardRole::drill])
      std::ranges::copy(read_drill_file(file), std::back_inserter(board.holes));
    for (const fs::path& file : by_role_[BoardRole::positions]) {
      for (const auto& [name, position, is_on_bottom] : read_placements(file))
        board.placements.push_back(BoardPlacement{name, position, is_on_bottom});
    }
    move_to_origin(files.drill_origin);
  }

  Board board;

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw InputError(folder_.string() + ": " + cause);
  }

  void read_outline() {
    constexpr double tolerance = 20e-6;
    const auto profile = gerbers_.extract(0);
    if (profile.empty())
      refuse("has no Gerber file of the board's outline, such as Edge_Cuts.gbr or a .gko file");
    const auto [closed, end] = joined_paths(read_gerber_image(profile.mapped()).paths, tolerance);
    if (end)
      throw InputError(fmt::format("{}: the outline is open at ({:.6g}, {:.6g}) mm; close it there",
                                   profile.mapped().string(), (*end)[0] * 1e3, (*end)[1] * 1e3));
    board.outline = merged_by_parity(closed);
    if (board.outline.empty()) throw InputError(profile.mapped().string() + ": has no outline");
  }

  std::vector<StackLayer> stackup_in_folder() {
    std::vector<fs::path>& files = by_role_[BoardRole::stackup];
    if (files.empty()) refuse("has no stackup.json or .gbrjob file; give the board's `stackup`");
    return read_stackup(*std::ranges::max_element(
        files, {}, [](const fs::path& file) { return plain_name(file).ends_with(".json"); }));
  }

  void read_copper() {
    std::vector<StackLayer*> layers;
    for (StackLayer& layer : board.stackup) {
      if (!layer.laminate) layers.push_back(&layer);
    }
    const auto file_named = [&](const StackLayer* layer) {
      return std::ranges::find_if(gerbers_, [&](const auto& entry) {
        return !layer->name.empty() &&
               letters_of(entry.second.stem().string()).ends_with(letters_of(layer->name));
      });
    };
    const bool has_names = std::ranges::all_of(
        layers, [&](const StackLayer* layer) { return file_named(layer) != gerbers_.end(); });
    if (!has_names && layers.size() != gerbers_.size())
      refuse(fmt::format(
          "has {} Gerber files of copper, but the stack-up has {} layers of it. To leave the lower "
          "ones out, give each layer the `name` with which its file's ends",
          gerbers_.size(), layers.size()));
    auto file = gerbers_.begin();
    for (int number = 1; StackLayer * layer : layers) {
      if (has_names && (file == gerbers_.end() || file_named(layer) != file))
        refuse(
            fmt::format("its copper layer {} is not {}; list the stack-up from the top down, "
                        "and skip no layer",
                        number, quoted_text(layer->name)));
      GerberImage image = read_gerber_image((file++)->second);
      layer->outlines = (image.is_negative ? subtracted : intersected)(board.outline, image.dark);
      for (BoardPad& pad : image.pads) board.pads.emplace_back(std::move(pad)).layer = number;
      ++number;
    }
  }

  /// How many layers have copper around the plated holes, in all, and how many holes have none.
  [[nodiscard]] std::pair<int, int> fit_of_holes(const Point& origin) const {
    std::vector<IndexedRegion> layers;
    for (const StackLayer& layer : board.stackup) layers.emplace_back(layer.outlines);
    std::pair<int, int> fit;
    for (const BoardHole& hole : board.holes) {
      if (!hole.is_plated) continue;
      const auto count = std::ranges::count_if(layers, [&](const IndexedRegion& copper) {
        return copper.contains(PlaneMap{.shift = origin}(hole.from));
      });
      fit.first += static_cast<int>(count);
      fit.second += count == 0 ? 1 : 0;
    }
    return fit;
  }

  /// How many holes or placements lie on the board.
  template <class Item>
  [[nodiscard]] auto count_within(const std::vector<Item>& items, BoardPoint Item::*place,
                                  const Point& origin) const {
    const IndexedRegion outline(board.outline);
    return std::ranges::count_if(items, [&](const Item& item) {
      return outline.contains(PlaneMap{.shift = origin}(item.*place));
    });
  }

  void move_to_origin(const std::optional<Point>& given) {
    const Point corner = corners_of(board.outline)[0];
    const auto fit = [&](const Point& origin) {
      return std::tuple(fit_of_holes(origin).first,
                        count_within(board.holes, &BoardHole::from, origin),
                        count_within(board.placements, &BoardPlacement::position, origin));
    };
    const Point origin = given.value_or(fit(corner) > fit({}) ? corner : Point{});
    if (2 * fit_of_holes(origin).second >
        std::ranges::count(board.holes, true, &BoardHole::is_plated))
      refuse(given ? "its holes miss the copper; is their `drill_origin` right?"
                   : "its holes miss the copper, whether they are measured from the Gerber files' "
                     "origin or from the outline's lower left corner; give their `drill_origin`");
    const PlaneMap move{.shift = origin};
    for (BoardHole& hole : board.holes)
      std::tie(hole.from, hole.to) = std::pair(move(hole.from), move(hole.to));
    // The position file may have been exported with the other origin.
    const Point parts_origin =
        std::ranges::max({origin, Point{}, corner}, {}, [&](const Point& own) {
          return count_within(board.placements, &BoardPlacement::position, own);
        });
    for (BoardPlacement& part : board.placements)
      part.position = PlaneMap{.shift = parts_origin}(part.position);
  }

  fs::path folder_;
  std::map<BoardRole, std::vector<fs::path>> by_role_;
  std::map<int, fs::path> gerbers_;
};

}  // namespace
}  // namespace cad

std::vector<std::filesystem::path> board_files_in(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code ignored;
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder, ignored)) {
    if (cad::role_of(file) != cad::BoardRole::none) files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

Board read_board(const BoardFiles& files) { return cad::BoardReader(files).board; }

}  // namespace poynting::data
