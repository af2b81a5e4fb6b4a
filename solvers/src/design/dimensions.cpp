#include "design/dimensions.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/internal/table.h>

#include "design/search.h"
#include "design/trials.h"
#include "fdtd/output/results.h"
#include "pinn/sampling/sequences.h"
#include "runs/report.h"
#include "surrogate/dataset.h"

namespace poynting::solvers {
namespace {

using data::Setting;

constexpr std::int64_t least_first_simulations = 4, most_simulations = 100'000;

SearchSettings read_search(const Setting& section) {
  return {section["starts"].integer(1, 4096, 64), section["seed"].integer(0, 1'000'000'000, 1)};
}

std::string described(const std::vector<std::string>& names, const Tensor& design) {
  std::vector<std::string> words;
  for (const double value : design.values())
    words.push_back(fmt::format("{} = {:.6g}", names[words.size()], value));
  return fmt::to_string(fmt::join(words, ", "));
}

std::string verdict_on(double margin, const Specification& specification) {
  return fmt::format("{} the goals by {:.3g}{}{}", margin >= 0 ? "meets" : "misses",
                     std::abs(margin), specification.unit().empty() ? "" : " ",
                     specification.unit());
}

void write_winner(const RunFolder& folder, const std::vector<std::string>& names,
                  const Tensor& design, Summary& summary) {
  data::write_table(folder / winner_file, design, names);
  for (std::size_t i = 0; const double value : design.values()) summary.design[names[i++]] = value;
}

/// Where there is no problem to verify the winner on.
Summary search_surrogate(const data::Config& config, const OptimizeOptions& options) {
  const Stopwatch clock;
  const Setting root = config.root(), section = root["design"];
  root.allow_keys({"design", "data", "solver", "training"});
  section.allow_keys({"surrogate", "goals", "bounds", "starts", "seed"});
  const Predictor model(section["surrogate"].path());
  const InferenceGraph& graph = model.graph;
  if (!graph.labels) section["surrogate"].fail("is a PINN's checkpoint, and must be a surrogate's");
  const Specification specification(section["goals"], graph.labels.value_or(data::LabelLayout()));
  if (specification.is_empty())
    section["goals"].fail("must list a goal, such as {below: -10 dB, from: 2.4 GHz, to: 2.48 GHz}");
  physics::Parameters ranges;
  for (std::int64_t i = 0; i < std::ssize(graph.input_names); ++i)
    ranges.push_back({.name = graph.input_names[i],
                      .min = graph.input_min[{0, i}].item(),
                      .max = graph.input_max[{0, i}].item()});
  const DesignSpace space(ranges, section["bounds"]);
  const SearchSettings settings = read_search(section);
  const RunFolder folder = claim_folder(options.config, options.output, options.device);
  if (std::error_code absent; equivalent(model.file, folder / checkpoint_file, absent))
    section["surrogate"].fail(
        "is in the output folder, and this run would replace it; choose another --output");
  folder.admit(start_of(false, options.overwrite), false);
  folder.take_over(config.resolved(), false);

  Report report(options.on_message, Device::cpu());
  if (options.device.is_gpu())
    report.tell("The search runs on the CPU; only simulations use the GPU");
  if (model.share_trained < 1) report.warn("the surrogate's training has not finished");
  const Tensor winner = best_design(model, specification, space, settings), curves = model(winner);
  const double margin = report.summary.figures["predicted_margin"] = specification.margin(curves);
  report.tell(fmt::format("By the surrogate, {} {}. No simulation has confirmed that",
                          described(space.names(), winner), verdict_on(margin, specification)));
  if (margin < 0) report.warn("no design within the bounds is expected to meet the goals");
  write_winner(folder, space.names(), winner, report.summary);
  specification.draw(report.new_picture(folder / response_picture), {{"predicted", curves}});
  report.summary.seconds = clock.seconds();
  return report.finish(folder);
}

physics::Parameters read_ranges(const Setting& problem) {
  std::vector<std::string> taken;
  return physics::read_parameters(problem, taken);
}

/// Simulates a spread of designs. Then it trains a surrogate on all so far and simulates its
/// winner, until one meets the goals.
class VerifiedSearch {
 public:
  VerifiedSearch(const data::Config& config, const OptimizeOptions& options)
      : options_(options),
        ranges_(read_ranges(config.root()["problem"])),
        names_(DesignSpace(ranges_, config.root()["design"]["bounds"]).names()),
        start_(start_in(DesignSpace(ranges_, config.root()["design"]["bounds"]))),
        config_(config_at(config, names_, start_)),
        first_study_(read_trial(config_, options.device)),
        space_(ranges_, config_.root()["design"]["bounds"]),
        layout_(labels_of(silent_network()).layout),
        specification_(config_.root()["design"]["goals"], layout_),
        report_(options.on_message, options.device) {
    const Setting root = config_.root(), section = root["design"];
    root.allow_keys({"problem", "solver", "monitors", "design", "data"});
    section.allow_keys({"goals", "bounds", "starts", "seed", "simulations", "first_simulations",
                        "training_steps"});
    search_ = read_search(section);
    limit_ = section["simulations"].integer(1, most_simulations, 60);
    first_count_ = specification_.is_empty()
                       ? limit_
                       : section["first_simulations"].integer(
                             least_first_simulations, most_simulations, 3 * space_.size() + 3);
    training_steps_ = section["training_steps"].integer(10, TrainingSettings::max_steps, 3000);
    if (root["data"].given()) read_earlier(root["data"]);
  }

  Summary execute() {
    const RunFolder folder = claim_folder(options_.config, options_.output, options_.device);
    folder.admit(start_of(false, options_.overwrite), false);
    if (!options_.overwrite && exists(folder / TrialFolder::name))
      throw InputError(
          folder.path().string() +
          ": holds simulations; replace them with --overwrite, or choose another --output");
    report_.tell(fmt::format("Designing in {}, with up to {} simulations of {}",
                             folder.path().string(), limit_, fdtd::describe(first_study_.mesh)));
    folder.take_over(config_.resolved(), false);
    TrialFolder store(folder.subfolder(TrialFolder::name), names_);
    for (Trial& trial : earlier_) keep(std::move(trial), store);
    Sequence spread(Spread::latin_hypercube, static_cast<int>(space_.size()),
                    std::max<std::int64_t>(first_count_ - 1, 1),
                    seed_of({search_.seed, std::ssize(earlier_)}));
    attempt(start_, store);
    // A small space may run out of designs.
    for (std::int64_t draws = 0;
         goes_on() && std::ssize(store.trials) < first_count_ && draws < 20 * first_count_; ++draws)
      attempt(space_.rounded(space_.at(Tensor(spread.next(), {1, space_.size()}))), store);
    while (goes_on() && !specification_.is_empty() &&
           std::ssize(store.trials) >= least_first_simulations) {
      const Tensor winner = proposal(folder, store);
      if (!winner.defined()) break;
      attempt(winner, store);
    }
    if (!store.trials.empty()) conclude(folder, store);
    Summary& summary = report_.summary;
    summary.seconds = clock_.seconds();
    summary.step_ms =
        1e3 * summary.seconds / static_cast<double>(std::max<std::int64_t>(summary.steps, 1));
    summary.figures["simulations"] = static_cast<double>(summary.steps);
    return report_.finish(folder);
  }

 private:
  static Tensor start_in(const DesignSpace& space) {
    std::vector<double> values;
    for (const physics::Parameter& parameter : space.parameters)
      values.push_back(parameter.value.value_or(parameter.typical()));
    return space.rounded(Tensor(values, {1, space.size()}));
  }

  [[nodiscard]] data::Network silent_network() const {
    data::Network network{first_study_.frequencies};
    for (const physics::Port& port : first_study_.problem.ports)
      network.impedances.push_back(port.impedance);
    network.s.resize(network.frequencies.size() * network.impedances.size() *
                     network.impedances.size());
    return network;
  }

  static data::Responses labels_of(const data::Network& network) {
    return data::responses_of({}, {network});
  }

  void read_earlier(const Setting& section) {
    const data::Responses earlier = read_data(section, names_);
    const std::vector<double>& own = earlier.layout.frequencies;
    const auto is_near = [&](double a, double b) { return std::abs(a - b) <= 1e-6 * own.back(); };
    if (earlier.layout.impedances != layout_.impedances ||
        !std::ranges::equal(own, layout_.frequencies, is_near))
      section["labels"].fail(
          "must be complex S-parameters with the problem's ports and solver.frequencies");
    for (std::int64_t row = 0; row < earlier.values.size(0); ++row)
      earlier_.push_back(
          {earlier.designs.values[Range{row, row + 1}], layout_.network_of(earlier.values[row])});
  }

  [[nodiscard]] bool goes_on() const {
    return report_.summary.status == RunStatus::finished && report_.summary.steps < limit_ &&
           best_margin_ < 0;
  }

  /// Gives its margin, if there are goals.
  std::optional<double> keep(Trial trial, TrialFolder& store) {
    tried_ = tried_.defined() ? concatenate({tried_, trial.design}, 0) : trial.design;
    store.add(std::move(trial));
    if (specification_.is_empty()) return std::nullopt;
    const Trial& kept = store.trials.back();
    const double margin = specification_.margin(labels_of(kept.network).values);
    if (margin > best_margin_ &&
        space_.are_among(space_.rounded(kept.design), kept.design).item<bool>())
      std::tie(best_, best_margin_) = std::pair(store.trials.size() - 1, margin);
    return margin;
  }

  void attempt(const Tensor& design, TrialFolder& store) {
    if (!goes_on() || (tried_.defined() && space_.are_among(design, tried_).item<bool>())) return;
    Summary& summary = report_.summary;
    std::optional<Trial> trial;
    try {
      trial = simulate_trial(read_trial(config_at(config_, names_, design), options_.device),
                             design, options_);
    } catch (const InputError& error) {
      // It counts, or a space that is full of such designs would never end.
      ++summary.steps;
      tried_ = concatenate({tried_, design}, 0);
      return report_.warn(
          fmt::format("{} cannot be simulated: {}", described(names_, design), error.what()));
    }
    if (!trial) {
      summary.status = RunStatus::interrupted;
      return;
    }
    const std::optional<double> margin = keep(std::move(*trial), store);
    report_.tell(fmt::format("Simulation {}: {} {}", ++summary.steps, described(names_, design),
                             margin ? verdict_on(*margin, specification_) : "is done"));
  }

  Tensor proposal(const RunFolder& folder, const TrialFolder& store) {
    const Summary trained = solve(
        TrainOptions{.config = store.write_config(),
                     .overrides = {"data.held_out=0",
                                   fmt::format("training={{steps: {}, seed: {}}}", training_steps_,
                                               search_.seed + report_.summary.steps)},
                     .output = folder / surrogate_folder,
                     .overwrite = true,
                     .should_stop = options_.should_stop});
    if (trained.status == RunStatus::diverged) throw RunError("the surrogate's training diverged");
    report_.summary.status = trained.status;
    if (trained.status != RunStatus::finished) return {};
    const Predictor model(trained.output);
    Tensor winner = best_design(model, specification_, space_, search_, tried_);
    if (winner.defined())
      report_.tell(fmt::format("By the surrogate, the best new design {}",
                               verdict_on(specification_.margin(model(winner)), specification_)));
    return winner;
  }

  void conclude(const RunFolder& folder, const TrialFolder& store) {
    std::ignore = store.write_config();
    const Trial& best = store.trials[best_];
    for (const std::string& warning : best.warnings) report_.warn(warning);
    if (std::isinf(best_margin_)) return;
    Summary& summary = report_.summary;
    const Tensor first = labels_of(store.trials[0].network).values;
    summary.figures.insert(
        {{"margin", best_margin_}, {"first_margin", specification_.margin(first)}});
    report_.tell(fmt::format("By FDTD, {} {}", described(names_, best.design),
                             verdict_on(best_margin_, specification_)));
    if (best_margin_ < 0 && summary.status == RunStatus::finished)
      report_.warn(
          "no design has met the goals; widen the ranges, ease the goals, or raise "
          "design.simulations");
    write_winner(folder, names_, best.design, summary);
    data::write_touchstone(
        folder / fmt::format("{}.s{}p", touchstone_stem, layout_.impedances.size()), best.network);
    specification_.draw(report_.new_picture(folder / response_picture),
                        {{"first", first}, {"best", labels_of(best.network).values}});
  }

  const OptimizeOptions& options_;
  Stopwatch clock_;
  physics::Parameters ranges_;
  std::vector<std::string> names_;
  Tensor start_;
  data::Config config_;
  fdtd::Study first_study_;
  DesignSpace space_;
  data::LabelLayout layout_;
  Specification specification_;
  Report report_;
  SearchSettings search_;
  std::int64_t limit_ = 0, first_count_ = 0, training_steps_ = 0;
  std::vector<Trial> earlier_;
  Tensor tried_;
  std::size_t best_ = 0;
  double best_margin_ = -std::numeric_limits<double>::infinity();
};

}  // namespace

bool chooses_dimensions(const Setting& root) {
  const Setting section = root["design"];
  if (section["region"].given()) return false;
  return section["surrogate"].given() ||
         (section.given() && (root["problem"]["parameters"].given() || !root["problem"].given()));
}

Summary choose_dimensions(const data::Config& config, const OptimizeOptions& options) {
  const Setting root = config.root(), surrogate = root["design"]["surrogate"];
  if (!root["problem"].given()) return search_surrogate(config, options);
  if (surrogate.given())
    surrogate.fail(
        "cannot go with a problem, whose surrogate is trained afresh; give its simulations as "
        "data");
  return VerifiedSearch(config, options).execute();
}

}  // namespace poynting::solvers
