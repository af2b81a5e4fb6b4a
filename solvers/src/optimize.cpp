// Puts a design run together: claims the folder, searches, and writes the design.
#include <fmt/format.h>
#include <poynting/autodiff/derivatives.h>
#include <poynting/autodiff/ops.h>
#include <poynting/autodiff/optim.h>
#include <poynting/data/internal/hdf5.h>
#include <poynting/data/internal/pictures.h>
#include <poynting/solvers/simulate.h>

#include "design/density.h"
#include "design/dimensions.h"
#include "design/objective.h"
#include "fdtd/output/doubts.h"
#include "fdtd/output/pictures.h"
#include "fdtd/output/results.h"
#include "fdtd/setup/checks.h"
#include "given_config.h"
#include "runs/run_log.h"
#include "runs/team.h"

namespace poynting {
namespace {

using namespace solvers;
using namespace solvers::fdtd;
using data::Dimension;

class DesignRun {
 public:
  DesignRun(data::Config config, const OptimizeOptions& options)
      : options_(options),
        config_(std::move(config)),
        design_(read_design(config_.root(), options.device)),
        operation_(operation_for(design_, config_.root(), options.device)),
        objective_(read_objective(config_.root(), design_.study,
                                  operation_->adjoint(design_.property == permeability).scheme())),
        density_(config_.root()["design"], design_),
        variable_(density_.start()),
        report_(options.on_message, options.device) {
    const data::Setting section = config_.root()["design"];
    smoothing_ = section["smoothing"].number(Dimension::none, {0, 1e12}, objective_.is_fit ? 1 : 0);
    iterations_ = section["iterations"].integer(0, 1'000'000, 200);
    if (section["max_seconds"].given())
      max_seconds_ = section["max_seconds"].number(Dimension::time, data::positive);
  }

  Summary execute() {
    sharpness_ = density_.sharpnesses()[0];
    first_traces_ = present_traces();
    losses_.push_back(objective_.loss(first_traces_, first_traces_).item());
    if (!std::isfinite(losses_[0]))
      throw RunError(
          "the fields of the first design are not finite; try maxwell_simulate on this config");
    const RunFolder folder = claim_folder(options_.config, options_.output, options_.device);
    folder.admit(start_of(false, options_.overwrite), false);
    report_.tell(
        fmt::format("Designing {} cells on a grid of {} in {}; a gradient needs {}",
                    density_.start().size(), describe(design_.study.mesh), folder.path().string(),
                    size_text(operation_->adjoint(design_.property == permeability).bytes())));
    for (const std::string& warning : design_.study.warnings) report_.warn(warning);
    folder.take_over(config_.resolved(), false);
    log_.emplace(folder, std::vector<std::string>{"loss"}, 0);
    search();
    const NoGrad no_grad;
    design_.start = clamp(density_.material(density_.shaped(variable_, sharpness_)), design_.lower,
                          design_.upper.value_or(std::numeric_limits<double>::max()));
    write_design(folder, design_.start);
    if (!objective_.is_fit) check_decay();
    log_->finish(report_.summary);
    return report_.finish(folder);
  }

 private:
  [[nodiscard]] Tensor traces_of(const Tensor& shaped) const {
    Simulator::Inputs inputs;
    *std::array{&inputs.permittivity, &inputs.conductivity,
                &inputs.permeability}[design_.property] = density_.material(shaped);
    return operation_->traces(inputs);
  }

  [[nodiscard]] Tensor present_traces() const {
    const NoGrad no_grad;
    return traces_of(density_.shaped(variable_, sharpness_));
  }

  /// A fit's smoothing is a factor, as in van den Berg and Abubakar (2001): it fades with the
  /// misfit, and so needs no weight to be tuned to the noise.
  [[nodiscard]] Tensor loss() const {
    const Tensor shaped = density_.shaped(variable_, sharpness_);
    Tensor own = objective_.loss(traces_of(shaped), first_traces_);
    if (smoothing_ == 0) return own;
    const Tensor roughness = smoothing_ * total_variation(shaped);
    return objective_.is_fit ? own * (1 + roughness) : own + roughness;
  }

  void search() {
    Summary& summary = report_.summary;
    const Stopwatch watch;
    const auto on_iteration = [&](Int /*of_stage*/, double loss) {
      losses_.push_back(loss);
      const double seconds = watch.seconds(), done = static_cast<double>(++summary.steps);
      const double left = std::min(seconds * (static_cast<double>(iterations_) - done) / done,
                                   max_seconds_ - seconds);
      log_->add(summary.steps, {&loss, 1});
      if (options_.on_progress)
        options_.on_progress({summary.steps, loss, seconds, std::max(left, 0.0)});
      if (options_.should_stop && options_.should_stop()) summary.status = RunStatus::interrupted;
      return summary.status == RunStatus::finished && seconds < stage_end_;
    };
    const Int stages = std::ssize(density_.sharpnesses());
    Int evaluations = 0;
    for (Int stage = 0; stage < stages && summary.status == RunStatus::finished; ++stage) {
      sharpness_ = density_.sharpnesses()[stage];
      stage_end_ = max_seconds_ * static_cast<double>(stage + 1) / static_cast<double>(stages);
      const optim::LbfgsSummary result =
          optim::minimize({{"density", variable_}}, [&] { return loss(); },
                          {.max_iterations = (iterations_ - summary.steps) / (stages - stage),
                           .gradient_tolerance = 0,
                           .on_iteration = on_iteration,
                           .lower = 0,
                           .upper = design_.upper ? std::optional(1.0) : std::nullopt});
      summary.loss = result.loss;
      evaluations += result.evaluations;
    }
    summary.seconds = watch.seconds();
    summary.step_ms = 1e3 * summary.seconds / static_cast<double>(std::max<Int>(summary.steps, 1));
    summary.figures = objective_.figures(present_traces());
    for (const auto& [name, value] : objective_.figures(first_traces_))
      summary.figures["first_" + name] = value;
    summary.figures["loss"] = summary.loss;
    summary.figures["gradient_ms"] = 1e3 * summary.seconds / static_cast<double>(evaluations);
    if (summary.steps == 0 && iterations_ > 0)
      report_.warn(
          "no step from the start lowers the loss: the start may be the best within the bounds, "
          "the field may not reach the region, or the projection may be too sharp");
  }

  /// A search will gladly meet a goal by holding the wave back until the run is over.
  void check_decay() {
    Study study = design_.study;
    study.monitors = {};
    study.stop_below.reset();
    const Scheme scheme = scheme_of(design_);
    const Monitors monitors(study, options_.device);
    Simulation simulation(study, scheme, monitors, options_.device);
    simulation.run();
    for (const std::string& doubt : doubts_of_decay(study, simulation, true))
      report_.warn("in the finished design, " + doubt);
  }

  void write_design(const RunFolder& folder, const Tensor& values) {
    const Mesh& mesh = design_.study.mesh;
    Lattice lattice{mesh.box_of(*design_.nodes)};
    std::ranges::copy(values.shape(), lattice.counts.begin());
    const std::string name(property_names[design_.property]);
    data::Hdf5Contents contents{
        {{"format", std::string(design_format)},
         {"format_version", design_format_version},
         {"property", name}},
        {{"values", values}, {"loss", Tensor(losses_, {std::ssize(losses_)})}}};
    add_axes(contents, "", lattice, mesh.dimensions());
    data::write_hdf5(folder / design_file, contents);
    const Tensor volume =
        reshape(values, {lattice.counts[0], lattice.counts[1], lattice.counts[2], 1});
    data::write_image(folder / design_image, image_of(lattice, {{name, volume}}));
    draw_design(report_.new_picture(folder / design_picture), design_.study, lattice, volume,
                design_.property, design_.lower, design_.upper);
    const std::vector<data::Curve> curves{{"loss", arange(std::ssize(losses_)).values(), losses_}};
    const std::filesystem::path picture = report_.new_picture(folder / loss_picture);
    objective_.is_fit
        ? data::write_log_curves(picture, "Squared relative misfit", "iteration", "loss", curves)
        : data::write_curves(picture, "Loss", {"iteration", ""}, {"loss", ""}, curves);
  }

  const OptimizeOptions& options_;
  data::Config config_;
  Design design_;
  std::shared_ptr<const Operation> operation_;
  DesignObjective objective_;
  Density density_;
  Variable variable_;
  Report report_;
  std::optional<RunLog> log_;
  double smoothing_ = 0, sharpness_ = 0;
  Int iterations_ = 0;
  double max_seconds_ = std::numeric_limits<double>::infinity(), stage_end_ = 0;
  Tensor first_traces_;
  std::vector<double> losses_;
};

}  // namespace

Summary optimize(const OptimizeOptions& options) {
  const data::Config config = given_config(options);
  const ThreadLimit threads;
  return on_device([&] {
    return chooses_dimensions(config.root()) ? choose_dimensions(config, options)
                                             : DesignRun(config, options).execute();
  });
}

}  // namespace poynting
