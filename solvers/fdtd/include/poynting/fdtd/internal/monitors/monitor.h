// What a monitor is. Each kind lives in one file, and has a row in the table of monitor_set.cpp.
#pragma once

#include <poynting/fdtd/internal/grid/update_coefficients.h>
#include <poynting/fdtd/internal/setup/setup.h>

namespace poynting::fdtd {

/// The samples that a monitor asked for, in some steps of a shot.
struct Recorded {
  const std::vector<Int>& steps;
  /// A row for each step, with the blocks' samples as its columns: E and Z0 H, in the unit.
  const Tensor& values;
  /// The V/m that a value of 1 stands for. It stays the same throughout a shot.
  double unit;
  const Shot* shot = nullptr;
  /// Of complex fields, `values` are the real parts and these the imaginary ones.
  Tensor imaginary{};
};

/// What a monitor has gathered of a finished shot.
struct GatheredShot {
  Int index;
  const Shot& shot;
  const Tensors& held;
  double unit;
  /// The steps that it took, and the most energy that it had.
  Int steps;
  double peak_energy;
  /// A monitor with frequencies gets all the shots of an oblique wave as the parts of one.
  std::vector<GatheredShot> parts{};

  /// The shot that has the spectra at a frequency.
  [[nodiscard]] const GatheredShot& part_at(double frequency) const;
};
using GatheredShots = std::vector<GatheredShot>;

/// Takes some samples after some steps. What it has gathered of a shot is all in `held`, so that a
/// checkpoint needs nothing else. The set-up must outlive it.
class Monitor {
 public:
  explicit Monitor(const SimulationSetup& setup) : setup_(setup) {}
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  virtual ~Monitor() = default;

  [[nodiscard]] virtual std::vector<Block> blocks() const = 0;
  /// The types of `held`, which starts as zeros.
  [[nodiscard]] virtual std::vector<TensorType> held_types() const = 0;
  [[nodiscard]] virtual bool records(Int step) const = 0;
  virtual void absorb(Tensors& held, const Recorded& recorded) const = 0;
  /// Adds the monitor's datasets and figures. The result has those of the earlier kinds already.
  virtual void add_results(const GatheredShots& shots, const UpdateCoefficients& grid,
                           Result& result) const = 0;

  /// The frequencies of its results. With any, the waveforms must cover them, and the energy decay.
  [[nodiscard]] virtual std::vector<double> frequencies() const { return {}; }
  /// What will spoil its results on this grid.
  [[nodiscard]] virtual Diagnostics diagnose(const UpdateCoefficients& /*grid*/) const {
    return {};
  }
  /// Whether its spectra of a shot are known, although the energy may not have decayed.
  [[nodiscard]] virtual bool has_settled(const Tensors& /*held*/, const Shot& /*shot*/) const {
    return false;
  }
  /// Whether `held` has a row for each step, which `absorb` may write in place on the CPU.
  [[nodiscard]] virtual bool holds_every_step() const { return false; }

 protected:
  const SimulationSetup& setup_;
};

using MonitorList = std::vector<std::unique_ptr<const Monitor>>;

struct MonitorKind {
  /// Adds the monitors of this kind that the set-up asks for.
  void (*add)(const SimulationSetup& setup, MonitorList& monitors);
  /// Throws a KeyError at a faulty option of this kind, and gives its warnings.
  Diagnostics (*check)(const SimulationSetup& setup) = nullptr;
  /// Checks the frequencies that it names itself, and gives the highest, or 0. It is asked before
  /// there is a grid, as the default cell must resolve that.
  double (*highest_frequency)(const Monitors& given) = nullptr;
  /// If it has a name, a config and `Monitors::by_name` can ask for it with no further code.
  std::string_view name{};
};

/// The lattice that the options `min`, `max` and `cells` of the monitor with this key give.
Lattice checked_lattice(const std::optional<Vector>& min, const std::optional<Vector>& max,
                        const std::vector<Int>& cells, const SimulationSetup& setup,
                        const Key& key);

/// The lattice of a monitor in `Monitors::by_name`; nothing if that does not ask for it.
inline std::optional<Lattice> named_lattice(const std::string& name, const SimulationSetup& setup) {
  const auto found = setup.monitors.by_name.find(name);
  if (found == setup.monitors.by_name.end()) return std::nullopt;
  const SampledBox& box = found->second;
  return checked_lattice(box.min, box.max, box.cells, setup, Key("monitors")[name]);
}

/// Throws RunError unless the dataset's values from this driver, such as a shot, are finite.
void require_finite(const std::string& name, const Tensor& values, const std::string& driver);
/// Adds a dataset with each shot's part, which must be finite, along a new first axis.
void add_by_shot(Result& result, const std::string& name, const GatheredShots& shots,
                 const std::function<Tensor(const GatheredShot&)>& part_of);
/// The datasets x, y and, in 3D, z, with `group` before their names.
std::map<std::string, Tensor> axes_of(const Lattice& lattice, int dimensions,
                                      const std::string& group);

inline Tensor row_of(const std::vector<double>& values) { return {values, {std::ssize(values)}}; }
/// The real and imaginary parts, along a new last axis.
Tensor as_pairs(const Tensor& values);
/// Takes [rows, x, y, z, …], and drops z in 2D.
Tensor without_flat_z(const Tensor& values, const Mesh& mesh);

/// What turns a sample in V/m into its field's SI unit.
inline double si_scale_of(Field field) {
  return is_magnetic(field) ? 1 / physics::vacuum_impedance : 1;
}

/// The type to store results of this size in: the precision, unless float32 has no room around
/// them.
inline DType type_for(double size, DType precision) {
  return size > 1e30 || (size > 0 && size < 1e-28) ? DType::float64 : precision;
}

}  // namespace poynting::fdtd
