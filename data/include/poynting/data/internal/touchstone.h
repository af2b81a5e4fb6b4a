#pragma once

#include <complex>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace poynting::data {

struct Network {
  /// The rising frequencies, in Hz.
  std::vector<double> frequencies;
  /// The reference of each port, in Ω.
  std::vector<double> impedances;
  /// The S-parameters as [frequency, to, from], for the time dependence exp(jωt).
  std::vector<std::complex<double>> s;
  /// If the references change with frequency, they are here as [frequency, port], and `impedances`
  /// has their values in the middle of the band.
  std::vector<std::complex<double>> references{};
  /// What each port is, for the reader of a file; it may be empty.
  std::vector<std::string> descriptions{};

  [[nodiscard]] std::complex<double> at(std::size_t frequency, std::size_t to,
                                        std::size_t from) const {
    return s[(frequency * impedances.size() + to) * impedances.size() + from];
  }
};

/// The N of a name that ends in .sNp, or 0 for .ts; nothing for any other.
std::optional<std::size_t> touchstone_ports(const std::filesystem::path& file);

/// The S-parameters of a file of version 1 or 2, without any noise figures. Throws InputError.
Network read_touchstone(const std::filesystem::path& file);

/// Writes Touchstone 1, or 2.0 if the impedances differ, atomically, with the comment as its first
/// line. Throws RunError.
void write_touchstone(const std::filesystem::path& file, const Network& network,
                      std::string_view comment = "! Written by Poynting");

}  // namespace poynting::data
