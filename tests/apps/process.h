// Runs the programs as a user's shell would.
#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>
#include <vector>

#include "support/paths.h"
#include "support/scratch.h"

namespace poynting::testing {

struct Outcome {
  /// The exit status, or minus the signal that killed the program.
  int status;
  std::string out, err;
};

class Process {
 public:
  /// The first argument is the program's name. The variables, each "NAME=value", are set for it.
  Process(std::vector<std::string> arguments, const std::filesystem::path& working_folder,
          const std::vector<std::string>& variables = {}) {
    arguments[0] = folder_for("POYNTING_PROGRAMS", POYNTING_PROGRAMS) / arguments[0];
    if (!variables.empty()) {
      arguments.insert(arguments.begin(), variables.begin(), variables.end());
      arguments.insert(arguments.begin(), "/usr/bin/env");
    }
    std::vector<char*> pointers(arguments.size() + 1);
    for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 1, (logs_ / "out").c_str(), O_WRONLY | O_CREAT,
                                     0600);
    posix_spawn_file_actions_addopen(&actions, 2, (logs_ / "err").c_str(), O_WRONLY | O_CREAT,
                                     0600);
    posix_spawn_file_actions_addchdir_np(&actions, working_folder.c_str());
    const int error = posix_spawn(&id_, pointers[0], &actions, nullptr, pointers.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::runtime_error("cannot start " + arguments[0]);
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    send(SIGKILL);
    if (!has_ended_) waitpid(id_, nullptr, 0);
  }

  void send(int signal) const {
    if (!has_ended_) kill(id_, signal);
  }

  /// Returns once the text is on standard error, or the program has ended.
  void wait_until_it_says(const std::string& text) {
    while (!has_ended_ && bytes_of(logs_ / "err").find(text) == std::string::npos) {
      has_ended_ = waitpid(id_, &status_, WNOHANG) == id_;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }

  Outcome finish() {
    if (!has_ended_) waitpid(id_, &status_, 0);
    has_ended_ = true;
    return {WIFEXITED(status_) ? WEXITSTATUS(status_) : -WTERMSIG(status_), bytes_of(logs_ / "out"),
            bytes_of(logs_ / "err")};
  }

 private:
  ScratchFolder logs_;
  pid_t id_ = 0;
  int status_ = 0;
  bool has_ended_ = false;
};

}  // namespace poynting::testing
