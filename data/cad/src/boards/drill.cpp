#include <fmt/format.h>
#include <poynting/data/internal/files.h>

#include <algorithm>
#include <map>

#include "boards/formats.h"
#include "boards/words.h"

namespace poynting::data::cad {
namespace {

/// It takes lines in lower case and without blanks.
class DrillReader {
 public:
  explicit DrillReader(bool is_plated) { plain_.is_plated = is_plated; }

  void read(std::string_view line) {
    if (line.starts_with(';')) return read_comment(line);
    line = line.substr(0, line.find(';'));
    if (line.starts_with("metric") || line.starts_with("inch")) return read_unit(line);
    if (line == "g91" || line == "ici" || line == "ici,on")
      throw InputError("the coordinates are incremental; export absolute ones");
    if (line.size() < 2 || std::string_view("tgmxyr").find(line[0]) == line.npos ||
        std::string_view("0123456789+-.").find(line[1]) == line.npos)
      return;
    const std::vector<CodeWord> words = code_words(line);
    if (line[0] == 't') return read_tool(words);
    if (line[0] == 'r') throw InputError("a hole is repeated by R; export each hole by itself");
    Point from = at_;
    bool moves = false, is_slot = false;
    for (const CodeWord& word : words) {
      const double code = word.number();
      if (word.letter == 'x' || word.letter == 'y') {
        at_[word.letter - 'x'] = format().value_of(word) * unit();
        moves = true;
      } else if (word.letter == 'm') {
        has_ended |= code == 30;
        if (code == 71 || code == 72) unit_ = code == 71 ? 1e-3 : 0.0254;
        if (code >= 15 && code <= 17) is_cutting_ = code == 15;
      } else if (word.letter == 'g' && code == 85) {
        std::tie(from, is_slot) = std::pair(at_, true);
      } else if (word.letter == 'g' && (code == 2 || code == 3)) {
        throw InputError("a slot is routed along an arc; draw it in the board's outline instead");
      } else if (word.letter == 'g' && (code <= 5 || code == 81)) {
        is_routing_ = code <= 1;
      }
    }
    if (moves && (!is_routing_ || is_cutting_ || is_slot))
      add_hole(is_slot || is_routing_ ? from : at_);
  }

  std::vector<BoardHole> holes;
  bool has_ended = false;

 private:
  [[nodiscard]] double unit() const {
    if (unit_ == 0) throw InputError("the file states no unit; put METRIC or INCH in its header");
    return unit_;
  }

  /// Excellon's own digits are 3.3 in mm and 2.4 in inches.
  [[nodiscard]] FixedPoint format() const {
    const bool is_metric = unit() == 1e-3;
    return format_.decimals > 0
               ? format_
               : FixedPoint{is_metric ? 3 : 2, is_metric ? 3 : 4, format_.omits_trailing_zeros};
  }

  void read_unit(std::string_view line) {
    unit_ = line.starts_with("metric") ? 1e-3 : 0.0254;
    format_.omits_trailing_zeros = line.find("lz") != line.npos;
    const std::size_t first = line.find('0'), point = line.find('.');
    if (first >= point || point == line.npos || line.size() - first > 20) return;
    format_.whole_digits = static_cast<int>(point - first);
    format_.decimals = static_cast<int>(line.size() - point - 1);
  }

  void read_comment(std::string_view line) {
    const auto after = [&](std::string_view key) {
      const std::size_t place = line.find(key);
      return place == line.npos ? std::string_view() : line.substr(place + key.size());
    };
    for (const std::string_view digits : {after("format="), after("format={")}) {
      if (digits.size() < 3 || digits[1] != ':' || !number_in(digits.substr(0, 1)) ||
          !number_in(digits.substr(2, 1)))
        continue;
      format_.whole_digits = digits[0] - '0';
      format_.decimals = digits[2] - '0';
    }
    for (const std::string_view kind : {after("type="), after("function,")}) {
      if (kind.starts_with("plated") || kind.starts_with("non"))
        plain_.is_plated = kind.starts_with("plated");
    }
    std::vector<int> layers;
    for (const CodeWord& word : code_words(after("filefunction,"))) {
      if (word.letter == ',' && !word.digits.empty())
        layers.push_back(static_cast<int>(std::clamp(word.number(), 1.0, 1000.0)));
    }
    if (layers.size() == 2)
      std::tie(plain_.first_layer, plain_.last_layer) = std::minmax(layers[0], layers[1]);
  }

  void read_tool(const std::vector<CodeWord>& words) {
    tool_ = words[0].number();
    const auto diameter = std::ranges::find(words, 'c', &CodeWord::letter);
    if (diameter == words.end()) return;
    tools_[tool_] = plain_;
    tools_[tool_].diameter = diameter->number();
  }

  void add_hole(const Point& from) {
    constexpr std::size_t max_holes = 50'000;
    if (!tools_.contains(tool_))
      throw InputError(fmt::format("the tool T{} has no diameter", tool_));
    BoardHole hole = tools_[tool_];
    hole.from = from;
    hole.to = at_;
    hole.diameter *= unit();
    if (!(hole.diameter > 0) || !is_in_range({from, at_, {hole.diameter, 0}}))
      throw InputError(fmt::format("a hole has no size, or a length of over {} m", max_coordinate));
    if (holes.size() == max_holes)
      throw InputError(fmt::format("there are over {} holes", max_holes));
    holes.push_back(hole);
  }

  BoardHole plain_;
  std::map<double, BoardHole> tools_;
  FixedPoint format_;
  double unit_ = 0, tool_ = 0;
  Point at_{};
  bool is_routing_ = false, is_cutting_ = false;
};

}  // namespace

std::vector<BoardHole> read_drill_file(const std::filesystem::path& file) {
  std::string text = lower_case(read_text(file, max_drawing_bytes));
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\t'; });
  DrillReader reader(lower_case(file.filename().string()).find("npth") == std::string::npos);
  std::int64_t line = 0;
  try {
    for (std::size_t start = 0, end = 0; start < text.size() && !reader.has_ended;
         start = end + 1) {
      end = std::min(text.find('\n', start), text.size());
      ++line;
      reader.read(std::string_view(text).substr(start, end - start));
    }
    if (!reader.has_ended)
      throw InputError("the file does not end with M30; is it cut short, or no Excellon file?");
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}:{}: {}", file.string(), line, error.what()));
  }
  return std::move(reader.holes);
}

}  // namespace poynting::data::cad
