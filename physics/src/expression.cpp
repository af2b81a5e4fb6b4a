#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/error.h>
#include <poynting/physics/internal/constants.h>
#include <poynting/physics/internal/expression.h>

#include <charconv>
#include <map>
#include <numbers>

namespace poynting::physics {
namespace {

constexpr std::size_t max_length = 10'000;
constexpr int max_depth = 100;

using Unary = Tensor (*)(const Tensor&);
using Binary = Tensor (*)(const Tensor&, const Tensor&);

#define POYNTING_UNARY(name)                       \
  {                                                \
#name, [](const Tensor& x) { return name(x); } \
  }
const std::map<std::string_view, Unary> unary_functions{
    POYNTING_UNARY(abs),  POYNTING_UNARY(acos), POYNTING_UNARY(asin), POYNTING_UNARY(atan),
    POYNTING_UNARY(cos),  POYNTING_UNARY(cosh), POYNTING_UNARY(erf),  POYNTING_UNARY(exp),
    POYNTING_UNARY(log),  POYNTING_UNARY(sign), POYNTING_UNARY(sin),  POYNTING_UNARY(sinh),
    POYNTING_UNARY(sqrt), POYNTING_UNARY(tan),  POYNTING_UNARY(tanh)};
#undef POYNTING_UNARY

const std::map<std::string_view, Binary> binary_functions{
    {"atan2", [](const Tensor& y, const Tensor& x) { return atan2(y, x); }},
    {"hypot", [](const Tensor& x, const Tensor& y) { return hypot(x, y); }},
    {"max", [](const Tensor& x, const Tensor& y) { return maximum(x, y); }},
    {"min", [](const Tensor& x, const Tensor& y) { return minimum(x, y); }}};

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

/// By recursive descent, with Python's precedence: -x^2 is -(x^2), and 2^3^2 is 2^9.
class Parser {
 public:
  Parser(std::string_view text, const std::vector<std::string_view>& variables)
      : text_(text), variables_(variables) {
    if (text.size() > max_length) {
      throw InputError(fmt::format("is longer than the limit of {} characters", max_length));
    }
    sum();
    if (peek() == ',')
      fail("a comma only parts a function's arguments; write decimals with a point");
    if (peek() == ')') fail("this ) closes nothing");
    if (position_ < text_.size()) fail("an operator is missing here; write a product with *");
  }

  std::vector<Expression::Instruction> program;

 private:
  void sum() {
    product();
    while (true) {
      if (take("+")) {
        product();
        apply([](const Tensor& a, const Tensor& b) { return a + b; });
      } else if (take_minus()) {
        product();
        apply([](const Tensor& a, const Tensor& b) { return a - b; });
      } else {
        return;
      }
    }
  }

  void product() {
    factor();
    while (true) {
      if (take("*")) {
        factor();
        apply([](const Tensor& a, const Tensor& b) { return a * b; });
      } else if (take("/")) {
        factor();
        apply([](const Tensor& a, const Tensor& b) { return a / b; });
      } else {
        return;
      }
    }
  }

  void factor() {
    if (++depth_ > max_depth) fail(fmt::format("it nests deeper than {} levels", max_depth));
    if (take_minus()) {
      factor();
      apply([](const Tensor& x) { return -x; });
    } else if (take("+")) {
      factor();
    } else {
      operand();
      if (take("^") || take("**")) {
        factor();
        apply([](const Tensor& a, const Tensor& b) { return pow(a, b); });
      }
    }
    --depth_;
  }

  void operand() {
    if (take("(")) {
      sum();
      return expect(")");
    }
    if (is_letter(peek())) return name();
    if (!is_digit(peek()) && peek() != '.') fail("a number, a name or ( must come here");
    double value = 0;
    const auto [end, error] =
        std::from_chars(text_.data() + position_, text_.data() + text_.size(), value);
    if (error != std::errc{}) fail("this is no number that a 64-bit float can hold");
    position_ = end - text_.data();
    push(value);
  }

  void name() {
    const std::size_t start = position_;
    while (position_ < text_.size() &&
           (is_letter(text_[position_]) || is_digit(text_[position_]))) {
      ++position_;
    }
    const std::string_view word = text_.substr(start, position_ - start);
    if (const auto found = std::ranges::find(variables_, word); found != variables_.end()) {
      program.emplace_back(
          [index = found - variables_.begin()](Tensors& stack, const Tensors& all) {
            stack.push_back(all.at(index));
          });
    } else if (constants.contains(word)) {
      push(constants.at(word));
    } else if (unary_functions.contains(word)) {
      arguments(1);
      apply(unary_functions.at(word));
    } else if (binary_functions.contains(word)) {
      arguments(2);
      apply(binary_functions.at(word));
    } else {
      position_ = start;
      fail(fmt::format("this name is unknown; there are {}, {}, and the functions {}, {}",
                       fmt::join(variables_, ", "), fmt::join(names_in(constants), ", "),
                       fmt::join(names_in(unary_functions), ", "),
                       fmt::join(names_in(binary_functions), ", ")));
    }
  }

  void arguments(int count) {
    for (int i = 0; i < count; ++i) {
      expect(i == 0 ? "(" : ",");
      sum();
    }
    expect(")");
  }

  void push(double value) {
    program.emplace_back([value](Tensors& stack, const Tensors& /*variables*/) {
      stack.push_back(full({}, value, DType::float64));
    });
  }
  void apply(Unary function) {
    program.emplace_back([function](Tensors& stack, const Tensors& /*variables*/) {
      stack.back() = function(stack.back());
    });
  }
  void apply(Binary function) {
    program.emplace_back([function](Tensors& stack, const Tensors& /*variables*/) {
      const Tensor second = stack.back();
      stack.pop_back();
      stack.back() = function(stack.back(), second);
    });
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
  const std::vector<std::string_view>& variables_;
  std::size_t position_ = 0;
  int depth_ = 0;
};

}  // namespace

Expression::Expression(std::string_view text, const std::vector<std::string_view>& variables)
    : program_(Parser(text, variables).program) {}

Tensor Expression::operator()(const Tensors& variables) const {
  Tensors stack;
  for (const Instruction& instruction : program_) instruction(stack, variables);
  return stack.back();
}

}  // namespace poynting::physics
