// What the programs that fill a run's folder share: their flags, stopping on a signal, and results.
#pragma once

#include <atomic>
#include <csignal>

#include "program.h"
#include "progress_display.h"

namespace poynting::apps {

inline std::atomic<int> received_signal{0};
inline std::atomic<std::int64_t> first_signal_ms{0};

/// A scheduler or a shell may well send a signal twice, so only a Ctrl-C that comes a second after
/// the first signal gives up on the save.
inline void on_stop_signal(int signal) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const std::int64_t now_ms = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
  if (received_signal.exchange(signal) == 0) {
    first_signal_ms = now_ms;
    constexpr std::string_view notice =
        "\nStopping after this step; a later Ctrl-C quits without saving\n";
    std::ignore = write(STDERR_FILENO, notice.data(), notice.size());
  } else if (signal == SIGINT && first_signal_ms > 0 && now_ms - first_signal_ms > 1000) {
    _exit(signal_base + signal);
  }
}

inline void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = on_stop_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A closed log or a file size limit then shows as a failed write, and does not kill the run.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

template <class Options>
void declare_run_flags(CLI::App& app, Options& options) {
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
         "Where to run (default: CPU)")
      ->type_name("CPU|GPU|GPU:N");
  app.add_option("--output", options.output, "The run's folder (default: a new one under runs/)")
      ->type_name("DIR")
      ->check([](const std::string& name) { return name.empty() ? "the name is empty" : ""; });
  app.add_option("--set", options.overrides, "Overrides a config value; may be repeated")
      ->type_name("KEY.PATH=VALUE")
      ->allow_extra_args(false);
  app.add_flag("--overwrite", options.overwrite, "Replaces a run that the folder already holds");
  if constexpr (requires { options.resume; }) {
    app.add_flag("--resume", options.resume, "Goes on from the folder's checkpoint, if it has one");
  }
}

/// Shows the progress of `solve(options)`, whose figure is called `label`, and stops it on a
/// signal.
template <class Options, class Solve>
Summary watched(Options options, std::string_view label, Solve solve) {
  catch_stop_signals();
  ProgressDisplay display(label);
  options.on_progress = [&](const Progress& progress) { display.show(progress); };
  options.on_message = [&](const std::string& message) { display.tell(message); };
  options.should_stop = [] { return received_signal != 0; };
  return solve(options);
}

/// Says how to go on, and gives the exit status.
inline int stopped(const std::string& advice) {
  std::fputs((advice + "\n").c_str(), stderr);
  return signal_base + received_signal;
}

inline std::string resume_advice(const Summary& summary) {
  return fmt::format(
      "Stopped and saved at step {}. Go on with --resume --output {}{}{}", summary.steps,
      summary.output.string(),
      summary.device.is_gpu() ? fmt::format(" --device GPU:{}", summary.device.index) : "",
      summary.tf32 ? " --tf32" : "");
}

/// `files` are those besides the summary and the pictures.
inline int finished(const Summary& summary, std::string_view files) {
  if (!summary.errors.empty()) fmt::print("Relative L2 error against {}:\n", summary.reference);
  for (const auto& [field, error] : summary.errors) fmt::print("  {}  {:.2e}\n", field, error);
  if (summary.figures.contains("reference_error")) {
    fmt::print("Before extrapolation, the reference's own error was {:.1e}.\n",
               summary.figures.at("reference_error"));
  }
  fmt::print("{} and summary.json are in {}.{}\n", files, summary.output.string(),
             summary.pictures.empty() ? "" : " Pictures:");
  for (const auto& picture : summary.pictures) fmt::print("  {}\n", picture.string());
  if (std::fflush(stdout) != 0) {
    throw RunError("standard output cannot be written; the results are in summary.json");
  }
  return done;
}

}  // namespace poynting::apps
