#include "boards/apertures.h"

#include <fmt/format.h>
#include <poynting/data/error.h>
#include <poynting/physics/internal/text.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace poynting::data::cad {
namespace {

using MacroValues = std::map<double, double>;

std::vector<std::string_view> split_at(std::string_view text, char mark) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find(mark, start), text.size());
    parts.push_back(text.substr(start, end - start));
  }
  return parts;
}

/// A macro's arithmetic: numbers, $n, brackets, +, -, x and /.
class MacroExpression {
 public:
  static double value_of(std::string_view text, const MacroValues& values) {
    MacroExpression expression(text, values);
    const double value = expression.sum(0);
    if (!expression.rest_.empty() || !std::isfinite(value)) expression.refuse();
    return value;
  }

 private:
  MacroExpression(std::string_view text, const MacroValues& values)
      : text_(text), rest_(text), values_(values) {}

  [[noreturn]] void refuse() const {
    throw InputError(fmt::format("a macro has {}, which is no number", quoted_text(text_)));
  }

  bool takes(char mark) {
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  double sum(int depth) {
    double value = product(depth);
    while (rest_.starts_with('+') || rest_.starts_with('-')) value += product(depth);
    return value;
  }

  double product(int depth) {
    double value = factor(depth);
    for (bool times = takes('x'); times || takes('/'); times = takes('x'))
      value = times ? value * factor(depth) : value / factor(depth);
    return value;
  }

  double factor(int depth) {
    if (depth > max_reference_depth) refuse();
    if (takes('-')) return -factor(depth + 1);
    if (takes('+')) return factor(depth + 1);
    if (takes('(')) {
      const double value = sum(depth + 1);
      if (!takes(')')) refuse();
      return value;
    }
    const bool is_variable = takes('$');
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789."));
    rest_.remove_prefix(digits.size());
    const std::optional<double> number = number_in(digits);
    if (!number) refuse();
    return !is_variable ? *number : values_.contains(*number) ? values_.at(*number) : 0;
  }

  std::string_view text_, rest_;
  const MacroValues& values_;
};

/// The numbers of an aperture or of a macro's primitive. Those that are left out are 0.
struct ApertureNumbers {
  std::vector<double> values;
  double unit;

  double operator[](std::size_t i) const { return i < values.size() ? values[i] : 0; }
  [[nodiscard]] double length(std::size_t i) const { return (*this)[i] * unit; }
  [[nodiscard]] Point point(std::size_t i) const { return {length(i), length(i + 1)}; }
  [[nodiscard]] int count(std::size_t i, int min, int max) const {
    if ((*this)[i] < min || (*this)[i] > max)
      throw InputError(fmt::format("an aperture has {} vertices", (*this)[i]));
    return static_cast<int>((*this)[i]);
  }
  [[nodiscard]] Outline turned(const Outline& outline, std::size_t angle) const {
    return anticlockwise(PlaneMap::placing({1, 1}, (*this)[angle], {})(outline));
  }
};

Outline disc(const Point& centre, double diameter) {
  return circle(centre, std::abs(diameter) / 2, sides_for_radius(diameter / 2));
}

Outline centred_rectangle(const Point& centre, const Point& sides) {
  return rectangle({centre[0] - sides[0] / 2, centre[1] - sides[1] / 2},
                   {centre[0] + sides[0] / 2, centre[1] + sides[1] / 2});
}

/// The first number is the primitive's code.
Outlines macro_primitive(const ApertureNumbers& n) {
  if (n[0] == 1) return {n.turned(disc(n.point(3), n.length(2)), 5)};
  if (n[0] == 2 || n[0] == 20) {
    const Point from = n.point(3), to = n.point(5);
    if (from == to) return {};
    const double half = n.length(2) / (2 * distance_between(from, to)),
                 x = half * (from[1] - to[1]), y = half * (to[0] - from[0]);
    return {n.turned(swept({{x, y}, {-x, -y}}, from, to), 7)};
  }
  if (n[0] == 21) return {n.turned(centred_rectangle(n.point(4), n.point(2)), 6)};
  if (n[0] == 22)
    return {
        n.turned(rectangle(n.point(4), {n.length(4) + n.length(2), n.length(5) + n.length(3)}), 6)};
  if (n[0] == 4) {
    Outline outline;
    for (int i = 0; i <= n.count(2, 1, 5000); ++i) outline.push_back(n.point(3 + 2 * i));
    return {n.turned(outline, 3 + 2 * outline.size())};
  }
  if (n[0] == 5) return {n.turned(circle(n.point(3), n.length(5) / 2, n.count(2, 3, 12)), 6)};
  if (n[0] != 7) throw InputError(fmt::format("a macro has the unknown primitive {}", n[0]));
  // A thermal relief is a ring less a cross.
  const Point centre = n.point(1);
  const double outer = n.length(3), gap = n.length(5);
  return subtracted({n.turned(disc(centre, outer), 6)},
                    {n.turned(disc(centre, n.length(4)), 6),
                     n.turned(centred_rectangle(centre, {2 * outer, gap}), 6),
                     n.turned(centred_rectangle(centre, {gap, 2 * outer}), 6)});
}

Outlines expanded_macro(const std::vector<std::string>& statements, const ApertureNumbers& given) {
  MacroValues values;
  for (const double value : given.values) values.emplace(values.size() + 1, value);
  Outlines image;
  for (const std::string_view statement : statements) {
    if (statement.empty() || statement.starts_with('0')) continue;
    if (const std::size_t equals = statement.find('='); equals != statement.npos) {
      const double value = MacroExpression::value_of(statement.substr(equals + 1), values);
      values[MacroExpression::value_of(statement.substr(1, equals - 1), {})] = value;
      continue;
    }
    ApertureNumbers numbers{{}, given.unit};
    for (const std::string_view part : split_at(statement, ','))
      numbers.values.push_back(part.empty() ? 0 : MacroExpression::value_of(part, values));
    const Outlines own = macro_primitive(numbers);
    if (numbers[0] == 7 || numbers[1] != 0) {
      image.insert(image.end(), own.begin(), own.end());
    } else {
      image = subtracted(image, own);
    }
  }
  return merged(image);
}

}  // namespace

int sides_for_radius(double radius) {
  const double sides = std::numbers::pi * std::sqrt(std::abs(radius) / (2 * 2e-6));
  return 4 * static_cast<int>(std::ceil(sides < 256 ? std::max(sides, 16.0) / 4 : 64));
}

Outlines aperture_of(std::string_view definition, const ApertureMacros& macros, double unit) {
  const std::size_t comma = definition.find(',');
  const std::string name(definition.substr(0, comma));
  ApertureNumbers n{{}, unit};
  if (comma != definition.npos) {
    for (const std::string_view part : split_at(definition.substr(comma + 1), 'x'))
      n.values.push_back(MacroExpression::value_of(part, {}));
  }
  if (macros.contains(name)) return expanded_macro(macros.at(name), n);
  const auto with_hole = [&](const Outline& outline, std::size_t hole) {
    return subtracted({outline}, {disc({}, n.length(hole))});
  };
  if (name == "c") return with_hole(disc({}, n.length(0)), 1);
  if (name == "r") return with_hole(centred_rectangle({}, n.point(0)), 2);
  if (name == "p") return with_hole(n.turned(circle({}, n.length(0) / 2, n.count(1, 3, 12)), 2), 3);
  if (name != "o") throw InputError("the aperture " + quoted_text(name) + " has no macro");
  const double width = std::min(n.length(0), n.length(1));
  const Point end{(n.length(0) - width) / 2, (n.length(1) - width) / 2};
  return with_hole(swept(disc({}, width), {-end[0], -end[1]}, end), 2);
}

}  // namespace poynting::data::cad
