#include <poynting/solvers/train.h>

#include <atomic>
#include <csignal>

#include "program.h"
#include "progress_display.h"

namespace {

using namespace poynting;

std::atomic<int> received_signal{0};

/// Signals stay caught after the first: a scheduler or a shell may well send one twice.
void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = [](int signal) { received_signal = signal; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A closed log or a file size limit then shows as a failed write, and does not kill the run.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void declare_flags(CLI::App& app, TrainOptions& options) {
  app.add_option("--config", options.config, "The YAML file that describes the run")
      ->type_name("FILE");
  app.add_option_function<std::string>(
         "--device",
         [&](const std::string& name) {
           options.device.kind = name == "GPU" ? Device::Kind::gpu : Device::Kind::cpu;
         },
         "Where to train (default: CPU)")
      ->transform(CLI::IsMember({"CPU", "GPU"}, CLI::ignore_case));
  app.add_option("--output", options.output, "The run's folder (default: a new one under runs/)")
      ->type_name("DIR");
  app.add_option("--set", options.overrides, "Overrides a config value; may be repeated")
      ->type_name("KEY.PATH=VALUE")
      ->allow_extra_args(false);
  app.add_flag("--resume", options.resume, "Goes on from the folder's checkpoint, if it has one");
  app.add_flag("--overwrite", options.overwrite, "Replaces a run that the folder already holds");
}

void print_results(const Summary& summary) {
  fmt::print("Finished {} steps in {:.1f} s ({:.3g} ms a step, {:.0f} MiB); the loss is {:.2e}.\n",
             summary.steps, summary.seconds, summary.step_ms, summary.peak_mib, summary.loss);
  if (!summary.errors.empty()) fmt::print("Relative L2 error against {}:\n", summary.reference);
  for (const auto& [field, error] : summary.errors) fmt::print("  {}  {:.2e}\n", field, error);
  fmt::print("The checkpoint and summary.json are in {}. Pictures:\n", summary.output.string());
  for (const auto& picture : summary.pictures) fmt::print("  {}\n", picture.string());
}

int train(TrainOptions& options) {
  catch_stop_signals();
  apps::ProgressDisplay display;
  options.on_progress = [&](const Progress& progress) { display.show(progress); };
  options.on_message = [&](const std::string& message) { display.tell(message); };
  options.should_stop = [] { return received_signal != 0; };
  const Summary summary = solve(options);
  display.clear();
  switch (summary.status) {
    case RunStatus::interrupted:
      display.tell(fmt::format("Stopped and saved at step {}. Go on with --resume --output {}",
                               summary.steps, summary.output.string()));
      return apps::signal_base + received_signal;
    case RunStatus::diverged:
      throw RunError(fmt::format(
          "training diverged: the loss is {} at step {}. The last good "
          "checkpoint, if any, stays in {}; try a lower training.learning_rate",
          std::isnan(summary.loss) ? "NaN" : "infinite", summary.steps, summary.output.string()));
    case RunStatus::finished:
      print_results(summary);
  }
  return apps::done;
}

}  // namespace

int main(int argc, char** argv) {
  TrainOptions options;
  return apps::run_program(
      "maxwell_train", "Trains a network to solve Maxwell's equations.", argc, argv,
      [&](CLI::App& app) { declare_flags(app, options); }, [&] { return train(options); });
}
