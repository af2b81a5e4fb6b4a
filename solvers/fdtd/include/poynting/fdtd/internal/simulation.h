// Steps the shots of a set-up, a batch of steps at a time. It knows no files.
#pragma once

#include <poynting/fdtd/internal/engine/halos.h>
#include <poynting/fdtd/internal/monitors/monitor_set.h>
#include <poynting/fdtd/internal/setup/checks.h>
#include <poynting/fdtd/internal/sources/excitation.h>

namespace poynting::fdtd {

/// What a shot has left so far.
struct ShotRecord {
  Int steps = 0;
  /// The V/m that a value of 1 stands for.
  double unit = 1;
  /// The energy of the fields, circuits and poles, in J or J/m, after these numbers of steps.
  std::vector<Int> checks;
  std::vector<double> energies;
  /// What each monitor holds, in the order of MonitorSet::all.
  std::vector<Tensors> held;
  /// The largest of the energies, and of those up to the first check after the sources have ended.
  /// Simulation::resume works them out again.
  double peak = 0, driven_peak = 0;

  /// The last energy as a fraction of the largest.
  [[nodiscard]] double energy_left() const;
};

/// The step by which a shot's sources have stopped feeding the grid; infinite if they never do.
double quiet_step_of(const SimulationSetup& setup, const Shot& shot);

/// Roughly, the error of a shot's spectra from the energy that it has left.
double truncation_error_of(const SimulationSetup& setup, const Shot& shot,
                           const ShotRecord& record);

/// The arguments must outlive it. Several ranks make the same calls; each steps a slab of the grid,
/// and the first keeps what the monitors gather.
class Simulation {
 public:
  Simulation(const SimulationSetup& setup, const CheckedGrid& grid, const MonitorSet& monitors,
             const autodiff::Ranks& ranks = {});
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation() = default;

  [[nodiscard]] bool is_done() const {
    return records.size() == setup_.shots.size() && !state.defined();
  }
  /// Whether the energy has stopped being finite, or has grown with nothing to drive it.
  [[nodiscard]] bool has_diverged() const;
  /// Where a batch ends depends only on where it starts, so a resumed run repeats the bits.
  /// It calls `on_final_state` at the last point of each shot from which a longer run could go on.
  void advance(const std::function<void()>& on_final_state = {});
  /// Call it after setting `records` and `state` from a checkpoint.
  void resume();
  /// Call it after `resume` for a checkpoint of format 1, whose energies are of the fields alone.
  void migrate_energies();

  [[nodiscard]] Int steps_done() const;
  /// Whether any result is a Fourier transform, which needs the fields to decay or be steady.
  [[nodiscard]] bool has_spectra() const {
    return setup_.must_decay || !monitors_.frequencies().empty();
  }

  [[nodiscard]] const SimulationSetup& setup() const { return setup_; }
  [[nodiscard]] const MonitorSet& monitors() const { return monitors_; }
  [[nodiscard]] const autodiff::Ranks& ranks() const { return ranks_; }
  /// The engine steps this rank's slab of the whole grid.
  [[nodiscard]] const Engine& engine() const { return engine_; }
  [[nodiscard]] const UpdateCoefficients& grid() const { return grid_; }

  /// One record for each shot that has begun.
  std::vector<ShotRecord> records;
  /// This rank's part of the current shot's state; undefined once that shot has ended.
  Tensor state;

 private:
  void excite();
  void begin_shot();
  [[nodiscard]] Batch next_batch(Int interval, std::vector<std::vector<Int>>& recorded) const;
  [[nodiscard]] Int check_interval() const;
  [[nodiscard]] double energy() const;
  [[nodiscard]] bool has_settled() const;
  void check_energy();
  void note_check(std::size_t shot, std::size_t index);
  void find_peaks();

  const SimulationSetup& setup_;
  const CheckedGrid& grid_;
  const MonitorSet& monitors_;
  autodiff::Ranks ranks_;
  std::optional<UpdateCoefficients> slab_;
  Engine engine_;
  Halos halos_;
  std::vector<Tap> taps_;
  Int check_every_;
  std::optional<Excitation> excitation_;
  std::optional<Drive> drive_;
  /// One for each monitor, if the fields are complex.
  std::vector<Unwrapping> unwrappings_;
  /// The quiet step of each shot.
  std::vector<double> quiet_steps_;
};

/// A snapshot at the very end is extrapolated from so many steps, which a longer run weights
/// otherwise.
inline constexpr Int closing_steps = 2;

}  // namespace poynting::fdtd
