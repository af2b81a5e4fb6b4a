#pragma once

#include <cstdint>

namespace poynting::data {

enum class Dimension : std::uint8_t { none, length, time, frequency };

}  // namespace poynting::data
