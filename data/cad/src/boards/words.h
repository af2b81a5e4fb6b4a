// The commands of Gerber and Excellon files are letters, each followed by a number.
#pragma once

#include <poynting/data/error.h>
#include <poynting/physics/internal/text.h>

#include <cmath>

#include "polygons.h"

namespace poynting::data::cad {

/// Faults are thrown as an InputError without a place.
struct CodeWord {
  char letter;
  std::string_view digits;

  [[nodiscard]] double number() const {
    const std::optional<double> value = number_in(digits);
    if (!value)
      throw InputError(quoted_text(letter + std::string(digits)) + " is no code with a number");
    return *value;
  }
};

inline std::vector<CodeWord> code_words(std::string_view text) {
  std::vector<CodeWord> words;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_not_of("0123456789+-.", 1), text.size());
    words.push_back({text[0], text.substr(1, end - 1)});
    text.remove_prefix(end);
  }
  return words;
}

/// How coordinates without a decimal point are written.
struct FixedPoint {
  int whole_digits = 0, decimals = 0;
  bool omits_trailing_zeros = false;

  [[nodiscard]] double value_of(const CodeWord& word) const {
    const double number = word.number();
    if (word.digits.find('.') != std::string_view::npos) return number;
    const auto digits =
        static_cast<double>(word.digits.size() - word.digits.find_first_not_of("+-"));
    return number / std::pow(10, omits_trailing_zeros ? digits - whole_digits : decimals);
  }
};

}  // namespace poynting::data::cad
