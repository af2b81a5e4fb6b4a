// Text as people save and type it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace poynting::data {

/// The file as UTF-8 with "\n" line ends, whether it was saved as UTF-8 (with or without a
/// byte-order mark), UTF-16 or Windows-1252, with LF, CRLF or CR. Throws InputError as
/// `read_bytes`.
std::string read_text(const std::filesystem::path& file, std::int64_t max_bytes);

std::string lower_case(std::string_view text);
/// Without the white space at either end, no-break spaces included.
std::string_view trimmed(std::string_view text);
/// The user's text in quotes, fit for a one-line message: shortened, control characters escaped.
std::string quoted_text(std::string_view text);

}  // namespace poynting::data
