#pragma once

#include <cstdlib>
#include <filesystem>

namespace poynting::testing {

inline std::filesystem::path source_file(const std::string& name) {
  return std::filesystem::path(POYNTING_SOURCE_DIR) / name;
}

/// A file of outside reference data, which is not part of the project and may be absent.
inline std::filesystem::path outside_data(const std::string& name) {
  const char* const folder = std::getenv("POYNTING_REFERENCE_DATA");
  return (folder != nullptr ? folder : source_file("../shared/data")) / name;
}

}  // namespace poynting::testing
