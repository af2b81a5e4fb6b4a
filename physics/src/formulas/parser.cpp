#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/error.h>
#include <poynting/physics/internal/constants.h>
#include <poynting/physics/internal/expression.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <numbers>
#include <set>
#include <utility>

namespace poynting::physics {
namespace {

constexpr std::size_t max_length = 10'000;
constexpr int max_depth = 100;

/// Whole powers up to this one are products, which are faster and have every derivative at zero.
constexpr double most_factors = 8;

template <class Function>
struct Named {
  Function apply;
  bool is_smooth = true;
};

const std::map<std::string_view, Named<Expression::Unary>> unary_functions{
    {"abs", {poynting::abs, false}},
    {"acos", {poynting::acos, false}},
    {"asin", {poynting::asin, false}},
    {"atan", {poynting::atan}},
    {"cos", {poynting::cos}},
    {"cosh", {poynting::cosh}},
    {"erf", {poynting::erf}},
    {"exp", {poynting::exp}},
    {"floor", {poynting::floor, false}},
    {"log", {poynting::log}},
    {"sign", {poynting::sign, false}},
    {"sin", {poynting::sin}},
    {"sinh", {poynting::sinh}},
    {"sqrt", {poynting::sqrt, false}},
    {"tan", {poynting::tan}},
    {"tanh", {poynting::tanh}}};

/// None of them is smooth.
const std::map<std::string_view, Expression::Binary> binary_functions{{"atan2", poynting::atan2},
                                                                      {"hypot", poynting::hypot},
                                                                      {"max", maximum},
                                                                      {"min", minimum},
                                                                      {"mod", poynting::remainder}};

const std::map<std::string_view, double> constants{{"pi", std::numbers::pi},
                                                   {"c0", speed_of_light},
                                                   {"Z0", vacuum_impedance},
                                                   {"eps0", vacuum_permittivity},
                                                   {"mu0", vacuum_permeability}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

template <class Map>
std::vector<std::string_view> names_in(const Map& map) {
  std::vector<std::string_view> names;
  for (const auto& entry : map) names.push_back(entry.first);
  return names;
}

Expression smooth_if(bool is_smooth, Expression expression) {
  expression.is_smooth &= is_smooth || expression.constant().has_value();
  return expression;
}

Expression power(const Expression& base, const Expression& exponent) {
  const double count = exponent.constant().value_or(0.5);
  const bool is_whole = count == std::floor(count);
  if (!is_whole || count < 2 || count > most_factors || base.constant())
    return smooth_if(is_whole || base.constant(), base.combined(poynting::pow, exponent));
  return base.combined(
      [](const TensorOrNumber& x, const TensorOrNumber& factors) {
        Tensor result = square(x.tensor);
        for (int i = 2; i < factors.number.real(); ++i) result *= x;
        return result;
      },
      exponent);
}

/// By recursive descent, with Python's precedence: -x^2 is -(x^2), and 2^3^2 is 2^9.
class Parser {
 public:
  Parser(std::string_view text, const Vocabulary& vocabulary)
      : text_(text), vocabulary_(vocabulary) {}

  Expression whole() {
    if (text_.size() > max_length) {
      throw InputError(fmt::format("is longer than the limit of {} characters", max_length));
    }
    Expression result = sum();
    if (peek() == ',')
      fail("a comma only parts a function's arguments; write decimals with a point");
    if (peek() == ')') fail("this ) closes nothing");
    if (peek() == '=') fail("there is no =; write the left side minus the right");
    if (position_ < text_.size())
      fail("an operator is missing here; write a product with *, and numbers without units");
    return result;
  }

 private:
  Expression sum() {
    for (Expression result = product();;) {
      if (take("+")) {
        result = result + product();
      } else if (take_minus()) {
        result = result - product();
      } else {
        return result;
      }
    }
  }

  Expression product() {
    for (Expression result = factor();;) {
      if (take("*")) {
        result = result * factor();
      } else if (take("/")) {
        result = result.combined(poynting::operator/, factor());
      } else {
        return result;
      }
    }
  }

  Expression factor() {
    if (++depth_ > max_depth) fail(fmt::format("it nests deeper than {} levels", max_depth));
    Expression result = take_minus() ? factor().mapped(poynting::operator-)
                        : take("+")  ? factor()
                                     : raised(operand());
    --depth_;
    return result;
  }

  Expression raised(const Expression& base) {
    return take("^") || take("**") ? power(base, factor()) : base;
  }

  Expression operand() {
    if (peek() == '(') return arguments(1)[0];
    if (is_letter(peek())) return name();
    if (!is_digit(peek()) && peek() != '.') fail("a number, a name or ( must come here");
    double value = 0;
    const auto [end, error] =
        std::from_chars(text_.data() + position_, text_.data() + text_.size(), value);
    if (error != std::errc{}) fail("this is no number that a 64-bit float can hold");
    position_ = end - text_.data();
    return Expression(value);
  }

  std::string_view word() {
    peek();
    const std::size_t start = position_;
    while (position_ < text_.size() &&
           (is_letter(text_[position_]) || is_digit(text_[position_]))) {
      ++position_;
    }
    return text_.substr(start, position_ - start);
  }

  [[nodiscard]] int number_of(std::string_view variable) const {
    const std::vector<std::string>& all = vocabulary_.variables;
    return static_cast<int>(std::ranges::find(all, variable) - all.begin());
  }

  Expression name() {
    const std::string_view found = word();
    if (number_of(found) < std::ssize(vocabulary_.variables))
      return Expression(Symbol{number_of(found)});
    if (vocabulary_.constants.contains(found))
      return Expression(vocabulary_.constants.find(found)->second);
    if (constants.contains(found)) return Expression(constants.at(found));
    if (found == "diff" && vocabulary_.coordinates > 0) return derivative();
    if (unary_functions.contains(found)) {
      const auto [function, is_smooth] = unary_functions.at(found);
      return noted(found, smooth_if(is_smooth, arguments(1)[0].mapped(function)));
    }
    if (binary_functions.contains(found)) {
      const std::vector<Expression> both = arguments(2);
      return noted(found, smooth_if(false, both[0].combined(binary_functions.at(found), both[1])));
    }
    position_ -= found.size();
    std::vector<std::string_view> known(vocabulary_.variables.begin(), vocabulary_.variables.end());
    for (const auto& list : {names_in(vocabulary_.constants), names_in(constants)})
      known.insert(known.end(), list.begin(), list.end());
    fail(fmt::format("this name is unknown; there are {}, and the functions {}{}, {}",
                     fmt::join(known, ", "), vocabulary_.coordinates > 0 ? "diff, " : "",
                     fmt::join(names_in(unary_functions), ", "),
                     fmt::join(names_in(binary_functions), ", ")));
  }

  Expression noted(std::string_view function, Expression call) {
    if (function != "sign" && function != "floor" && function != "mod") return call;
    for (const Symbol& symbol : call.symbols()) jumps_with_.insert(symbol.variable);
    return call;
  }

  Expression derivative() {
    expect("(");
    const int outer_order = std::exchange(order_, 0);
    std::set<int> outer_jumps = std::exchange(jumps_with_, {});
    Expression result = sum();
    if (peek() == '\0') fail("it ends here; in a YAML list, put a formula with commas in quotes");
    expect(",");
    do {
      const std::string_view by = word();
      if (number_of(by) >= vocabulary_.coordinates || ++order_ > max_order) {
        position_ -= by.size();
        const auto first = vocabulary_.variables.begin();
        fail(order_ > max_order
                 ? fmt::format("derivatives go up to order {}", max_order)
                 : fmt::format("one of {} must come here, once for each order{}",
                               fmt::join(first, first + vocabulary_.coordinates, ", "),
                               by == "t" ? "; t needs a domain.duration" : ""));
      }
      // Differentiated point by point, a jump would just be left out of the equation.
      if (jumps_with_.contains(number_of(by)) ||
          jumps_with_.lower_bound(vocabulary_.coordinates) != jumps_with_.end()) {
        position_ -= by.size();
        fail("this differentiates the jump of a sign, floor or mod; round it off with tanh");
      }
      result = result.derivative(number_of(by), vocabulary_);
    } while (take(","));
    expect(")");
    order_ = std::max(order_, outer_order);
    jumps_with_.merge(outer_jumps);
    return result;
  }

  std::vector<Expression> arguments(int count) {
    std::vector<Expression> all;
    for (int i = 0; i < count; ++i) {
      expect(i == 0 ? "(" : ",");
      all.push_back(sum());
    }
    expect(")");
    return all;
  }

  char peek() {
    position_ = std::min(text_.find_first_not_of(" \t\r\n", position_), text_.size());
    return position_ < text_.size() ? text_[position_] : '\0';
  }
  bool take(std::string_view token) {
    peek();
    if (!text_.substr(position_).starts_with(token)) return false;
    position_ += token.size();
    return true;
  }
  bool take_minus() { return take("-") || take("\u2212"); }
  void expect(std::string_view token) {
    if (!take(token)) fail(fmt::format("a {} must come here", token));
  }

  /// Shows the text around the fault, with ? for whatever would shift the caret.
  [[noreturn]] void fail(std::string_view cause) const {
    constexpr std::size_t reach = 40;
    const std::size_t start = position_ - std::min(position_, reach);
    std::string shown(text_.substr(start, 2 * reach));
    for (char& c : shown) {
      if (c < ' ' || c > '~') c = c == '\t' || c == '\n' ? ' ' : '?';
    }
    throw InputError(fmt::format("is not a formula: {}\n  {}\n  {:>{}}", cause, shown, '^',
                                 position_ - start + 1));
  }

  std::string_view text_;
  const Vocabulary& vocabulary_;
  std::size_t position_ = 0;
  int depth_ = 0;
  /// The highest order of derivative so far, within the innermost `diff`.
  int order_ = 0;
  /// Likewise, the variables with which something jumps.
  std::set<int> jumps_with_;
};

}  // namespace

Expression Expression::parse(std::string_view text, const Vocabulary& vocabulary) {
  return Parser(text, vocabulary).whole();
}

bool Expression::is_free_name(std::string_view name) {
  constexpr std::size_t longest = 32;
  return !name.empty() && name.size() <= longest && is_letter(name[0]) &&
         std::ranges::all_of(name, [](char c) { return is_letter(c) || is_digit(c); }) &&
         name != "diff" && name != "pi" && !unary_functions.contains(name) &&
         !binary_functions.contains(name);
}

}  // namespace poynting::physics
