#include <fmt/format.h>
#include <poynting/fdtd/internal/monitors/far_field.h>

#include "monitors/near_to_far.h"
#include "monitors/ports.h"

namespace poynting::fdtd {
namespace {

constexpr std::size_t max_far_frequencies = 256;

Key far_field_key() { return Key("monitors.far_field"); }

/// The surface of the near-to-far field transformation: a cell inside each absorbing face.
IndexBox far_field_box(const Mesh& mesh) {
  IndexBox nodes = mesh.domain_nodes();
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    nodes.first[axis] += absorbs(mesh.boundaries[axis][0]) ? 1 : 0;
    nodes.last[axis] -= absorbs(mesh.boundaries[axis][1]) ? 1 : 0;
  }
  return nodes;
}

/// Whether anything but a vacuum is on the faces of a box that are not mirrors.
bool is_crossed(const UpdateCoefficients& grid, const IndexBox& box) {
  const Mesh& mesh = grid.mesh;
  bool is_plain = true;
  for (int face = 0; face < 2 * mesh.dimensions(); ++face) {
    IndexBox nodes = box;
    nodes.first[face / 2] = nodes.last[face / 2] = (face % 2 == 0 ? box.first : box.last)[face / 2];
    for (const Field field : {physics::ex, physics::ey, physics::ez}) {
      if (!absorbs(mesh.boundaries[face / 2][face % 2]) || !mesh.has(field)) continue;
      mesh.samples_in(nodes, field).for_each([&](const Index& at) {
        if (!mesh.is_free({field, at})) return;
        is_plain &= grid.is_live({field, at}) &&
                    std::abs(grid.coefficients[grid.coefficients_of({field, at})[0]] - 1) < 1e-6;
      });
    }
  }
  return !is_plain;
}

class FarFieldMonitor final : public DftMonitor {
 public:
  FarFieldMonitor(const SimulationSetup& setup, const FarField& given)
      : DftMonitor(setup, own_or_shared(given.frequencies, setup, far_field_key())),
        step_(given.step.value_or(default_far_step(setup.problem))),
        faces_(add_faces(patches_, setup.mesh, far_field_box(setup.mesh))) {}

  [[nodiscard]] Diagnostics diagnose(const UpdateCoefficients& grid) const override {
    const Mesh& mesh = setup_.mesh;
    Diagnostics found;
    for (std::size_t i = 0; i < setup_.problem.sources.size(); ++i) {
      const physics::Source& source = setup_.problem.sources[i];
      const auto is_outside = [&](const Vector& point) {
        return mesh.are_apart({point, point}, mesh.box_of(far_field_box(mesh)));
      };
      const Box box = source.region.value_or(Box{source.position, source.position});
      if (source.kind == physics::Source::Kind::plane_wave ||
          !(source.kind == physics::Source::Kind::beam
                ? is_outside(box.centre())
                : is_outside(box.min) || is_outside(box.max)))
        continue;
      const std::string key = Key("problem.sources")[i].text();
      found.push_back(Diagnostic::failed_check(
          "source_outside_far_field", key,
          key + " lies outside the far field's surface, a cell inside the domain, so the pattern "
                "misses it; widen the domain"));
    }
    if (is_crossed(grid, far_field_box(mesh))) {
      found.push_back(Diagnostic::failed_check(
          "far_field_crossed", far_field_key().text(),
          "a material crosses the far field's surface, a cell inside the domain, and the pattern "
          "takes that to be in a vacuum; leave air around the structure"));
    }
    return found;
  }

  void add_results(const GatheredShots& shots, const UpdateCoefficients& /*grid*/,
                   Result& result) const override {
    std::vector<Pattern> patterns;
    for (const GatheredShot& each : shots)
      patterns.push_back(far_field_of(faces_, phasors(each), setup_, frequencies_, step_));
    result.datasets.insert({{"far_field/frequency", row_of(frequencies_)},
                            {"far_field/theta", row_of(patterns[0].theta)},
                            {"far_field/phi", row_of(patterns[0].phi)}});
    for (const int face : ground_faces(setup_.problem))
      result.labels["far_field/grounds"].emplace_back(physics::face_names[face]);
    add_by_shot(result, "far_field/field", shots,
                [&](const GatheredShot& each) { return as_pairs(patterns[each.index].field); });
    add_by_shot(result, "far_field/power", shots,
                [&](const GatheredShot& each) { return patterns[each.index].power; });
    add_ratios(shots, patterns, result);
    const auto peak_dbi = [&](const std::string& name) {
      return 10 * std::log10(max(result[name][{0, 0}]).item());
    };
    result.figures["directivity_dbi"] = peak_dbi("far_field/directivity");
    if (!shots[0].shot.port) return;
    result.figures["gain_dbi"] = peak_dbi("far_field/gain");
    result.figures["realized_gain_dbi"] = peak_dbi("far_field/realized_gain");
    result.figures["efficiency"] = result["far_field/efficiency"][{0, 0}].item();
  }

 private:
  /// A shot that has nothing to divide by gets NaN.
  void add_ratios(const GatheredShots& shots, const std::vector<Pattern>& patterns,
                  Result& result) const {
    std::map<std::string, Tensors> ratios;
    for (const GatheredShot& each : shots) {
      const auto add = [&](const std::string& name, const Tensor& values, const Tensor& divisor) {
        if (!divisor.defined()) return ratios[name].push_back(values * std::nan(""));
        const Shape by_frequency = values.rank() == 1 ? Shape{-1} : Shape{-1, 1, 1};
        require_finite(name, ratios[name].emplace_back(values / reshape(divisor, by_frequency)),
                       each.shot.name);
      };
      const Pattern& pattern = patterns[each.index];
      add("far_field/directivity", pattern.intensity,
          each.peak_energy > 0 ? pattern.power : Tensor());
      if (!setup_.problem.ports.empty()) {
        const auto [available, accepted] = powers_at_port(each, result.traces());
        add("far_field/gain", pattern.intensity, accepted);
        add("far_field/realized_gain", pattern.intensity, available);
        add("far_field/efficiency", pattern.power, accepted);
      }
      if (setup_.problem.has_plane_wave())
        add("far_field/cross_section", pattern.intensity, incident_intensity(each.shot));
    }
    for (const auto& [name, parts] : ratios) result.datasets[name] = stack(parts, 0);
  }

  /// The incident and the accepted power at a shot's port; undefined for another shot.
  [[nodiscard]] std::pair<Tensor, Tensor> powers_at_port(const GatheredShot& each,
                                                         const Tensor& traces) const {
    const std::optional<std::size_t> port = each.shot.port;
    if (!port) return {};
    const PortWaves waves =
        waves_at_ports(phasors_of(traces[{Range{}, each.index}], setup_, each.shot, frequencies_),
                       setup_, each.shot, frequencies_);
    const auto power_of = [&](const Tensor& wave) {
      return square(abs(wave[{Range{}, static_cast<Int>(*port)}])) / 2;
    };
    return {power_of(waves.incident), power_of(waves.incident) - power_of(waves.outgoing)};
  }

  /// The incident intensity in W/m², for a shot that has just a plane wave; undefined for another.
  [[nodiscard]] Tensor incident_intensity(const Shot& shot) const {
    if (shot.sources.size() != 1) return {};
    const physics::Source& source = setup_.problem.sources[shot.sources[0]];
    if (source.kind != physics::Source::Kind::plane_wave || source.amplitude == 0) return {};
    return row_of({std::pow(source.amplitude, 2) / (2 * physics::vacuum_impedance)});
  }

  double step_;
  std::vector<Face> faces_;
};

/// The warnings say what the pattern assumes of each plain pec or pmc face.
Diagnostics check_far_field(const SimulationSetup& setup) {
  if (!setup.monitors.far_field) return {};
  const FarField& given = *setup.monitors.far_field;
  const Key key = far_field_key();
  const Mesh& mesh = setup.mesh;
  if (own_or_shared(given.frequencies, setup, key).size() > max_far_frequencies)
    key["frequencies"].fail(fmt::format("must be given, and be at most {}", max_far_frequencies));
  if (given.step) {
    key["step"].require(*given.step, {mesh.dimensions() == 2 ? 0.01 : 0.5, 30});
    if (std::abs(std::remainder(90, *given.step)) > 1e-9)
      key["step"].fail("must divide 90 degrees");
  }
  for (int axis = 0; axis < mesh.dimensions(); ++axis) {
    if (mesh.cells[axis] < 4) key.fail("needs a domain of at least 4 cells each way");
    if (absorbs(mesh.boundaries[axis][0]) || absorbs(mesh.boundaries[axis][1])) continue;
    key.fail(fmt::format("needs waves to leave along every axis, but neither {} nor {} absorbs",
                         physics::face_names[2 * axis], physics::face_names[2 * axis + 1]));
  }
  Diagnostics found;
  for (const int face : ground_faces(setup.problem)) {
    const bool is_electric = mesh.boundaries[face / 2][face % 2] == BoundaryCondition::pec;
    found.push_back(Diagnostic::warning(
        "endless_ground", Key("problem.boundary")[physics::face_names[face]].text(),
        fmt::format("the far field takes the {0} face {1} for an endless ground, with nothing "
                    "behind it; if it is a plane of symmetry, write {1}: {{symmetry: {2}}}, or the "
                    "gain is 3 dB too high",
                    is_electric ? "pec" : "pmc", physics::face_names[face],
                    is_electric ? "electric" : "magnetic")));
  }
  return found;
}

}  // namespace

extern const MonitorKind far_field_monitors{
    .add =
        [](const SimulationSetup& setup, MonitorList& monitors) {
          if (const std::optional<FarField>& given = setup.monitors.far_field)
            monitors.push_back(std::make_unique<FarFieldMonitor>(setup, *given));
        },
    .check = check_far_field,
    .highest_frequency =
        [](const Monitors& given) {
          return given.far_field ? highest_of_own(given.far_field->frequencies, far_field_key())
                                 : 0;
        }};

}  // namespace poynting::fdtd
