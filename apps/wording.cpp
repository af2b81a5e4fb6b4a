// The library names its options in backticks. A program's user knows them as flags.
#include <cstdio>

#include "program.h"

namespace poynting::apps {

std::string with_flags(std::string_view message) {
  std::string text(message);
  const auto replace = [&](const std::string& words, const std::string& flag) {
    for (std::size_t at = text.find(words); at != std::string::npos; at = text.find(words, at))
      text.replace(at, words.size(), flag);
  };
  replace("turn `across_ranks` off", "give each --no-mpi");
  replace("`cancel_sweep`", "--cancel");
  replace("`max_error`", "--max-error");
  replace("`overrides`", "--set");
  replace("`sweep_status`", "--status");
  for (const std::string option :
       {"analyze", "benchmark", "bits",      "compare",   "config",    "detach",     "device",
        "float64", "input",     "launcher",  "output",    "overwrite", "resume",     "retry",
        "rules",   "tf32",      "thickness", "threshold", "tolerance", "uncertainty"})
    replace('`' + option + '`', "--" + option);
  return text;
}

// Unlike fmt::print, fputs does not end the run when the log cannot be written.
void tell(std::string_view message) { std::fputs((with_flags(message) + '\n').c_str(), stderr); }

void warn(std::string_view message) { tell("Warning: " + std::string(message)); }

}  // namespace poynting::apps
