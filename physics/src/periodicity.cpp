#include <fmt/format.h>
#include <poynting/physics/internal/periodicity.h>

namespace poynting::physics {
namespace {

bool crosses_periodic_faces(const Source& source, const Problem& problem) {
  for (int axis = 0; source.kind == Source::Kind::plane_wave && axis < 3; ++axis) {
    if (is_periodic(problem, axis) && source.direction[axis] != 0) return true;
  }
  return false;
}

void check_oblique_wave(const Source& wave, const Problem& problem, const Key& key) {
  if (problem.sources.size() > 1) {
    key.fail(
        "is oblique between periodic faces, whose phase shift it sets, so it must be the only "
        "source; give the others a run of their own");
  }
  bool enters = false;
  for (int axis = 0; axis < problem.dimensions(); ++axis)
    enters |= !is_periodic(problem, axis) && wave.direction[axis] != 0;
  if (!enters) {
    key["direction"].fail(
        "crosses only periodic faces, so the wave never enters; for the waves of an endless "
        "crystal, give problem.wave_vector and a current");
  }
}

}  // namespace

bool has_oblique_wave(const Problem& problem) {
  return std::ranges::any_of(problem.sources, [&](const Source& source) {
    return crosses_periodic_faces(source, problem);
  });
}

bool has_phase_shift(const Problem& problem) {
  return problem.wave_vector != Vector{} || has_oblique_wave(problem);
}

void check_phase_shift(const Problem& problem) {
  const Key key("problem");
  for (int axis = 0; axis < 3; ++axis) {
    const Key own = key["wave_vector"][axis];
    if (own.require(problem.wave_vector[axis], {-1e30, 1e30}) == 0) continue;
    if (!is_periodic(problem, axis))
      own.fail(fmt::format("must be 0, as the faces across {} are not periodic", axis_names[axis]));
    if (problem.has_plane_wave())
      key["wave_vector"].fail("must be left out, as a plane wave's direction sets it");
  }
  for (std::size_t i = 0; i < problem.sources.size(); ++i) {
    if (crosses_periodic_faces(problem.sources[i], problem))
      check_oblique_wave(problem.sources[i], problem, key["sources"][i]);
  }
  if (!has_phase_shift(problem)) return;
  constexpr std::string_view cause = "cannot go with a phase shift between periodic faces";
  if (!problem.initial.empty())
    key["initial"].fail(fmt::format("{}, which needs complex fields; use a current", cause));
  if (!problem.ports.empty())
    key["ports"].fail(fmt::format("{}, as their voltages are real; use a current", cause));
  if (problem.has_boundary(BoundaryCondition::mur2))
    key["boundary"].fail(fmt::format("has mur2, which {}; use pml or mur1", cause));
}

void refuse_excitations_of_fdtd(const Problem& problem) {
  const Key key("problem");
  if (problem.wave_vector != Vector{})
    key["wave_vector"].fail("is only for FDTD; other solvers' periodic faces have no phase shift");
  for (std::size_t i = 0; i < problem.sources.size(); ++i) {
    const Source& source = problem.sources[i];
    const Key item = key["sources"][i];
    if (source.kind == Source::Kind::beam) item.fail("is a Gaussian beam, which only FDTD takes");
    if (source.kind == Source::Kind::uniform_current)
      item.fail("is a line, a sheet or a volume of current, which only FDTD takes");
    if (crosses_periodic_faces(source, problem)) {
      item["direction"].fail(
          "is oblique between periodic faces, which only FDTD takes; other solvers' periodic "
          "faces have no phase shift");
    }
  }
}

}  // namespace poynting::physics
