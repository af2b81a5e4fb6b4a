#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/data/internal/files.h>
#include <poynting/data/internal/touchstone.h>

#include <algorithm>

namespace poynting::data {

void write_touchstone(const std::filesystem::path& file, const Network& network,
                      std::string_view comment) {
  const std::size_t ports = network.impedances.size();
  const bool needs_version_2 =
      std::ranges::min(network.impedances) != std::ranges::max(network.impedances);
  std::string text = fmt::format("{}\n", comment);
  for (std::size_t port = 0; port < network.descriptions.size(); ++port)
    text += fmt::format("! Terminal {}: {}\n", port + 1, network.descriptions[port]);
  if (!network.references.empty())
    text += "! The references below are those at mid-band. Each frequency's own follow its data.\n";
  text += fmt::format("{}# Hz S RI R {}\n", needs_version_2 ? "[Version] 2.0\n" : "",
                      network.impedances[0]);
  if (needs_version_2) {
    text += fmt::format(
        "[Number of Ports] {}\n{}[Number of Frequencies] {}\n[Reference] {}\n[Network Data]\n",
        ports, ports == 2 ? "[Two-Port Data Order] 21_12\n" : "", network.frequencies.size(),
        fmt::join(network.impedances, " "));
  }
  for (std::size_t f = 0; f < network.frequencies.size(); ++f) {
    text += fmt::format("{}", network.frequencies[f]);
    for (std::size_t row = 0; row < ports; ++row) {
      for (std::size_t column = 0; column < ports; ++column) {
        // Two ports go on one line, by columns. More go by rows, at most four values to a line.
        if (ports > 2 && column % 4 == 0 && row + column > 0) text += '\n';
        const std::complex<double> s =
            ports == 2 ? network.at(f, column, row) : network.at(f, row, column);
        text += fmt::format(" {} {}", s.real(), s.imag());
      }
    }
    text += '\n';
    if (network.references.empty()) continue;
    // Field solvers commonly write this comment, and network tools read it.
    text += "! Port Impedance";
    for (std::size_t port = 0; port < ports; ++port) {
      const std::complex<double> reference = network.references[f * ports + port];
      text += fmt::format(" {} {}", reference.real(), reference.imag());
    }
    text += '\n';
  }
  write_atomically(file, needs_version_2 ? text + "[End]\n" : text);
}

}  // namespace poynting::data
