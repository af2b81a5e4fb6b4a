#include "simulation_job.h"

#include <fmt/format.h>

#include "fdtd/setup/checks.h"
#include "fdtd/setup/monitor_settings.h"
#include "fdtd/sources/initial_fields.h"
#include "given_config.h"

namespace poynting::solvers {
namespace {

using namespace fdtd;

/// The other kinds of reference are for a PINN.
std::optional<ReferenceFile> read_expected(const data::Setting& section, const Study& study) {
  section.allow_keys({"reference", "exact", "parameters"});
  const data::Setting reference = section["reference"];
  if (!section.is_map() || section["exact"].given() || reference.is("fdtd") ||
      reference.is("free_space"))
    return std::nullopt;
  return read_reference_file(reference, study.mesh.dimensions(),
                             std::ssize(study.problem.fields()));
}

Views views_of(const std::optional<ReferenceFile>& expected, const Problem& problem) {
  if (!expected) return {};
  Views views{{problem.domain}, even_times(problem.duration, expected->fields.size(0))};
  for (int axis = 0; axis < problem.dimensions(); ++axis)
    views.lattice.counts[axis] = expected->fields.size(axis + 1);
  return views;
}

}  // namespace

data::Config config_of(const SimulateOptions& options) {
  return given_config(options, options.resume ? options.output : "", options.config_folder);
}

SimulationJob::SimulationJob(data::Config loaded, bool uses_gpu, Device held_on, double share)
    : is_on_gpu(uses_gpu),
      config(std::move(loaded)),
      design(read_design(config.root(), held_on, share)),
      expected(read_expected(config.root()["evaluation"], study)),
      monitors(study, held_on, views_of(expected, study.problem)) {
  const data::Setting root = config.root();
  if (share > 0) {
    const auto [host, gpu] = memory_for(share * estimated_bytes(study));
    require_memory(host, gpu, held_on, study.mesh, root["solver"]["cell"]);
  }
  if (const double bytes = monitors.held_bytes() * static_cast<double>(study.shots.size());
      bytes > largest_file) {
    root["monitors"].fail(fmt::format(
        "would record {}, and fields.h5 may hold {}; use fewer cells, times or frequencies",
        size_text(bytes), size_text(largest_file)));
  }
}

SimulationJob::Memory SimulationJob::memory_for(double grid_bytes) const {
  const double step_bytes = monitors.columns() * element_bytes(study.precision);
  const double working = grid_bytes + std::min(batch_bytes, 256 * step_bytes) + 3 * step_bytes;
  // Gathering and writing them takes three more copies.
  const double results = 4 * monitors.held_bytes() * static_cast<double>(study.shots.size());
  // The pictures and a far field are made after the grid has gone.
  constexpr double program = 30 << 20, drawing = 70 << 20;
  return is_on_gpu ? Memory{program + drawing + results, working + results / 4}
                   : Memory{program + std::max(working, drawing) + results, 0};
}

std::vector<std::string> SimulationJob::warnings() const {
  std::vector<std::string> all = study.warnings;
  if (estimated_bytes(study) + monitors.held_bytes() > largest_file) {
    all.push_back(
        fmt::format("the grid is too large for a checkpoint, which may take {}, so a run that is "
                    "stopped must start again",
                    size_text(largest_file)));
  }
  return all;
}

void SimulationJob::require_planes_for(int ranks) const {
  if (const Int planes = study.mesh.node_count(0); planes < ranks) {
    throw InputError(fmt::format(
        "the grid has {} planes across x, and each of the {} ranks needs one; use fewer ranks",
        planes, ranks));
  }
}

Scheme SimulationJob::checked_scheme() const {
  const data::Setting problem = config.root()["problem"];
  Scheme scheme = scheme_of(design);
  check_on_grid(study, scheme, problem);
  try {
    largest_initial_field(study.problem, scheme);
  } catch (const InputError& error) {
    problem["initial"].fail(error.what());
  }
  return scheme;
}

}  // namespace poynting::solvers
