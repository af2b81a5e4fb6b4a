#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/monitors/snapshots.h>
#include <poynting/fdtd/internal/setup/memory.h>
#include <poynting/fdtd/internal/simulation.h>

#include <bit>

#include "monitors/ringing.h"
#include "sources/initial_fields.h"

namespace poynting::fdtd {

double ShotRecord::energy_left() const { return peak > 0 ? std::abs(energies.back()) / peak : 1; }

double quiet_step_of(const SimulationSetup& setup, const Shot& shot) {
  const Problem& problem = setup.problem;
  double time = setup.end_of(shot);
  const auto is_wave = [&](std::size_t source) {
    return problem.sources[source].kind == physics::Source::Kind::plane_wave;
  };
  if (std::ranges::any_of(shot.sources, is_wave)) {
    // A plane wave is fed in along its whole box, in the medium around that.
    double squared_index = 1, path = 0;
    for (const physics::Material& material : problem.materials) {
      const physics::Medium medium = material.medium.highest();
      squared_index = std::max(squared_index, medium.permittivity * medium.permeability);
    }
    for (int axis = 0; axis < problem.dimensions(); ++axis)
      path = std::hypot(path, problem.domain.extent(axis));
    time += std::sqrt(squared_index) * path / physics::speed_of_light;
  }
  return time / setup.mesh.time_step;
}

Simulation::Simulation(const SimulationSetup& setup, const CheckedGrid& grid,
                       const MonitorSet& monitors, const autodiff::Ranks& ranks)
    : setup_(setup),
      grid_(grid),
      monitors_(monitors),
      ranks_(ranks),
      slab_(ranks.is_alone()
                ? std::nullopt
                : std::optional<UpdateCoefficients>(
                      std::in_place, grid, slab_of(grid.mesh, ranks.rank(), ranks.count()))),
      engine_(slab_ ? *slab_ : static_cast<const UpdateCoefficients&>(grid), setup.precision,
              setup.device),
      halos_(grid, engine_, ranks) {
  for (const auto& monitor : monitors.all)
    taps_.emplace_back(grid.mesh, engine_.grid().storage, monitor->blocks(), setup.device);
  for (const Shot& shot : setup.shots) quiet_steps_.push_back(quiet_step_of(setup, shot));
  // A check costs about two steps.
  check_every_ =
      setup.stop_below || setup.is_open_ended || !setup.frequencies.empty() || has_spectra() ? 64
                                                                                             : 256;
}

Int Simulation::steps_done() const {
  Int steps = 0;
  for (const ShotRecord& record : records) steps += record.steps;
  return steps;
}

void Simulation::excite() {
  const Shot& shot = setup_.shots[records.size() - 1];
  excitation_.emplace(setup_, grid_, shot);
  drive_.emplace(engine_.grid(), std::move(excitation_->feeds), engine_.device(), shot.wave_vector);
  unwrappings_.clear();
  for (std::size_t m = 0; grid_.mesh.is_complex && m < taps_.size(); ++m)
    unwrappings_.emplace_back(monitors_.all[m]->blocks(), grid_.mesh, shot.wave_vector,
                              setup_.precision);
  excitation_->signals.skip(grid_.mesh, records.back().steps);
}

void Simulation::resume() {
  find_peaks();
  if (!state.defined()) return;
  halos_.exchange(state);
  for (std::size_t m = 0; m < monitors_.all.size(); ++m) {
    if (!monitors_.all[m]->holds_every_step()) continue;
    for (Tensor& rows : records.back().held[m]) rows = autodiff::own_copy(rows, Device::cpu());
  }
  excite();
}

// Without sources the true total only falls, so it was at least as large as any later energy.
void Simulation::migrate_energies() {
  if (grid_.branches.empty() && grid_.poles[0].runs.size() == 1) return;
  for (std::size_t shot = 0; shot < records.size(); ++shot) {
    ShotRecord& record = records[shot];
    double later = shot + 1 == records.size() && state.defined() ? energy() : 0;
    for (std::size_t i = record.checks.size(); i-- > 0;) {
      if (static_cast<double>(record.checks[i]) <= quiet_steps_[shot]) break;
      later = record.energies[i] = std::max(record.energies[i], later);
    }
  }
  find_peaks();
}

void Simulation::begin_shot() {
  ShotRecord& record = records.emplace_back();
  excite();
  for (const auto& monitor : monitors_.all) {
    Tensors& held = record.held.emplace_back();
    if (!ranks_.is_first()) continue;
    for (const TensorType& type : monitor->held_types()) held.push_back(autodiff::own_zeros(type));
  }
  const Problem& problem = setup_.problem;
  const double initial = setup_.shots[records.size() - 1].port ? 0 : grid_.largest_initial;
  const double unit =
      std::max(excitation_->unit(amplitudes_of(problem)), power_of_two_near(initial));
  record.unit = unit > 0 ? unit : 1;
  state = initial > 0 ? initial_state(problem, engine_.grid(), engine_, record.unit)
                      : engine_.new_state();
  if (initial > 0) halos_.exchange(state);
  check_energy();
}

/// The interval is shorter while a brief pulse lasts, so as not to miss the peak.
Int Simulation::check_interval() const {
  const double pulse = setup_.end_of(setup_.shots[records.size() - 1]) / grid_.mesh.time_step;
  if (static_cast<double>(records.back().steps) >= pulse) return check_every_;
  return static_cast<Int>(
      std::bit_floor(static_cast<std::uint64_t>(std::clamp<double>(pulse / 3, 8, check_every_))));
}

Batch Simulation::next_batch(Int interval, std::vector<std::vector<Int>>& recorded) const {
  // A stop should not have to wait for more than a few seconds.
  const auto longest = static_cast<Int>(std::bit_floor(
      static_cast<std::uint64_t>(std::clamp(4e9 / grid_.mesh.cell_count(), 16.0, 256.0))));
  const Int period = std::min(longest, interval);
  const MonitorList& monitors = monitors_.all;
  Batch batch{.first_step = records.back().steps, .drive = &*drive_};
  for (const Tap& tap : taps_) batch.recordings.push_back({&tap});
  recorded.assign(monitors.size(), {});
  double bytes = 0;
  for (Int step = batch.first_step; step < grid_.mesh.steps && bytes < batch_bytes; ++step) {
    for (std::size_t m = 0; m < monitors.size(); ++m) {
      const bool is_wanted = monitors[m]->records(step);
      batch.recordings[m].rows.push_back(is_wanted ? std::ssize(recorded[m]) : -1);
      if (!is_wanted) continue;
      recorded[m].push_back(step);
      bytes += static_cast<double>(taps_[m].columns) * element_bytes(setup_.precision);
    }
    ++batch.steps;
    if ((step + 1) % period == 0) break;
  }
  for (std::size_t m = 0; m < monitors.size(); ++m) {
    if (!recorded[m].empty())
      batch.recordings[m].values = engine_.zeros({std::ssize(recorded[m]), taps_[m].columns});
  }
  return batch;
}

void Simulation::advance(const std::function<void()>& on_final_state) {
  if (!state.defined()) begin_shot();
  ShotRecord& record = records.back();
  const Int interval = check_interval();
  std::vector<std::vector<Int>> recorded;
  const Batch planned = next_batch(interval, recorded);
  const Int closing = grid_.mesh.steps - closing_steps;
  if (on_final_state && record.steps > 0 && record.steps <= closing &&
      record.steps + planned.steps > closing)
    on_final_state();
  Batch batch = planned;
  std::erase_if(batch.recordings,
                [](const Recording& recording) { return !recording.values.defined(); });
  std::vector<double> signals = excitation_->signals.next(grid_.mesh, batch.steps);
  excitation_->scale(signals, amplitudes_of(setup_.problem), record.unit);
  batch.signals = signals;
  halos_.advance(state, batch);
  for (std::size_t m = 0; m < recorded.size(); ++m) {
    if (recorded[m].empty()) continue;
    // Each sample is one rank's, and zero on the others.
    const Tensors values = ranks_.sum_on_first({planned.recordings[m].values});
    if (!ranks_.is_first()) continue;
    const std::array<Tensor, 2> parts =
        unwrappings_.empty() ? std::array{values[0], Tensor()} : unwrappings_[m](values[0]);
    monitors_.all[m]->absorb(record.held[m], {recorded[m], parts[0], record.unit,
                                              &setup_.shots[records.size() - 1], parts[1]});
  }
  record.steps += batch.steps;
  const bool is_last = record.steps == grid_.mesh.steps;
  if (record.steps % interval != 0 && !is_last) return;
  check_energy();
  const bool is_quiet = grid_.mesh.time_after(record.steps - 1, false) >
                        setup_.end_of(setup_.shots[records.size() - 1]);
  const bool has_decayed =
      std::abs(record.energies.back()) < setup_.stop_below.value_or(0) * record.peak;
  if (!is_last && !(is_quiet && (has_decayed || has_settled()))) return;
  if (on_final_state && record.steps <= closing) on_final_state();
  state = {};
}

bool Simulation::has_settled() const {
  if (!setup_.is_open_ended) return false;
  const ShotRecord& record = records.back();
  const Shot& shot = setup_.shots[records.size() - 1];
  const auto steps = static_cast<double>(record.steps);
  const std::vector<double> frames = snapshot_views(setup_).at;
  if (steps < quiet_steps_[records.size() - 1] ||
      (!frames.empty() && (steps - closing_steps) * grid_.mesh.time_step < frames.back()))
    return false;
  const double wanted = setup_.tolerance / 200, left = record.energy_left();
  if (left < wanted * wanted || truncation_error_of(setup_, shot, record) < wanted) return true;
  // Only the traces can be extrapolated. That is tried each time that the shot is a tenth longer.
  bool has_field_spectra = false;
  for (std::size_t m = 0; ranks_.is_first() && m < monitors_.all.size(); ++m) {
    const Monitor& monitor = *monitors_.all[m];
    has_field_spectra |= !monitor.holds_every_step() && !monitor.frequencies().empty() &&
                         !monitor.has_settled(record.held[m], shot);
  }
  const auto stage = [](double step) { return std::floor(std::log(step) / std::log(1.1)); };
  if (ranks_.of_first(has_field_spectra ? 1 : 0) > 0) return false;
  if (!has_traces(setup_)) return setup_.monitors.custom.empty() && setup_.monitors.by_name.empty();
  if (stage(steps) == stage(static_cast<double>(record.checks.end()[-2]))) return false;
  const auto has_rung_out = [&] {
    const TraceMonitor traces(setup_);
    return Ringing(
               setup_, traces, shot,
               traces.at_whole_steps(slice(record.held[0][0], 0, 0, record.steps) * record.unit))
        .has_settled(record);
  };
  return ranks_.of_first(ranks_.is_first() && has_rung_out() ? 1 : 0) > 0;
}

double Simulation::energy() const {
  const double unit = records.back().unit;
  double across_seam = 0;
  if (grid_.mesh.is_complex) {
    across_seam = drive_->seam.energy(state);
    ranks_.sum({&across_seam, 1});
  }
  return (halos_.energy(state) + across_seam) * unit * unit * physics::vacuum_permittivity *
         grid_.mesh.cell_volume() / 2;
}

void Simulation::check_energy() {
  ShotRecord& record = records.back();
  record.checks.push_back(record.steps);
  record.energies.push_back(energy());
  note_check(records.size() - 1, record.checks.size() - 1);
}

void Simulation::note_check(std::size_t shot, std::size_t index) {
  ShotRecord& record = records[shot];
  record.peak = std::max(record.peak, record.energies[index]);
  if (index == 0 || static_cast<double>(record.checks[index - 1]) <= quiet_steps_[shot])
    record.driven_peak = record.peak;
}

void Simulation::find_peaks() {
  for (std::size_t shot = 0; shot < records.size(); ++shot) {
    records[shot].peak = 0;
    for (std::size_t i = 0; i < records[shot].checks.size(); ++i) note_check(shot, i);
  }
}

bool Simulation::has_diverged() const {
  if (records.empty()) return false;
  const double energy = records.back().energies.back(), driven = records.back().driven_peak;
  return !std::isfinite(energy) || (driven > 0 && std::abs(energy) > 1e6 * driven);
}

}  // namespace poynting::fdtd
