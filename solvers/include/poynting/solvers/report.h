// Makes one HTML page of runs and sweeps: all that `maxwell_report` does.
#pragma once

#include <poynting/data/error.h>

#include <filesystem>
#include <vector>

namespace poynting {

struct ReportOptions {
  /// Of runs or of sweeps, finished or still going.
  std::vector<std::filesystem::path> folders;
  /// By default report.html: in the folder if there is one, and else in the working directory.
  std::filesystem::path output{};
};

/// Gives the page's file. Throws InputError for a folder that holds neither.
std::filesystem::path write_report(const ReportOptions& options);

}  // namespace poynting
