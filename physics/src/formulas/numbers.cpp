// Formulas of a problem's parameters, in place of its numbers.
#include <fmt/format.h>
#include <poynting/data/error.h>
#include <poynting/data/internal/text.h>
#include <poynting/physics/internal/expression.h>
#include <poynting/physics/internal/parameters.h>

#include <algorithm>

namespace poynting::physics {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_in_word(char c) {
  return is_digit(c) || c == '_' || static_cast<unsigned char>(c) > 127 || (c >= 'a' && c <= 'z') ||
         (c >= 'A' && c <= 'Z');
}

/// The length of the number that the text starts with.
std::size_t number_length(std::string_view text) {
  const std::size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  if (end == 0 || end + 1 >= text.size() || (text[end] != 'e' && text[end] != 'E')) return end;
  const std::size_t first = end + (text[end + 1] == '-' || text[end + 1] == '+' ? 2 : 1);
  const std::size_t last = std::min(text.find_first_not_of("0123456789", first), text.size());
  return last > first ? last : end;
}

std::string_view first_word(std::string_view text) {
  return {text.begin(), std::find_if_not(text.begin(), text.end(), is_in_word)};
}

std::optional<double> value_of(std::string_view text, const Parameters& parameters,
                               std::set<std::size_t>& used) {
  const auto named = [&](std::string_view word) {
    return std::ranges::find(parameters, word, &Parameter::name);
  };
  Vocabulary vocabulary;
  std::string without_units;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t digits = number_length(rest);
    const std::size_t gap =
        digits == 0 ? 0 : std::min(rest.find_first_not_of(' ', digits), rest.size());
    const std::string_view word = first_word(rest.substr(gap));
    const auto parameter = named(word);
    if (const auto factor = data::si_factor(word);
        digits > 0 && parameter == parameters.end() && factor && word != "deg" && word != "°") {
      without_units += fmt::format("({}*{})", rest.substr(0, digits), *factor);
      rest.remove_prefix(gap + word.size());
      continue;
    }
    const std::size_t length = digits > 0 ? digits : std::max<std::size_t>(word.size(), 1);
    without_units += rest.substr(0, length);
    rest.remove_prefix(length);
    if (digits > 0 || parameter == parameters.end()) continue;
    if (parameter->role != Parameter::Role::swept || !parameter->value) {
      throw InputError(fmt::format(
          "is {}, but here {} must be held at one value, as problem.parameters.{}.value",
          data::quoted_text(text), word, word));
    }
    vocabulary.constants[parameter->name] = parameter->value.value_or(0);
    used.insert(parameter - parameters.begin());
  }
  if (vocabulary.constants.empty()) {
    // It is a number with a faulty unit, unless it starts with a name, which is then misspelt.
    const std::string_view name = first_word(text.substr(text.starts_with('-') ? 1 : 0));
    if (parameters.empty() || name.empty() || is_digit(name[0])) return std::nullopt;
    for (const Parameter& parameter : parameters) vocabulary.constants[parameter.name] = 1;
  }
  return Expression::parse(without_units, vocabulary).constant();
}

}  // namespace

std::shared_ptr<const std::set<std::size_t>> allow_formulas(const data::Setting& problem,
                                                            const Parameters& parameters) {
  const auto used = std::make_shared<std::set<std::size_t>>();
  problem.allow_formulas(
      [parameters, used](std::string_view text) { return value_of(text, parameters, *used); });
  return used;
}

}  // namespace poynting::physics
