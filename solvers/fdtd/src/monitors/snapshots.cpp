#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/monitors/patch.h>
#include <poynting/fdtd/internal/monitors/snapshots.h>

namespace poynting::fdtd {
namespace {

constexpr Int max_frames = 10'000;
/// What is kept for the pictures when no snapshots are asked for.
constexpr Int preview_frames = 12, preview_side = 200;

/// The lattice of the preview. In 3D it is a plane through the first port or source.
Lattice preview_lattice(const SimulationSetup& setup) {
  const Problem& problem = setup.problem;
  Lattice lattice{problem.domain};
  if (problem.dimensions() == 3) {
    int normal = 2;
    Vector through = problem.domain.centre();
    if (setup.shots[0].port) {
      const physics::Port& port = problem.ports[0];
      // The plane has a wave port's direction and its longer side.
      const int u = (port.axis + 1) % 3, v = (port.axis + 2) % 3;
      normal = !port.wave ? port.axis : port.box.extent(u) < port.box.extent(v) ? u : v;
      through = port.box.centre();
    } else if (!problem.sources.empty() &&
               problem.sources[0].kind == physics::Source::Kind::current) {
      through = problem.sources[0].position;
    } else if (!problem.sources.empty() && std::abs(problem.sources[0].direction[2]) > 0.5) {
      normal = 1;
    }
    lattice.box.min[normal] = lattice.box.max[normal] = through[normal];
  }
  for (int axis = 0; axis < problem.dimensions(); ++axis) {
    lattice.counts[axis] = std::clamp<Int>(
        std::lround(lattice.box.extent(axis) / setup.mesh.cell[axis]), 1, preview_side);
  }
  return lattice;
}

/// The monitor's dataset is `group` and "values".
class FrameMonitor : public Monitor {
 public:
  FrameMonitor(const SimulationSetup& setup, Views views, std::string group)
      : Monitor(setup), views_(std::move(views)), group_(std::move(group)) {
    const Mesh& mesh = setup.mesh;
    const int order = views_.is_preview ? 2 : interpolation_order(setup.problem);
    const int doubling = views_.is_extrapolated ? 2 : 1;
    for (std::size_t f = 0; f < fields_.size(); ++f) {
      // Linear interpolation is there for the kinks at materials, which a higher order would
      // spread.
      patches_.add({mesh, fields_[f], views_.lattice, order == 2 ? order : order * doubling});
      for (std::size_t frame = 0; frame < views_.at.size(); ++frame) {
        const double place =
            (views_.at[frame] - mesh.time_after(0, is_magnetic(fields_[f]))) / mesh.time_step;
        for (const auto& [step, weight] :
             lagrange_weights(place, 0, mesh.steps - 1, 2 * doubling)) {
          uses_[step].try_emplace(frame, fields_.size()).first->second[f] =
              weight * si_scale_of(fields_[f]);
        }
      }
    }
  }

  [[nodiscard]] std::vector<Block> blocks() const override { return patches_.blocks(); }

  [[nodiscard]] std::vector<TensorType> held_types() const override {
    const Index& counts = views_.lattice.counts;
    return {views_.at.size(),
            {{counts[0], counts[1], counts[2], std::ssize(fields_)}, setup_.precision}};
  }

  [[nodiscard]] bool records(Int step) const override { return uses_.contains(step); }

  void absorb(Tensors& held, const Recorded& recorded) const override {
    // On a GPU each term of the interpolation would wait for the check of its indices.
    const Tensor values = to(recorded.values, Device::cpu());
    for (Int row = 0; row < std::ssize(recorded.steps); ++row) {
      const Tensor fields = patches_.interpolate_all(slice(values, 0, row, row + 1))[0];
      for (const auto& [frame, weights] : uses_.at(recorded.steps[row])) {
        held[frame] =
            held[frame] + fields * Tensor(weights, {std::ssize(weights)}, setup_.precision);
      }
    }
  }

  void add_results(const GatheredShots& shots, const UpdateCoefficients& /*grid*/,
                   Result& result) const override {
    add_by_shot(result, group_ + "values", shots, [&](const GatheredShot& each) {
      return without_flat_z(frames_in(each.held, each.unit), setup_.mesh);
    });
  }

 protected:
  Views views_;

 private:
  std::string group_;
  std::vector<Field> fields_ = setup_.problem.fields();
  Patches patches_{setup_.problem};
  /// The weight of each field, by step and frame.
  std::map<Int, std::map<std::size_t, std::vector<double>>> uses_;
};

class SnapshotMonitor final : public FrameMonitor {
 public:
  SnapshotMonitor(const SimulationSetup& setup, Views views)
      : FrameMonitor(setup, std::move(views), "snapshots/") {}

  void add_results(const GatheredShots& shots, const UpdateCoefficients& grid,
                   Result& result) const override {
    FrameMonitor::add_results(shots, grid, result);
    result.datasets["snapshots/time"] = row_of(views_.at);
    result.datasets.merge(axes_of(views_.lattice, setup_.mesh.dimensions(), "snapshots/"));
  }
};

}  // namespace

const MonitorKind snapshot_monitors{
    .add =
        [](const SimulationSetup& setup, MonitorList& monitors) {
          if (const Views views = snapshot_views(setup); !views.at.empty())
            monitors.push_back(std::make_unique<SnapshotMonitor>(setup, views));
        },
    .check =
        [](const SimulationSetup& setup) {
          snapshot_views(setup);
          return Diagnostics();
        }};

extern const MonitorKind scored_monitors{
    .add = [](const SimulationSetup& setup, MonitorList& monitors) {
      if (!setup.scored.at.empty())
        monitors.push_back(std::make_unique<FrameMonitor>(setup, setup.scored, "scored/"));
    }};

Views snapshot_views(const SimulationSetup& setup) {
  const double duration = setup.mesh.time_after(setup.mesh.steps - 1, false);
  const double crossing = setup.problem.longest_side() / physics::speed_of_light;
  // The frames of an automatic grid are at the same times on each.
  double end = setup.automatic ? std::min(duration, setup.problem.duration) : duration;
  if (setup.is_open_ended && !setup.monitors.snapshots_end)
    end = std::min(end, setup.end_of(setup.shots[0]) + 2 * crossing);
  if (const std::optional<double> last = setup.monitors.snapshots_end)
    end = std::min(end, Key("monitors.snapshots_end").require(*last, physics::spans));
  if (!setup.monitors.snapshots) {
    // There may be hundreds of shots, each with a pulse that fills the domain.
    if (setup.is_oblique()) return {preview_lattice(setup), {}, true};
    const double lively =
        setup.problem.initial.empty() ? setup.end_of(setup.shots[0]) + 2 * crossing : duration;
    return {preview_lattice(setup), even_times(std::min(end, lively), preview_frames), true};
  }
  const Snapshots& given = *setup.monitors.snapshots;
  const Key key("monitors.snapshots");
  if (given.count && !given.times.empty()) key.fail("needs either count or times, and not both");
  const Lattice lattice = checked_lattice(given.min, given.max, given.cells, setup, key);
  require_rising(given.times, {0, duration * (1 + 1e-9)}, key["times"]);
  if (!given.times.empty()) return {lattice, given.times};
  const Int count =
      key["count"].require(given.count.value_or(Snapshots::default_count), 0, max_frames);
  return {lattice, even_times(std::min(end, setup.problem.duration), count)};
}

Tensor frames_in(const Tensors& held, double unit) {
  return cast(stack(held, 0), type_for(unit, held[0].dtype())) * unit;
}

std::vector<double> even_times(double duration, Int count) {
  std::vector<double> times;
  for (Int i = 1; i <= count; ++i)
    times.push_back(duration * static_cast<double>(i) / static_cast<double>(count));
  return times;
}

}  // namespace poynting::fdtd
