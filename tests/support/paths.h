#pragma once

#include <cstdlib>
#include <filesystem>

namespace poynting::testing {

/// The variable lets the tests run where they were not built.
inline std::filesystem::path folder_for(const char* variable, const std::filesystem::path& built) {
  const char* const folder = std::getenv(variable);
  return folder != nullptr ? folder : built;
}

inline std::filesystem::path source_file(const std::string& name) {
  return folder_for("POYNTING_SOURCE_DIR", POYNTING_SOURCE_DIR) / name;
}

/// A file of outside reference data, which is not part of the project and may be absent.
inline std::filesystem::path outside_data(const std::string& name) {
  return folder_for("POYNTING_REFERENCE_DATA", source_file("../shared/data")) / name;
}

}  // namespace poynting::testing
