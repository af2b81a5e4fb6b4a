#include "modes/wave_ports.h"

#include <fmt/format.h>
#include <poynting/physics/internal/units.h>

#include <numbers>

namespace poynting::fdtd {
namespace {

/// The part of a mode's field that its basis may miss.
constexpr double basis_tolerance = 1e-4;
/// A guide counts as uniform while its permittivity changes by less than this from cell to cell.
constexpr double max_change_along_guide = 0.1;

/// Gram and Schmidt's process on the real and the imaginary parts, the largest remainder first.
ProfileBasis basis_of(const GuidedMode& mode, Transverse Eigenmode::*field) {
  const std::vector<double>& areas = mode.section->edge_areas;
  const auto product = [&](const std::vector<double>& a, const std::vector<double>& b) {
    double sum = 0;
    for (std::size_t i = 0; i < areas.size(); ++i) sum += areas[i] * a[i] * b[i];
    return sum;
  };
  std::vector<std::vector<double>> remainders;
  for (const Eigenmode& anchor : mode.anchors) {
    for (const Complex turn : {Complex(1), Complex(0, -1)}) {
      std::vector<double>& part = remainders.emplace_back();
      for (const Complex value : anchor.*field) part.push_back((turn * value).real());
    }
  }
  const auto squared_size = [&](const std::vector<double>& part) { return product(part, part); };
  const double least = basis_tolerance * basis_tolerance * squared_size(remainders[0]);
  ProfileBasis basis{.parts = std::vector<std::vector<Complex>>(mode.anchors.size())};
  for (std::vector<double> next = remainders[0]; squared_size(next) > least;
       next = std::ranges::max(remainders, {}, squared_size)) {
    const double size = std::sqrt(squared_size(next));
    for (double& value : next) value /= size;
    for (std::size_t r = 0; r < remainders.size(); ++r) {
      const double part = product(remainders[r], next);
      for (std::size_t i = 0; i < areas.size(); ++i) remainders[r][i] -= part * next[i];
      std::vector<Complex>& parts = basis.parts[r / 2];
      r % 2 == 0 ? parts.push_back(part) : parts.back().imag(part);
    }
    basis.profiles.push_back(next);
  }
  return basis;
}

void require_uniform_guide(const CrossSection& section, const Media& media) {
  const Mesh& mesh = section.mesh;
  const int w = section.port.axis;
  const Key key = section.port.key();
  for (const Int cell : {section.cell_at(-2), section.cell_at(0)}) {
    if (cell < 0 || cell >= mesh.all_cells(w))
      key.fail("needs two cells behind it and one before it; move it, or make the face pml");
  }
  for (int axis = 0; axis < 3; ++axis) {
    const Field field = field_along(axis, false);
    if (!mesh.has(field)) continue;
    IndexBox samples = mesh.samples_in(section.window, field);
    samples.first[w] = samples.last[w] = axis == w ? section.cell_at(0) : section.node_at(0);
    samples.for_each([&](const Index& at) {
      const Sample sample{field, at};
      if (!mesh.is_free(sample)) return;
      const EffectiveMedium own = media.at(sample),
                            behind =
                                media.at({field, moved(at, w, -std::lround(section.port.sign))});
      if (own.is_conductor == behind.is_conductor &&
          (own.is_conductor ||
           std::abs(own.capacity / behind.capacity - 1) < max_change_along_guide))
        return;
      const Vector place = mesh.position(sample);
      key.fail(fmt::format(
          "lies where the guide changes, at ({:.4g}, {:.4g}, {:.4g}) m; the guide must go on "
          "unchanged behind the port. Lengthen it, or move the port and set reference_shift",
          place[0], place[1], place[2]));
    });
  }
}

void require_measurable(const GuidedMode& mode, std::size_t number, const Band& band) {
  const physics::Port& port = mode.section->port;
  if (!mode.is_line() && std::pow(mode.at(band.min).index, 2).real() <= 0) {
    port.key().fail(fmt::format(
        "has a mode {} that is cut off below about {}, and carries no power at {}; start "
        "solver.frequencies above that{}",
        number + 1, prefixed(mode.cutoff, "Hz"), prefixed(band.min, "Hz"),
        number > 0 ? ", or ask for fewer modes" : ""));
  }
  if (port.wave.value().impedance && !mode.is_line()) {
    port.key()["impedance"].fail(fmt::format(
        "needs a line with two conductors in 3D, but mode {} has no current that defines an "
        "impedance; leave it out",
        number + 1));
  }
}

/// Of two ports that face the same way in one guide, the one in front is nearly always reversed.
void diagnose_direction(const physics::Port& port, const SimulationSetup& setup,
                        Diagnostics& diagnostics) {
  const int w = port.axis;
  for (const physics::Port& other : setup.problem.ports) {
    Box beside = other.box;
    beside.min[w] = beside.max[w] = port.box.min[w];
    if (!other.wave || other.axis != w || other.sign != port.sign ||
        port.sign * (port.box.min[w] - other.box.min[w]) <= 0 ||
        setup.mesh.are_apart(beside, port.box))
      continue;
    const Key key = port.key()["direction"];
    return diagnostics.push_back(Diagnostic::warning(
        "port_faces_away", key.text(),
        fmt::format("{} points away from {}, which lies behind it; it must point into the device",
                    key.text(), other.key().text())));
  }
}

}  // namespace

std::vector<Complex> ProfileBasis::parts_at(const GuidedMode::State& state) const {
  std::vector<Complex> sum(profiles.size());
  for (std::size_t anchor = 0; anchor < parts.size(); ++anchor) {
    for (std::size_t r = 0; r < sum.size(); ++r) sum[r] += state.weights[anchor] * parts[anchor][r];
  }
  return sum;
}

ModeChannel::ModeChannel(GuidedMode given)
    : mode(std::move(given)),
      electric(basis_of(mode, &Eigenmode::electric)),
      magnetic(basis_of(mode, &Eigenmode::magnetic)) {}

std::vector<Footprint> ModeChannel::projections() const {
  const CrossSection& section = *mode.section;
  std::vector<Footprint> columns;
  for (const std::vector<double>& profile : magnetic.profiles) {
    Footprint& column = columns.emplace_back();
    for (const double weight : section.weights_for(profile))
      column.emplace_back(section.edges[column.size()], weight);
  }
  for (const std::vector<double>& profile : electric.profiles) {
    Footprint& column = columns.emplace_back();
    for (std::size_t i = 0; i < profile.size(); ++i) {
      const auto [sample, sign] = section.magnetic_of(section.edges[i], section.cell_at(0));
      column.emplace_back(sample,
                          sign * section.edge_areas[i] * profile[i] / physics::vacuum_impedance);
    }
  }
  return columns;
}

Complex ModeChannel::half_phase_sine(Complex index, double frequency, Int depth) const {
  const CrossSection& section = *mode.section;
  return index * section.wavenumber_at(frequency) *
         section.mesh.width(section.port.axis, section.cell_at(depth)) / 2.0;
}

double ModeChannel::power_factor() const {
  const physics::Port& port = mode.section->port;
  return 1 / (physics::vacuum_impedance * port.voltage_fraction * port.current_fraction);
}

Complex ModeChannel::reference_at(double frequency) const {
  if (const std::optional<double> given = mode.section->port.wave.value().impedance) return *given;
  return mode.is_line() ? mode.at(frequency).impedance : 1;
}

// E is known on the plane, and H half a cell further on. With θ = β d / 2, a wave into the device
// has the current exp(−jθ) there, and carries cos θ times the power of its amplitude. The
// reference plane is moved with the grid's own β, which also takes out its phase error.
std::array<Tensor, 2> ModeChannel::wave_factors(const std::vector<double>& frequencies) const {
  const CrossSection& section = *mode.section;
  const Mesh& mesh = section.mesh;
  const physics::Port& port = section.port;
  const physics::Port::Wave& wave = port.wave.value();
  const double shift =
      wave.reference_shift +
      port.sign * (port.box.min[port.axis] - mesh.box_of(section.window).min[port.axis]);
  const Complex j(0, 1);
  std::array<std::vector<Complex>, 2> factors;
  for (const double frequency : frequencies) {
    const GuidedMode::State state = mode.at(frequency);
    Complex phase = 0;
    double left = shift;
    for (Int depth = 0; left > 0 && section.cell_at(depth) >= 0 &&
                        section.cell_at(depth) < mesh.all_cells(port.axis);
         ++depth) {
      const double width = mesh.width(port.axis, section.cell_at(depth));
      phase += 2 * std::min(left / width, 1.0) *
               std::asin(half_phase_sine(state.index, frequency, depth));
      left = std::max(left - width, 0.0);
    }
    phase += state.index * section.wavenumber_at(frequency) * left;
    const Complex sine = half_phase_sine(state.index, frequency, 0),
                  cosine = std::sqrt(1.0 - sine * sine);
    const Complex ratio = wave.impedance ? std::sqrt(state.impedance / *wave.impedance) : 1;
    const auto add = [&](Complex voltage, Complex current) {
      const Complex scale = std::sqrt(cosine * power_factor()) / (2.0 * state.norm);
      current = (current + j * sine * voltage) / cosine;
      const Complex in = scale * (voltage + current) * std::exp(-j * phase),
                    out = scale * (voltage - current) * std::exp(j * phase);
      factors[0].push_back((ratio * (in + out) + (in - out) / ratio) / 2.0);
      factors[1].push_back((ratio * (in + out) - (in - out) / ratio) / 2.0);
    };
    for (const Complex part : magnetic.parts_at(state)) add(part / state.index, 0);
    // The traces have the mean of H over two half steps.
    const double mean = std::cos(std::numbers::pi * frequency * mesh.time_step);
    for (const Complex part : electric.parts_at(state))
      add(0, part * physics::vacuum_impedance / mean);
  }
  const Shape shape{std::ssize(frequencies),
                    std::ssize(magnetic.profiles) + std::ssize(electric.profiles)};
  return {Tensor(factors[0], shape), Tensor(factors[1], shape)};
}

WavePorts::WavePorts(const SimulationSetup& setup)
    : band(band_of_wave_ports(setup.frequencies, setup.monitors)),
      ports_(std::ssize(setup.problem.ports)) {
  if (!setup.subcell)
    Key("problem.ports").fail("has a wave port, for which this grid is too large");
  const Media media(setup.subcell->placement);
  for (std::size_t first = 0; first < setup.problem.ports.size(); ++first) {
    const physics::Port& port = setup.problem.ports[first];
    if (!port.wave || port.wave->mode > 0) continue;
    const auto section = std::make_shared<const CrossSection>(*setup.subcell, setup.mesh, port);
    require_uniform_guide(*section, media);
    diagnose_direction(port, setup, diagnostics);
    PortModes found = modes_over(band, section);
    std::ranges::copy(diagnose_modes(found, band), std::back_inserter(diagnostics));
    if (found.next_cutoff > band.max)
      cutoff_distance = std::min(cutoff_distance, found.next_cutoff.value_or(0) - band.max);
    for (std::size_t number = 0; GuidedMode & mode : found.modes) {
      require_measurable(mode, number, band);
      // A pulse has no mean, so a cutoff near 0 needs no margin.
      if (mode.cutoff > band.max / 100)
        cutoff_distance = std::min(cutoff_distance, band.min - mode.cutoff);
      ModeChannel& channel = channels_.emplace(first + number++, std::move(mode)).first->second;
      channel.first_column = columns_;
      columns_ += std::ssize(channel.electric.profiles) + std::ssize(channel.magnetic.profiles) - 1;
    }
  }
}

std::vector<Int> WavePorts::columns_of(std::size_t port) const {
  const ModeChannel& channel = at(port);
  std::vector<Int> columns{static_cast<Int>(port) - ports_};
  while (columns.size() < channel.electric.profiles.size() + channel.magnetic.profiles.size())
    columns.push_back(channel.first_column + std::ssize(columns) - 1 - columns_ - ports_);
  return columns;
}

Band band_of_wave_ports(const std::vector<double>& frequencies, const Monitors& monitors) {
  const Key key("solver.frequencies");
  if (frequencies.empty()) key.fail("is missing; a wave port needs the band of its modes");
  std::vector<double> all = frequencies;
  if (monitors.far_field)
    std::ranges::copy(monitors.far_field->frequencies, std::back_inserter(all));
  const auto [low, high] = std::ranges::minmax(all);
  if (low == 0) key.fail("must start above 0 with a wave port, as no mode travels at 0 Hz");
  return {low, high};
}

}  // namespace poynting::fdtd
