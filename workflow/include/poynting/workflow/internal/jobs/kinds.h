// The table of the kinds of run. Whatever needs the kind of a config or of a folder asks here.
#pragma once

#include <poynting/training/internal/checkpoint.h>
#include <poynting/workflow/internal/runs/job.h>

namespace poynting::solvers {

/// Each program is also a function of the library: `solve`, `simulate` and `optimize`.
inline constexpr std::string_view train_program = "maxwell_train",
                                  simulate_program = "maxwell_simulate",
                                  optimize_program = "maxwell_optimize";

inline constexpr CheckpointFormat training_checkpoint{
    {checkpoint_format.tag, checkpoint_format.version, "a training's checkpoint"}, true};
inline constexpr CheckpointFormat simulation_checkpoint{
    {"poynting-simulation", 2, "a simulation's checkpoint"}};
inline constexpr CheckpointFormat modes_checkpoint{
    {"poynting-modes-checkpoint", 1, "a mode solver's checkpoint"}};
inline constexpr CheckpointFormat design_checkpoint{
    {"poynting-design-checkpoint", 1, "an optimisation's checkpoint"}};

struct JobKind {
  /// Where a report finds the fields of such a run.
  enum class Fields : std::uint8_t { none, pinn_model, fdtd_snapshots };

  std::string_view name;
  std::string_view program;
  /// Reads the config, and gives the adapter.
  std::unique_ptr<Job> (*read)(RunContext& run);
  /// Whether a user's config asks for this kind, if it asks for no earlier one.
  bool (*recognises)(const data::Setting& root);
  /// A key that its resolved configs have, and those of no later kind; empty if `recognises` tells.
  std::string_view resolved_key;
  CheckpointFormat checkpoint;
  /// Whether this kind of job can divide its work among ranks.
  bool shares_work = false;
  Fields fields = Fields::none;
  /// The keys that it adds to `solver`, if FDTD can simulate its configs as they are.
  std::vector<std::string_view> (*solver_keys)() = nullptr;
};

/// The adapters, each in the file of its name.
std::unique_ptr<Job> pinn_job(RunContext& run);
std::unique_ptr<Job> surrogate_job(RunContext& run);
std::unique_ptr<Job> fdtd_job(RunContext& run);
std::unique_ptr<Job> modes_job(RunContext& run);
std::unique_ptr<Job> topology_job(RunContext& run);
std::unique_ptr<Job> dimension_search_job(RunContext& run);
std::unique_ptr<Job> surrogate_search_job(RunContext& run);

/// The first of the program's kinds that recognises the config, or else its last.
const JobKind& kind_for(const data::Setting& root, std::string_view program);
/// The kind that solves the config's problem or learns its data, whatever it has for a design.
const JobKind& solver_for(const data::Setting& root);
/// The kind of the run that wrote a resolved config; null if there is none.
const JobKind* kind_of_run(const data::Setting& resolved);
/// The checkpoint format with this tag; null if no kind writes it.
const CheckpointFormat* format_with_tag(std::string_view tag);

/// Reads `solver.type` for FDTD. Gives the keys of `solver` to pass over, if it names another kind.
std::vector<std::string_view> keys_of_other_solver(const data::Setting& type);

/// These functions throw InputError unless the kind, or some kind of the program, can run on
/// several ranks.
void require_shared_work(const JobKind& kind);
void require_shared_work(std::string_view program);

}  // namespace poynting::solvers
