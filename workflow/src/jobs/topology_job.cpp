// Fits or shapes the material of a region by FDTD's gradients, and writes the design.
#include <fmt/format.h>
#include <poynting/autodiff/derivatives.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/internal/hdf5.h>
#include <poynting/data/internal/pictures.h>
#include <poynting/design/internal/topology_search.h>
#include <poynting/fdtd/internal/setup/memory.h>
#include <poynting/physics/internal/symmetry.h>
#include <poynting/solvers/internal/stopwatch.h>
#include <poynting/workflow/internal/jobs/kinds.h>
#include <poynting/workflow/internal/output/simulation_files.h>

#include "output/simulation_pictures.h"
#include "readers/design.h"

namespace poynting::solvers {
namespace {

using namespace fdtd;

class TopologyJob final : public Job {
 public:
  TopologyJob(RunContext& context, const fdtd::Simulator& simulator)
      : Job(context), search_(simulator, read_topology(run.config.root(), simulator)) {}

  /// The history of L-BFGS and the filter's tape hold some 200 copies of the density.
  [[nodiscard]] MemoryNeeds memory(double /*reading_bytes*/) const override {
    const double host = MemoryNeeds::program + 200 * bytes_of(search_.density.start().type());
    const double gradient = search_.simulator.gradient_bytes();
    return {host + (run.uses_gpu() ? 0 : gradient), gradient};
  }

  [[nodiscard]] std::vector<std::string> outputs() const override {
    constexpr std::array names{design_file, design_image, design_picture, loss_picture};
    return {names.begin(), names.end()};
  }

  [[nodiscard]] std::vector<std::string_view> free_keys(
      const Provenance& /*stored*/) const override {
    return {"design.iterations", "design.max_seconds"};
  }

  std::int64_t restore(const StoredCheckpoint& stored) override {
    const NoGrad no_grad;
    state_.density.assign(stored.tensor("density", search_.density.start().type()));
    state_.losses = stored.dataset<Tensor>("loss").values();
    state_.seconds = stored.attribute<double>("seconds");
    state_.loss = stored.attribute<double>("loss");
    state_.stage = stored.attribute<Int>("stage");
    state_.stage_start = stored.attribute<Int>("stage_start");
    state_.evaluations = stored.attribute<Int>("evaluations");
    state_.is_done = stored.attribute<Int>("is_done") != 0 && !run.folder.has_new_config();
    if (state_.stage < 0 || state_.stage >= std::ssize(search_.density.sharpnesses()) ||
        state_.stage_start < 0 || state_.stage_start > state_.iterations())
      stored.fail("stage");
    return state_.iterations();
  }

  [[nodiscard]] std::vector<std::string> curves() const override { return {"loss"}; }

  void begin(const Reporter& reporter) override {
    run.config.root().locating([&] { search_.begin(); });
    reporter.tell(
        "started",
        fmt::format("Designing {} cells on a grid of {} in {}; a gradient needs {}",
                    search_.density.start().size(), describe(setup_), run.folder.path().string(),
                    size_text(search_.simulator.gradient_bytes())));
    if (run.resumes)
      reporter.tell("resumed", fmt::format("Resuming at iteration {}", state_.iterations()));
    run.folder.take_over_if_free();
  }

  void diagnose(const Reporter& reporter) const override { reporter.add(setup_.diagnostics); }

  SolverResult solve(const SolverCallbacks& callbacks) override {
    result_ = search_.run(callbacks, [&](bool is_last) {
      if (is_last || state_.seconds >= next_save_) save();
    });
    run.summary.loss = state_.loss;
    return static_cast<const SolverResult&>(result_);
  }

  void write_results(const Reporter& /*reporter*/) override {
    const PlacedRegion& region = setup_.region.value();
    const std::vector<double>& losses = result_.losses;
    Lattice lattice{search_.simulator.region()};
    std::ranges::copy(result_.values.shape(), lattice.counts.begin());
    const std::string name(property_names[region.property]);
    data::Hdf5Contents contents{design_format.stamped({{"property", name}}),
                                {{"values", result_.values}, {"loss", row_of(losses)}}};
    for (const auto& axis : axes_of(lattice, setup_.mesh.dimensions(), ""))
      contents.datasets.insert(axis);
    for (const physics::SymmetryPlane& plane : symmetry_planes(setup_.problem))
      contents.attributes[fmt::format("mirror_{}", physics::axis_names[plane.axis])] = plane.place;
    data::write_hdf5(run.folder.staged(design_file), contents);
    const Tensor volume =
        reshape(result_.values, {lattice.counts[0], lattice.counts[1], lattice.counts[2], 1});
    data::write_image(run.folder.staged(design_image), image_of(lattice, {{name, volume}}));
    draw_design(run.new_picture(design_picture), setup_, lattice, volume, region.property,
                region.lower, region.upper);
    const std::vector<data::Curve> curves{{"loss", arange(std::ssize(losses)).values(), losses}};
    const std::filesystem::path picture = run.new_picture(loss_picture);
    search_.objective.is_fit
        ? data::write_log_curves(picture, "Squared relative misfit", "iteration", "loss", curves)
        : data::write_curves(picture, "Loss", {"iteration", ""}, {"loss", ""}, curves);
  }

 private:
  /// A checkpoint follows every iteration, unless that would take more than this fraction of the
  /// time.
  static constexpr double max_saving_fraction = 0.05;

  void save() {
    // The first checkpoint also takes the folder over, so its time says nothing of the others'.
    const bool is_first = !run.folder.is_taken_over();
    const Stopwatch watch;
    data::Hdf5Contents contents = design_checkpoint.contents_for(run.provenance);
    contents.attributes.insert({{"stage", state_.stage},
                                {"stage_start", state_.stage_start},
                                {"evaluations", state_.evaluations},
                                {"is_done", Int{state_.is_done}},
                                {"seconds", state_.seconds},
                                {"loss", state_.loss}});
    contents.datasets.insert(
        {{"density", detach(state_.density)}, {"loss", row_of(state_.losses)}});
    run.folder.save_checkpoint(
        [&](const std::filesystem::path& file) { data::write_hdf5(file, contents); });
    if (!is_first) next_save_ = state_.seconds + watch.seconds() / max_saving_fraction;
  }

  TopologySearch search_;
  TopologySearch::State& state_ = search_.state;
  const SimulationSetup& setup_ = search_.simulator.setup();
  design::TopologyResult result_;
  double next_save_ = 0;
};

}  // namespace

std::unique_ptr<Job> topology_job(RunContext& run) {
  const data::Setting root = run.config.root();
  return root.locating([&] {
    return std::make_unique<TopologyJob>(
        run, fdtd::Simulator(read_design(root, run.device, run.fraction_here)));
  });
}

}  // namespace poynting::solvers
