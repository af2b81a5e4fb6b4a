// The records of a GDSII stream: two bytes of length, two of type, and big-endian values.
#pragma once

#include <cstdint>

namespace poynting::data::cad {

/// The record's type, and in the low byte that of its values.
enum class GdsRecord : std::uint16_t {
  header = 0x0002,
  begin_library = 0x0102,
  library_name = 0x0206,
  units = 0x0305,
  end_library = 0x0400,
  begin_cell = 0x0502,
  cell_name = 0x0606,
  end_cell = 0x0700,
  boundary = 0x0800,
  path = 0x0900,
  reference = 0x0a00,
  array = 0x0b00,
  text = 0x0c00,
  layer = 0x0d02,
  datatype = 0x0e02,
  width = 0x0f03,
  points = 0x1003,
  end_element = 0x1100,
  referred_name = 0x1206,
  counts = 0x1302,
  node = 0x1500,
  flags = 0x1a01,
  magnification = 0x1b05,
  angle = 0x1c05,
  path_type = 0x2102,
  box = 0x2d00,
  box_type = 0x2e02,
  begin_extension = 0x3003,
  end_extension = 0x3103
};

}  // namespace poynting::data::cad
