#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/workflow/internal/jobs/kinds.h>
#include <poynting/workflow/internal/readers/pinn.h>

namespace poynting::solvers {
namespace {

using data::Setting;

bool has_design_without_region(const Setting& root) {
  return root["design"].given() && !root["design"]["region"].given();
}

bool asks_for_surrogate_search(const Setting& root) {
  return has_design_without_region(root) && !root["problem"].given();
}

bool asks_for_dimension_search(const Setting& root) {
  return has_design_without_region(root) &&
         (root["design"]["surrogate"].given() || root["problem"]["parameters"].given());
}

bool asks_for_fdtd(const Setting& root) {
  const Setting solver = root["solver"];
  if (solver["type"].given()) return solver["type"].is("fdtd");
  return solver["cell"].given() || solver["frequencies"].given() ||
         root["problem"]["ports"].given();
}

bool asks_for_surrogate(const Setting& root) {
  return root["solver"]["type"].is("surrogate") ||
         (root["data"].given() && !root["problem"].given());
}

/// The most particular come first.
constexpr std::array job_kinds{
    JobKind{.name = "surrogate_search",
            .program = optimize_program,
            .read = surrogate_search_job,
            .recognises = asks_for_surrogate_search,
            .resolved_key = "design.surrogate",
            .checkpoint = design_checkpoint},
    JobKind{.name = "dimension_search",
            .program = optimize_program,
            .read = dimension_search_job,
            .recognises = asks_for_dimension_search,
            .resolved_key = "design.starts",
            .checkpoint = design_checkpoint},
    JobKind{.name = "topology",
            .program = optimize_program,
            .read = topology_job,
            .recognises = [](const Setting& root) { return root["design"].given(); },
            .resolved_key = "design.iterations",
            .checkpoint = design_checkpoint},
    JobKind{.name = "modes",
            .program = simulate_program,
            .read = modes_job,
            .recognises = [](const Setting& root) { return root["solver"]["type"].is("modes"); },
            .checkpoint = modes_checkpoint},
    JobKind{.name = "fdtd",
            .program = simulate_program,
            .read = fdtd_job,
            .recognises = asks_for_fdtd,
            .resolved_key = "solver.cell",
            .checkpoint = simulation_checkpoint,
            .shares_work = true,
            .fields = JobKind::Fields::fdtd_snapshots},
    JobKind{.name = "surrogate",
            .program = train_program,
            .read = surrogate_job,
            .recognises = asks_for_surrogate,
            .resolved_key = "data",
            .checkpoint = training_checkpoint,
            .shares_work = true},
    JobKind{.name = "pinn",
            .program = train_program,
            .read = pinn_job,
            .recognises = [](const Setting&) { return true; },
            .resolved_key = "problem",
            .checkpoint = training_checkpoint,
            .shares_work = true,
            .fields = JobKind::Fields::pinn_model,
            .solver_keys = pinn_keys},
};

const JobKind* first_kind(const std::function<bool(const JobKind&)>& holds) {
  const auto found = std::ranges::find_if(job_kinds, holds);
  return found == job_kinds.end() ? nullptr : &*found;
}

[[noreturn]] void refuse_ranks(std::string_view cause) {
  throw InputError(
      fmt::format("several processes were started, but {}; start one or, if they are separate "
                  "runs, turn `across_ranks` off",
                  cause));
}

}  // namespace

const JobKind& kind_for(const Setting& root, std::string_view program) {
  const JobKind* chosen = nullptr;
  for (const JobKind& kind : job_kinds) {
    if (kind.program != program) continue;
    chosen = &kind;
    if (kind.recognises(root)) break;
  }
  if (chosen == nullptr) throw std::logic_error(fmt::format("{} runs no job", program));
  return *chosen;
}

const JobKind& solver_for(const Setting& root) {
  return *first_kind([&](const JobKind& kind) {
    return kind.program != optimize_program && kind.recognises(root);
  });
}

const JobKind* kind_of_run(const Setting& resolved) {
  return first_kind([&](const JobKind& kind) {
    return kind.resolved_key.empty() ? kind.recognises(resolved)
                                     : resolved.at(kind.resolved_key).given();
  });
}

const CheckpointFormat* format_with_tag(std::string_view tag) {
  const JobKind* const kind =
      first_kind([&](const JobKind& each) { return each.checkpoint.tag == tag; });
  return kind == nullptr ? nullptr : &kind->checkpoint;
}

std::vector<std::string_view> keys_of_other_solver(const Setting& type) {
  std::vector<std::string_view> names{"fdtd", "modes"};
  for (const JobKind& kind : job_kinds) {
    if (kind.solver_keys == nullptr) continue;
    if (type.is(kind.name)) return kind.solver_keys();
    names.push_back(kind.name);
  }
  type.choice(names, 0);
  return {};
}

void require_shared_work(const JobKind& kind) {
  if (!kind.shares_work) refuse_ranks(fmt::format("a {} run cannot share its work", kind.name));
}

void require_shared_work(std::string_view program) {
  std::vector<std::string_view> able;
  for (const JobKind& kind : job_kinds) {
    if (kind.shares_work && std::ranges::count(able, kind.program) == 0)
      able.insert(able.begin(), kind.program);
  }
  if (std::ranges::count(able, program) == 0)
    refuse_ranks(fmt::format("only {} can share their work", fmt::join(able, " and ")));
}

}  // namespace poynting::solvers
