#include <poynting/solvers/train.h>

#include <atomic>
#include <csignal>

#include "program.h"
#include "progress_display.h"

namespace {

using namespace poynting;

std::atomic<int> received_signal{0};
std::atomic<std::int64_t> first_signal_ms{0};

/// A scheduler or a shell may well send a signal twice, so only a Ctrl-C that comes a second after
/// the first signal gives up on the save.
void on_stop_signal(int signal) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const std::int64_t now_ms = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
  if (received_signal.exchange(signal) == 0) {
    first_signal_ms = now_ms;
    constexpr std::string_view notice =
        "\nStopping after this step; a later Ctrl-C quits without saving\n";
    std::ignore = write(STDERR_FILENO, notice.data(), notice.size());
  } else if (signal == SIGINT && first_signal_ms > 0 && now_ms - first_signal_ms > 1000) {
    _exit(apps::signal_base + signal);
  }
}

void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = on_stop_signal;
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
           try {
             options.device = Device::named(name);
           } catch (const std::invalid_argument& error) {
             throw CLI::ValidationError("--device", error.what());
           }
         },
         "Where to train (default: CPU)")
      ->type_name("CPU|GPU|GPU:N");
  app.add_flag("--tf32", options.tf32, "Lets cuBLAS round the factors of products to 11 bits");
  app.add_option("--output", options.output, "The run's folder (default: a new one under runs/)")
      ->type_name("DIR")
      ->check([](const std::string& name) { return name.empty() ? "the name is empty" : ""; });
  app.add_option("--set", options.overrides, "Overrides a config value; may be repeated")
      ->type_name("KEY.PATH=VALUE")
      ->allow_extra_args(false);
  app.add_flag("--resume", options.resume, "Goes on from the folder's checkpoint, if it has one");
  app.add_flag("--overwrite", options.overwrite, "Replaces a run that the folder already holds");
  app.add_flag("--profile", options.profile,
               "Writes a table of time by operation, and a Chrome trace");
  app.add_flag("--save-graphs", options.save_graphs,
               "Writes the step's graph after each pass, as text and for Graphviz");
  app.add_flag_callback(
      "--no-autotune", [&] { options.autotune = false; },
      "Neither times kernels nor uses the cache of their timings");
}

void print_results(const Summary& summary) {
  fmt::print("Finished {} steps in {:.1f} s ({:.3g} ms a step, {:.0f} MiB); the loss is {:.2e}.\n",
             summary.steps, summary.seconds, summary.step_ms, summary.peak_mib, summary.loss);
  if (!summary.errors.empty()) fmt::print("Relative L2 error against {}:\n", summary.reference);
  for (const auto& [field, error] : summary.errors) fmt::print("  {}  {:.2e}\n", field, error);
  fmt::print("The checkpoint and summary.json are in {}. Pictures:\n", summary.output.string());
  for (const auto& picture : summary.pictures) fmt::print("  {}\n", picture.string());
  if (std::fflush(stdout) != 0) {
    throw RunError("standard output cannot be written; the results are in summary.json");
  }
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
      display.tell(fmt::format(
          "Stopped and saved at step {}. Go on with --resume --output {}{}{}", summary.steps,
          summary.output.string(),
          options.device.is_gpu() ? fmt::format(" --device GPU:{}", options.device.index) : "",
          options.tf32 ? " --tf32" : ""));
      return apps::signal_base + received_signal;
    case RunStatus::diverged:
      throw RunError(fmt::format(
          "training diverged: the loss is {} at step {}. The last good "
          "checkpoint, if any, stays in {}; start again with --overwrite and a lower "
          "training.learning_rate",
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
