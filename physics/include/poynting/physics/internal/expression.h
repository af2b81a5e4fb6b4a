// Formulas as people type them, such as "cos(pi*x) * exp(-y^2)" or "diff(u, t) - diff(u, x, x)".
#pragma once

#include <poynting/autodiff/arguments.h>
#include <poynting/data/internal/config.h>
#include <poynting/physics/internal/jets.h>

namespace poynting::physics {

inline constexpr int max_order = 4;

/// A variable, or one of its derivatives.
struct Symbol {
  int variable = 0;
  Orders orders{};
  auto operator<=>(const Symbol&) const = default;
};
using Values = std::map<Symbol, Tensor>;

/// The names that a formula may use, beside the built-in ones, which they hide.
struct Vocabulary {
  std::vector<std::string> variables;
  /// The first so many variables are those that `diff` can be taken by, and the next so many depend
  /// on them.
  int coordinates = 0, dependents = 0;
  using Constants = std::map<std::string, double, std::less<>>;
  Constants constants;
};

class Expression {
 public:
  using Function = std::function<Tensor(const Values&)>;
  using Unary = Tensor (*)(const TensorArg&);
  using Binary = Tensor (*)(const TensorOrNumber&, const TensorOrNumber&);

  /// Throws an InputError that reads on from the name of the value, with a caret under the fault.
  static Expression parse(std::string_view text, const Vocabulary& vocabulary);
  static Expression read(const data::Setting& setting, const Vocabulary& vocabulary);
  /// Whether formulas can use this as a name of the user's own.
  static bool is_free_name(std::string_view name);

  explicit Expression(double value) : constant_(value) {}
  explicit Expression(const Symbol& symbol);
  Expression(std::set<Symbol> symbols, Function function);

  [[nodiscard]] Expression mapped(Unary function) const;
  [[nodiscard]] Expression combined(Binary function, const Expression& second) const;
  /// The total derivative by a coordinate.
  [[nodiscard]] Expression derivative(int coordinate, const Vocabulary& vocabulary) const;
  /// With numbers in place of the variables from `first` on.
  [[nodiscard]] Expression bound(int first, const std::vector<double>& numbers) const;

  /// Those that it needs values for.
  [[nodiscard]] const std::set<Symbol>& symbols() const { return symbols_; }
  [[nodiscard]] std::optional<double> constant() const { return constant_; }

  /// Of the shape and dtype of the first value.
  Tensor operator()(const Values& values) const;
  /// Given a float64 tensor for each variable. The result has the shape that those in use
  /// broadcast to.
  Tensor operator()(const Tensors& variables) const;

  /// False if it has a function that can make a kink, a jump or a root.
  bool is_smooth = true;

 private:
  [[nodiscard]] TensorOrNumber value(const Values& values) const;

  std::optional<double> constant_;
  std::set<Symbol> symbols_;
  std::shared_ptr<const Function> function_;
};

Expression operator+(const Expression& a, const Expression& b);
Expression operator-(const Expression& a, const Expression& b);
Expression operator*(const Expression& a, const Expression& b);

}  // namespace poynting::physics
