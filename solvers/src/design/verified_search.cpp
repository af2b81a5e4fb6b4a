#include "design/verified_search.h"

#include <fmt/format.h>
#include <poynting/autodiff/ops.h>

#include "design/search.h"
#include "design/trials.h"
#include "design/winner.h"
#include "fdtd/output/results.h"
#include "surrogate/data_section.h"
#include "training/sequences.h"

namespace poynting::solvers {
namespace {

using data::Setting;

constexpr std::int64_t least_first_simulations = 4, most_simulations = 100'000;
/// Earlier S-parameters that are further than this from a new simulation are of another problem.
constexpr double greatest_mismatch = 0.02;

DesignSpace read_space(const Setting& root) {
  std::vector<std::string> taken;
  return {physics::read_parameters(root["problem"], taken), root["design"]["bounds"]};
}

class VerifiedSearch {
 public:
  VerifiedSearch(const data::Config& config, const OptimizeOptions& options)
      : options_(options),
        space_(read_space(config.root())),
        names_(space_.names()),
        start_(start_in(space_)),
        config_(config_at(config, names_, start_)),
        first_study_(read_trial(config_, options.device)),
        layout_(labels_of(silent_network()).layout),
        specification_(config_.root()["design"]["goals"], layout_),
        report_(options.on_message, options.device) {
    const Setting root = config_.root(), section = root["design"];
    root.allow_keys({"problem", "solver", "monitors", "design", "data"});
    section.allow_keys({"goals", "bounds", "starts", "seed", "simulations", "first_simulations",
                        "training_steps"});
    std::ignore = read_space(root);  // So that the resolved config has the bounds.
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
    std::optional<Trial> confirmed = confirm_earlier();
    if (report_.summary.status != RunStatus::finished) {
      report_.summary.output = folder.path();
      report_.summary.figures["simulations"] = 0;
      return report_.summary;
    }
    folder.take_over(config_.resolved(), false);
    TrialFolder store(folder.subfolder(TrialFolder::name), names_, earlier_);
    tried_ = store.designs();
    if (confirmed) judge(*confirmed);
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

  [[nodiscard]] double margin_of(const Trial& trial) const {
    return specification_.is_empty() ? 0 : specification_.margin(labels_of(trial.network).values);
  }

  /// Simulates again the best of the earlier designs that may be chosen, to see that they are of
  /// this problem.
  std::optional<Trial> confirm_earlier() {
    const Trial* best = nullptr;
    double most = -std::numeric_limits<double>::infinity();
    for (const Trial& trial : earlier_) {
      if (const double margin = margin_of(trial);
          margin > most &&
          space_.are_among(space_.rounded(trial.design), trial.design).item<bool>())
        std::tie(best, most) = std::pair(&trial, margin);
    }
    if (best == nullptr) return std::nullopt;
    std::optional<Trial> again = simulated(space_.rounded(best->design));
    if (!again) return std::nullopt;
    const Tensor now = labels_of(again->network).values;
    if (const double mismatch = (norm(labels_of(best->network).values - now) / norm(now)).item();
        mismatch > greatest_mismatch) {
      config_.root()["data"]["labels"].fail(
          fmt::format("are not of this problem: for {} they differ from its simulation by {:.0f}%",
                      described(names_, best->design), 100 * mismatch));
    }
    return again;
  }

  /// Nothing if it is stopped.
  std::optional<Trial> simulated(const Tensor& design) {
    std::optional<Trial> trial = simulate_trial(
        read_trial(config_at(config_, names_, design), options_.device), design, options_);
    if (!trial) report_.summary.status = RunStatus::interrupted;
    return trial;
  }

  /// Only what this run has simulated can win.
  void judge(const Trial& trial) {
    const double margin = margin_of(trial);
    if (!specification_.is_empty() && margin > best_margin_)
      std::tie(best_, best_margin_) = std::pair(trial, margin);
    report_.tell(fmt::format(
        "Simulation {}: {} {}", ++report_.summary.steps, described(names_, trial.design),
        specification_.is_empty() ? "is done" : verdict_on(margin, specification_)));
  }

  void attempt(const Tensor& design, TrialFolder& store) {
    if (!goes_on() || (tried_.defined() && space_.are_among(design, tried_).item<bool>())) return;
    tried_ = tried_.defined() ? concatenate({tried_, design}, 0) : design;
    try {
      if (const std::optional<Trial> trial = simulated(design)) {
        store.add(*trial);
        judge(*trial);
      }
    } catch (const InputError& error) {
      // It counts, or a space that is full of such designs would never end.
      ++report_.summary.steps;
      report_.warn(
          fmt::format("{} cannot be simulated: {}", described(names_, design), error.what()));
    }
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
    const Trial& best = std::isinf(best_margin_) ? store.trials.back() : best_;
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
  DesignSpace space_;
  std::vector<std::string> names_;
  Tensor start_;
  data::Config config_;
  fdtd::Study first_study_;
  data::LabelLayout layout_;
  Specification specification_;
  Report report_;
  SearchSettings search_;
  std::int64_t limit_ = 0, first_count_ = 0, training_steps_ = 0;
  std::vector<Trial> earlier_;
  Tensor tried_;
  Trial best_;
  double best_margin_ = -std::numeric_limits<double>::infinity();
};

}  // namespace

Summary search_by_simulation(const data::Config& config, const OptimizeOptions& options) {
  return VerifiedSearch(config, options).execute();
}

}  // namespace poynting::solvers
