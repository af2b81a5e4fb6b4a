// Runs the shots of a study, a batch of steps at a time. It knows no files.
#pragma once

#include "fdtd/engine/halos.h"
#include "fdtd/monitors/snapshots.h"
#include "fdtd/monitors/surface.h"
#include "fdtd/monitors/traces.h"
#include "fdtd/sources/excitation.h"

namespace poynting::solvers::fdtd {

struct Monitors {
  /// `compared` are further snapshots, to be scored.
  Monitors(const Study& study, Device device, const Views& compared = {});

  [[nodiscard]] std::array<const Monitor*, 6> all() const {
    return {&traces, &snapshots, &scored, &spectra, &flux, &far};
  }
  /// What they hold of one shot, and the samples of one step.
  [[nodiscard]] double held_bytes() const;
  [[nodiscard]] double columns() const;

  Traces traces;
  Snapshots snapshots, scored;
  /// The first has a patch for each field.
  Spectra spectra, flux, far;
  std::vector<std::vector<Face>> flux_faces;
  std::vector<Face> far_faces;
};

/// What a shot has left so far.
struct ShotRecord {
  Int steps = 0;
  /// The V/m that a value of 1 stands for.
  double unit = 1;
  /// The energy on the grid, in J or J/m, after these numbers of steps.
  std::vector<Int> checks;
  std::vector<double> energies;
  /// In the order of Monitors::all.
  std::vector<Tensors> held;

  /// The last energy as a share of the largest.
  [[nodiscard]] double energy_left() const;
};

/// The arguments must outlive it. Several ranks make the same calls; each steps a slab of the grid,
/// and the first keeps what the monitors gather.
class Simulation {
 public:
  Simulation(const Study& study, const Scheme& scheme, const Monitors& monitors, Device device,
             const autodiff::Ranks& ranks = {});
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation() = default;

  [[nodiscard]] bool is_done() const {
    return records.size() == study_.shots.size() && !state.defined();
  }
  /// Whether the energy has stopped being finite, or has grown with nothing to drive it.
  [[nodiscard]] bool has_diverged() const;
  /// Where a batch ends depends only on where it starts, so a resumed run repeats the bits.
  void advance();
  void run() {
    while (!is_done()) advance();
  }
  /// Call it after setting `records` and `state` from a checkpoint.
  void resume();
  /// The state as a checkpoint holds it; undefined but on the first rank.
  [[nodiscard]] Tensor whole_state() const {
    return state.defined() ? halos_.joined(state) : state;
  }

  [[nodiscard]] const Scheme& scheme() const { return scheme_; }
  [[nodiscard]] const Tensors& held(std::size_t shot, const Monitor& monitor) const;

  /// Of the shots that have begun.
  std::vector<ShotRecord> records;
  /// This rank's part, of the last of those; undefined once it has ended.
  Tensor state;

 private:
  void excite();
  void begin_shot();
  [[nodiscard]] Batch next_batch(std::vector<std::vector<Int>>& recorded) const;
  [[nodiscard]] Int check_interval() const;
  void check_energy();
  void note_check(std::size_t index);

  const Study& study_;
  const Scheme& scheme_;
  const Monitors& monitors_;
  autodiff::Ranks ranks_;
  std::optional<Scheme> slab_;
  Engine engine_;
  Halos halos_;
  std::vector<Tap> taps_;
  Int check_every_;
  std::optional<Excitation> excitation_;
  std::optional<Drive> drive_;
  /// The largest energy of the last shot, and that while its sources may still drive it.
  double peak_ = 0, driven_peak_ = 0;
};

/// The most that the samples of a batch take, unless one step's take more.
inline constexpr double batch_bytes = 4 << 20;

}  // namespace poynting::solvers::fdtd
