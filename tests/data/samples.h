// Files to read: the fixtures, and damaged copies of anything.
#pragma once

#include <filesystem>
#include <random>
#include <string>
#include <string_view>

namespace poynting::testing {

/// A file that fixtures/make_fixtures.py wrote with NumPy or h5py.
inline std::filesystem::path fixture(const std::string& name) {
  return std::filesystem::path(POYNTING_SOURCE_DIR) / "tests/data/fixtures" / name;
}

/// The bytes after a few random edits, which favour the characters of `alphabet`.
inline std::string mutated(std::string bytes, std::string_view alphabet, std::mt19937& random) {
  for (auto edits = 1 + random() % 4; edits > 0 && !bytes.empty(); --edits) {
    const std::size_t place = random() % bytes.size();
    const char c =
        random() % 4 == 0 ? static_cast<char>(random()) : alphabet[random() % alphabet.size()];
    const auto kind = random() % 16;
    if (kind < 8) {
      bytes[place] = c;
    } else if (kind < 12) {
      bytes.insert(place, 1, c);
    } else {
      bytes.erase(place, kind < 15 ? 1 : std::string::npos);
    }
  }
  return bytes;
}

}  // namespace poynting::testing
