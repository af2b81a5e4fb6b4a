#include "evaluation/reference.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/internal/table.h>
#include <poynting/physics/internal/free_space.h>

#include <cmath>

namespace poynting::solvers {
namespace {

constexpr std::int64_t field_count = physics::field_names.size();

Reference free_space_reference(const physics::Problem& problem) {
  const Grid grid = Grid::covering(problem.domain, 20, 10'000);
  return {"the free-space solution, where no echo has yet arrived", grid,
          [problem, grid](std::int64_t time_index) {
            const std::vector<physics::Point> places = grid.places();
            const double t = grid.time(time_index);
            std::vector<double> fields = physics::free_space_fields(problem, places, t).values();
            for (std::size_t i = 0; i < places.size(); ++i) {
              if (t <= physics::first_echo_time(problem, places[i])) continue;
              std::fill_n(&fields[field_count * i], field_count, std::nan(""));
            }
            return fields;
          }};
}

Reference file_reference(const data::Setting& setting, const physics::Domain& domain) {
  const std::filesystem::path file = setting.path();
  Tensor fields;
  try {
    fields = data::read_array(file);
  } catch (const InputError& error) {
    setting.fail(fmt::format("must be free_space or a file of fields, but {}", error.what()));
  }
  const Shape& shape = fields.shape();
  if (shape.size() != 4 || shape[3] != field_count || fields.size() == 0) {
    setting.fail(fmt::format("names {}, whose shape is [{}]; it must be [times, x, y, 3]",
                             file.string(), fmt::join(shape, ", ")));
  }
  return {file.string(), {domain, shape[0], shape[1], shape[2]}, [fields](std::int64_t time_index) {
            return slice(fields, 0, time_index, time_index + 1).values();
          }};
}

}  // namespace

std::optional<Reference> read_evaluation(const data::Setting& section,
                                         const physics::Problem& problem) {
  section.allow_keys({"reference"});
  if (!section.is_map()) return std::nullopt;
  const data::Setting reference = section["reference"];
  if (!reference.is("free_space")) return file_reference(reference, problem.domain);
  reference.choice({"free_space"});
  return free_space_reference(problem);
}

std::map<std::string, double> relative_errors(Model& model, const Reference& reference) {
  std::array<double, field_count> error_squares{};
  std::array<double, field_count> reference_squares{};
  for (std::int64_t k = 0; k < reference.grid.time_count; ++k) {
    const std::vector<double> expected = reference.fields(k);
    const std::vector<double> found = model(reference.grid.rows(k)).values();
    for (std::size_t i = 0; i < expected.size(); ++i) {
      if (std::isnan(expected[i])) continue;
      error_squares[i % field_count] += std::pow(found[i] - expected[i], 2);
      reference_squares[i % field_count] += std::pow(expected[i], 2);
    }
  }
  std::map<std::string, double> errors;
  for (std::int64_t field = 0; field < field_count; ++field) {
    if (reference_squares[field] == 0) continue;
    errors.emplace(physics::field_names[field],
                   std::sqrt(error_squares[field] / reference_squares[field]));
  }
  return errors;
}

}  // namespace poynting::solvers
