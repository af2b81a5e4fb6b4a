// The jobs of `convert`, which has checked that the options suit each.
#pragma once

#include <poynting/solvers/convert.h>

namespace poynting::solvers {

namespace fs = std::filesystem;

/// How an export stores its weights; see ConvertOptions.
struct ExportPrecision {
  std::optional<int> bits;
  std::optional<double> max_error;
  bool float64 = false;
};

ConvertSummary export_model(const fs::path& input, const fs::path& output,
                            const ExportPrecision& precision);
ConvertSummary import_model(const fs::path& input, const fs::path& rules, const fs::path& output);
/// The analysis and the comparison write a CSV table only if `output` is not empty.
ConvertSummary analyze_model(const fs::path& input, const fs::path& rules, const fs::path& output);
ConvertSummary compare_model(const fs::path& input, const fs::path& rules, const fs::path& arrays,
                             double tolerance, const fs::path& output);
/// The input is a design.h5, or the folder that has it.
ConvertSummary export_design(const fs::path& input, const ConvertOptions& options);
ConvertSummary migrate_config(const fs::path& input, const fs::path& output);

/// A file's extension in lower case, with its dot.
std::string extension_of(const fs::path& file);

}  // namespace poynting::solvers
