#include "evaluation/reference.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/internal/table.h>
#include <poynting/physics/internal/te/free_space.h>

#include <cmath>

namespace poynting::solvers {
namespace {

using te::field_count;

constexpr double least_scored_share = 0.1;

Reference free_space_reference(const te::Problem& problem, const Grid& grid) {
  std::vector<double> echo_times;
  for (const te::Point& place : grid.places()) {
    echo_times.push_back(te::first_echo_time(problem, place));
  }
  const auto fields = [problem, grid](std::int64_t time_index) {
    return te::free_space_fields(problem, grid.places(), grid.time(time_index)).values();
  };
  return {"the free-space solution, where no echo has yet arrived", grid, fields, echo_times};
}

Reference file_reference(const ReferenceFile& file, const te::Domain& domain) {
  const Shape& shape = file.fields.shape();
  return {file.name,
          {domain, shape[0], shape[1], shape[2]},
          [fields = file.fields](std::int64_t time_index) { return fields[time_index].values(); }};
}

}  // namespace

ReferenceFile read_reference_file(const data::Setting& setting, int dimensions) {
  constexpr std::string_view wanted = "must be fdtd, free_space, or a .npy or .h5 file of fields";
  if (!setting.given()) setting.fail(fmt::format("is missing; it {}", wanted));
  const std::filesystem::path file = setting.path();
  if (!file.has_extension()) setting.fail(wanted);
  Tensor fields;
  try {
    fields = data::read_array(file);
  } catch (const InputError& error) {
    setting.fail(fmt::format("{}, but {}", wanted, error.what()));
  }
  const Shape& shape = fields.shape();
  if (fields.rank() != dimensions + 2 || shape.back() != 3 * (dimensions - 1) ||
      fields.size() == 0) {
    setting.fail(fmt::format("names {}, whose shape is [{}]; it must be [times, x, y, {}]",
                             file.string(), fmt::join(shape, ", "),
                             dimensions == 2 ? "3" : "z, 6"));
  }
  return {file.string(), fields};
}

MakeReference read_evaluation(const data::Setting& section, const physics::Problem& problem,
                              const te::Problem& pulses, Device device) {
  section.allow_keys({"reference"});
  if (!section.is_map()) return {};
  const data::Setting setting = section["reference"];
  if (!setting.is("fdtd") && !setting.is("free_space")) {
    return [reference = file_reference(read_reference_file(setting, 2), pulses.domain)](
               const Report&) { return reference; };
  }
  const Grid grid = Grid::covering(pulses.domain, 20, 10'000);
  if (setting.choice({"fdtd", "free_space"}) == 0)
    return simulated_reference(problem, grid, device, setting);
  return [=](const Report&) { return free_space_reference(pulses, grid); };
}

Score score(Model& model, const Reference& reference) {
  struct Squares {
    double error = 0, scored = 0, all = 0;
  };
  std::array<Squares, field_count> squares;
  for (std::int64_t k = 0; k < reference.grid.time_count; ++k) {
    const std::vector<double> expected = reference.fields(k);
    const std::vector<double> found = model(reference.grid.rows(k)).values();
    for (std::size_t i = 0; i < expected.size(); ++i) {
      Squares& sums = squares[i % field_count];
      sums.all += std::pow(expected[i], 2);
      if (!reference.holds(k, i / field_count)) continue;
      sums.error += std::pow(found[i] - expected[i], 2);
      sums.scored += std::pow(expected[i], 2);
    }
  }
  Score result;
  for (std::int64_t field = 0; field < field_count; ++field) {
    const Squares& sums = squares[field];
    if (sums.scored > least_scored_share * sums.all) {
      result.errors.emplace(te::field_names[field], std::sqrt(sums.error / sums.scored));
    } else {
      result.unscored.push_back(te::field_names[field]);
    }
  }
  return result;
}

}  // namespace poynting::solvers
