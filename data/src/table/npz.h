// NumPy's .npz: a ZIP archive of .npy files, stored or deflated.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace poynting::data {

/// The bytes of each .npy file, by its name without that ending. Throws InputError, with `file` at
/// the start of the message.
std::map<std::string, std::string> unpack_npz(std::string_view bytes, const std::string& file);

}  // namespace poynting::data
