#include "program.h"

#include <poynting/autodiff/device.h>
#include <poynting/autodiff/internal/processor.h>
#include <poynting/autodiff/internal/ranks.h>
#include <poynting/data/error.h>
#include <poynting/data/version.h>
#include <unistd.h>

#include <CLI/CLI.hpp>

namespace poynting::apps {
namespace {

/// GCC's OpenMP spins for milliseconds when a thread waits, so that a run which shares its cores
/// can be ten times slower than on one thread. A short spin costs 2% on an idle machine. It can be
/// set only before a program starts, hence the restart; if that fails, the program just goes on.
void restart_with_short_spins(char** argv) {
  if (std::getenv("GOMP_SPINCOUNT") != nullptr || std::getenv("OMP_WAIT_POLICY") != nullptr) return;
  std::error_code error;
  const std::filesystem::path self = std::filesystem::read_symlink("/proc/self/exe", error);
  const bool is_self = !error && self.filename() == std::filesystem::path(argv[0]).filename();
  if (!is_self || setenv("GOMP_SPINCOUNT", "2000", 1) != 0) return;
  autodiff::unbind_this_thread();
  execv(self.c_str(), argv);
}

/// Gives the exit status. Where all ranks have failed, the first speaks for them; one that fails
/// alone ends the job.
int leave(const char* name, int status, const char* failure = nullptr) noexcept {
  const auto say_why = [&] {
    if (failure == nullptr) return;
    const std::string rank = own_rank == 0 ? "" : "on rank " + std::to_string(own_rank) + ": ";
    tell(name + (": " + rank) + failure);
  };
  if (own_rank == 0) say_why();
  std::fflush(stdout);
  if (const std::optional<int> agreed = autodiff::Ranks::leave(status, failure != nullptr))
    return *agreed;
  if (own_rank > 0) say_why();
  autodiff::Ranks::abort(status);
}

}  // namespace

void declare_device_flag(CLI::App& app, Device& device) {
  app.add_option_function<std::string>(
         "--device",
         [&](const std::string& name) {
           try {
             device = Device::named(name);
           } catch (const std::invalid_argument& error) {
             throw CLI::ValidationError("--device", error.what());
           }
         },
         "Where to run (default: CPU)")
      ->type_name("CPU|GPU|GPU:N");
}

int run_program(const Program& program, const std::function<void(CLI::App&)>& declare,
                const std::function<int()>& run) noexcept {
  const auto [name, description, argc, argv] = program;
  try {
    restart_with_short_spins(argv);
    CLI::App app(description, name);
    app.set_version_flag("--version", "Poynting " + version());
    declare(app);
    try {
      app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app.exit(error) == 0 ? done : wrong_input;
    }
    return leave(name, run());
  } catch (const InputError& error) {
    return leave(name, wrong_input, error.what());
  } catch (const std::bad_alloc&) {
    return leave(name, run_failed, "out of memory");
  } catch (const std::exception& error) {
    return leave(name, run_failed, error.what());
  }
}

}  // namespace poynting::apps
