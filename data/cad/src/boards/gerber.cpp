#include <fmt/format.h>
#include <poynting/data/cad.h>
#include <poynting/data/internal/files.h>

#include <algorithm>
#include <numbers>
#include <utility>

#include "boards/apertures.h"
#include "boards/formats.h"
#include "boards/gerber_canvas.h"
#include "boards/words.h"

namespace poynting::data {
namespace cad {
namespace {

/// It takes commands in lower case and without blanks.
class GerberPlotter {
 public:
  /// The commands between a pair of % signs.
  void run_extended(const std::vector<std::string>& commands) {
    for (auto command = commands.begin(); command != commands.end(); ++command) {
      if (command->starts_with("am")) {
        macros_[command->substr(2)].assign(command + 1, commands.end());
        return;
      }
      if (command->size() >= 2) set(command->substr(0, 2), std::string_view(*command).substr(2));
    }
  }

  void run(std::string_view command) {
    if (command.starts_with("g04#@!")) return run_extended({std::string(command.substr(6))});
    if (command.starts_with("g04") || command.starts_with("g4")) return;
    Point to = at_, offset{};
    bool acts = false;
    for (const CodeWord& word : code_words(command)) {
      if (const std::size_t slot = std::string_view("xyij").find(word.letter); slot < 4) {
        if (format_.decimals == 0) throw InputError("a coordinate comes before the format, %FS");
        (slot < 2 ? to : offset)[slot % 2] = format_.value_of(word) * unit();
        acts = true;
      } else if (word.letter == 'g') {
        set_mode(word.number());
      } else if (word.letter == 'd' && word.number() >= 10) {
        if (!apertures_.contains(word.number()))
          throw InputError(fmt::format("the aperture D{} is not defined", word.number()));
        aperture_ = &apertures_[word.number()];
      } else if (word.letter == 'd') {
        operation_ = word.number();
        acts = true;
      } else if (word.letter == 'm') {
        has_ended = word.number() != 1;
      } else if (word.letter != 'n') {
        throw InputError(quoted_text(command) + " is no Gerber command");
      }
    }
    if (acts) act(to, offset);
  }

  GerberImage finished() {
    image_.dark = canvas_.finished();
    return std::move(image_);
  }

  bool has_ended = false;

 private:
  [[nodiscard]] double unit() const {
    if (unit_ == 0) throw InputError("the file states no unit; put %MOMM*% or %MOIN*% at its top");
    return unit_;
  }

  void set(const std::string& code, std::string_view value) {
    if (code == "mo") unit_ = value == "mm" ? 1e-3 : value == "in" ? 0.0254 : 0;
    if (code == "lp") is_dark_ = value != "c";
    if (code == "lm")
      mirror_ = {value.starts_with('x') ? -1.0 : 1.0, value.ends_with('y') ? -1.0 : 1.0};
    if (code == "lr") angle_ = CodeWord{'r', value}.number();
    if (code == "ls") scale_ = CodeWord{'s', value}.number();
    if (code == "fs") set_format(value);
    if (code == "sr") set_repeat(value);
    if (code == "td" && (value.empty() || value == ".p")) part_.clear();
    if (code == "to" && value.starts_with(".p,")) part_ = value.substr(3, value.find(',', 3) - 3);
    if ((code == "tf" && value == ".filepolarity,negative") || (code == "ip" && value == "neg"))
      image_.is_negative = true;
    if (code == "ad" && value.starts_with('d')) {
      const CodeWord number = {'d', value.substr(1, value.find_first_not_of("0123456789", 1) - 1)};
      apertures_[number.number()] =
          aperture_of(value.substr(1 + number.digits.size()), macros_, unit());
    }
    const auto differs_from = [&](double plain) {
      return std::ranges::any_of(code_words(value),
                                 [&](const CodeWord& word) { return word.number() != plain; });
    };
    if (code == "ab" || (code == "as" && value != "axby") || (code == "ir" && value != "0") ||
        ((code == "mi" || code == "of") && differs_from(0)) || (code == "sf" && differs_from(1)))
      throw InputError(quoted_text(code + std::string(value)) +
                       " cannot be read; export without block apertures, and without an offset, "
                       "scale, rotation or mirror of the whole image");
  }

  void set_format(std::string_view value) {
    const std::size_t x = value.find('x');
    if (x == value.npos || value.size() < x + 3 || value.find('i') != value.npos ||
        value.substr(x + 1, 2).find_first_not_of("0123456789") != value.npos)
      throw InputError("the format must give absolute coordinates, as %FSLAX46Y46*% does");
    format_ = {value[x + 1] - '0', value[x + 2] - '0', value.starts_with('t')};
  }

  void set_repeat(std::string_view value) {
    std::array counts{1, 1};
    Point steps{};
    for (const CodeWord& word : code_words(value)) {
      const std::size_t slot = std::string_view("xyij").find(word.letter);
      if (slot < 2) counts[slot] = static_cast<int>(std::clamp(word.number(), 1.0, 32767.0));
      if (slot == 2 || slot == 3) steps[slot - 2] = word.number() * unit();
    }
    canvas_.repeat(counts, steps);
  }

  void set_mode(double code) {
    if (code == 1 || code == 2 || code == 3) turn_ = code == 1 ? 0 : code == 2 ? -1 : 1;
    if (code == 70 || code == 71) unit_ = code == 70 ? 0.0254 : 1e-3;
    if (code == 74 || code == 75) is_single_quadrant_ = code == 74;
    if (code == 91) throw InputError("the coordinates are incremental; export absolute ones");
    if (code != 36 && code != 37) return;
    end_contour();
    is_in_region_ = code == 36;
  }

  void end_contour() {
    Outline contour = std::exchange(contour_, {});
    if (contour.size() < 3) return;
    canvas_.add(merged({contour}), is_dark_);
    contour.push_back(contour[0]);
    image_.paths.push_back(std::move(contour));
  }

  [[nodiscard]] Outlines pen_at(const Point& place) const {
    if (aperture_ == nullptr) throw InputError("something is drawn before an aperture is chosen");
    Outlines pen = *aperture_;
    const PlaneMap map =
        PlaneMap::placing({scale_ * mirror_[0], scale_ * mirror_[1]}, angle_, place);
    for (Outline& outline : pen) outline = map(outline);
    return pen;
  }

  /// The angle from the point in hand to another, about a centre and in the sense of the mode.
  [[nodiscard]] double sweep_to(const Point& to, const Point& centre) const {
    constexpr double full = 2 * std::numbers::pi;
    const double angle = std::atan2(to[1] - centre[1], to[0] - centre[0]) -
                         std::atan2(at_[1] - centre[1], at_[0] - centre[0]);
    return to == at_ && !is_single_quadrant_ ? full : std::fmod(turn_ * angle + 2 * full, full);
  }

  [[nodiscard]] Outline path_to(const Point& to, const Point& offset) const {
    if (turn_ == 0) return {at_, to};
    Point centre{at_[0] + offset[0], at_[1] + offset[1]};
    // The older mode gives no signs, but its arcs are of at most a quarter turn.
    double least = HUGE_VAL;
    for (int i = 0; i < 4 && is_single_quadrant_; ++i) {
      const Point own{at_[0] + (i < 2 ? offset[0] : -offset[0]),
                      at_[1] + (i % 2 == 0 ? offset[1] : -offset[1])};
      const double misfit = std::abs(distance_between(own, at_) - distance_between(own, to));
      if (sweep_to(to, own) < 1.6 && misfit < least)
        std::tie(centre, least) = std::pair(own, misfit);
    }
    Outline path{at_};
    append_arc(path, centre, turn_ * sweep_to(to, centre), to,
               sides_for_radius(distance_between(centre, at_)));
    return path;
  }

  void act(const Point& to, const Point& offset) {
    if (operation_ == 1) {
      const Outline path = path_to(to, offset);
      points_ += path.size();
      if (!is_in_range(path) || points_ > max_drawing_vertices)
        throw InputError(fmt::format("a coordinate is over {} m, or the image has over {} vertices",
                                     max_coordinate, max_drawing_vertices));
      if (is_in_region_) {
        contour_.insert(contour_.end(), path.begin() + (contour_.empty() ? 0 : 1), path.end());
      } else {
        image_.paths.push_back(path);
        const Outlines pen = pen_at({});
        for (std::size_t i = 1; i < path.size() && !pen.empty(); ++i)
          canvas_.add({swept(pen[0], path[i - 1], path[i])}, is_dark_);
      }
    } else if (operation_ == 3) {
      const Outlines flash = pen_at(to);
      canvas_.add(flash, is_dark_);
      const auto [low, high] = corners_of(flash);
      if (is_dark_ && !part_.empty() && !flash.empty())
        image_.pads.push_back(BoardPad{part_, 1, low, high});
    } else {
      end_contour();
    }
    at_ = to;
  }

  GerberImage image_;
  GerberCanvas canvas_;
  ApertureMacros macros_;
  std::map<double, Outlines> apertures_;
  const Outlines* aperture_ = nullptr;
  FixedPoint format_;
  double unit_ = 0, operation_ = 2, angle_ = 0, scale_ = 1;
  /// 0 for straight lines, and ±1 for arcs that run anticlockwise or clockwise.
  int turn_ = 0;
  bool is_dark_ = true, is_in_region_ = false, is_single_quadrant_ = false;
  Point at_{}, mirror_{1, 1};
  Outline contour_;
  std::size_t points_ = 0;
  std::string part_;
};

}  // namespace

GerberImage read_gerber_image(const std::filesystem::path& file) {
  const std::string text = lower_case(read_text(file, max_drawing_bytes));
  GerberPlotter plotter;
  std::optional<std::vector<std::string>> extended;
  std::string command;
  std::int64_t line = 1;
  try {
    for (const char letter : text) {
      if (letter == '\n') ++line;
      if (letter == '%' && !command.starts_with("g04")) {
        if (extended) plotter.run_extended(*extended);
        extended = extended ? std::nullopt : std::optional<std::vector<std::string>>(std::in_place);
        command.clear();
      } else if (letter == '*' && extended) {
        extended->push_back(std::exchange(command, {}));
      } else if (letter == '*') {
        plotter.run(std::exchange(command, {}));
        if (plotter.has_ended) return plotter.finished();
      } else if (letter != '\n' && letter != ' ' && letter != '\t') {
        command += letter;
      }
    }
    throw InputError("the file does not end with M02; is it cut short, or no Gerber file?");
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}:{}: {}", file.string(), line, error.what()));
  }
}

}  // namespace cad

physics::PlanarRegion read_gerber(const std::filesystem::path& file) {
  physics::PlanarRegion region{cad::read_gerber_image(file).dark};
  if (region.outlines.empty()) throw InputError(file.string() + ": draws nothing");
  return region;
}

}  // namespace poynting::data
