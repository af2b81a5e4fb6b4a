#include "core/origin.h"

#include <fmt/core.h>
#include <poynting/autodiff/arguments.h>

#include <utility>

namespace poynting::autodiff {
namespace {

constinit thread_local Origin current;

}  // namespace

void note_caller(const char* file, int line) {
  // A call through std::function converts its arguments in a header of the standard library.
  if (std::string_view(file).ends_with("bits/invoke.h")) return;
  current.file = file;
  current.line = line;
}

std::string Origin::prefix() const {
  if (file == nullptr) return {};
  return line == 0 ? fmt::format("{}: ", file) : fmt::format("{}:{}: ", file, line);
}

const Origin& current_origin() { return current; }

OriginScope::OriginScope(const Origin& origin) : earlier_(std::exchange(current, origin)) {}
OriginScope::~OriginScope() { current = earlier_; }

}  // namespace poynting::autodiff
