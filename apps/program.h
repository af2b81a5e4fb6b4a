// What every program shares: parsing, errors, exit statuses, signals, and the wording of messages.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace poynting {
struct Device;
}

namespace poynting::apps {

enum ExitStatus : std::uint8_t {
  done = 0,
  run_failed = 1,
  wrong_input = 2,
  checks_failed = 3,
  signal_base = 128
};

// The programs. Each is the `main` of an executable, and a command of the Python package.
int maxwell_train(int argc, char** argv);
int maxwell_predict(int argc, char** argv);
int maxwell_simulate(int argc, char** argv);
int maxwell_optimize(int argc, char** argv);
int maxwell_sweep(int argc, char** argv);
int maxwell_report(int argc, char** argv);
int maxwell_convert(int argc, char** argv);

/// The executable or the Python script that was started. The other programs lie beside it.
inline const char* started_file = "/proc/self/exe";

struct Program {
  const char* name;
  const char* description;
  int argc;
  char** argv;
};

/// Lets `declare` add the program's flags, parses them, and returns the status of `run`.
int run_program(const Program& program, const std::function<void(CLI::App&)>& declare,
                const std::function<int()>& run) noexcept;

void declare_device_flag(CLI::App& app, Device& device);

/// The rank of this process among those that share a run.
inline int own_rank = 0;

/// A message of the library, with flags in place of the options that it names in backticks.
std::string with_flags(std::string_view message);
/// Prints a message on standard error.
void tell(std::string_view message);
void warn(std::string_view message);

/// The first signal that asked the program to stop; 0 if none has.
inline std::atomic<int> received_signal{0};
void catch_stop_signals(
    std::string_view notice = "\nStopping after this step; a later Ctrl-C quits without saving\n");

}  // namespace poynting::apps
