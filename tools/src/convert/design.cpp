// A finished design as a layout, a mesh or an array of 0 and 1.
#include <fmt/format.h>
#include <poynting/autodiff/ops.h>
#include <poynting/data/cad.h>
#include <poynting/data/internal/arrays.h>
#include <poynting/data/internal/hdf5.h>
#include <poynting/physics/internal/geometry.h>
#include <poynting/physics/internal/units.h>
#include <poynting/workflow/internal/runs/run_files.h>

#include <algorithm>

#include "convert/jobs.h"

namespace poynting::solvers {
namespace {

Tensor design_dataset(const data::Hdf5Contents& contents, std::string_view name,
                      const fs::path& file) {
  const auto found = contents.datasets.find(std::string(name));
  const Tensor* const array =
      found == contents.datasets.end() ? nullptr : std::get_if<Tensor>(&found->second);
  if (array == nullptr || array->size() == 0)
    throw InputError(fmt::format("{}: is damaged: it lacks the dataset {}", file.string(), name));
  return *array;
}

/// The box whose equal cells have the file's coordinates as their centres. An axis of one cell does
/// not show its width.
physics::Box design_box(const data::Hdf5Contents& contents, const Tensor& values,
                        const fs::path& file) {
  physics::Box box;
  for (int axis = 0; axis < std::min<int>(values.rank(), 3); ++axis) {
    const std::vector<double> centres =
        design_dataset(contents, physics::axis_names[axis], file).values();
    const double cell =
        (centres.back() - centres.front()) / std::max(static_cast<double>(centres.size()) - 1, 1.0);
    box.min[axis] = centres.front() - cell / 2;
    box.max[axis] = centres.back() + cell / 2;
  }
  return box;
}

/// Adds the design's image in each plane of symmetry. Any cells between the two are `background`.
void add_mirror_images(Tensor& values, physics::Box& box, double background,
                       const data::Hdf5Contents& contents, const fs::path& file) {
  for (int axis = 0; axis < std::min<int>(values.rank(), 3); ++axis) {
    const auto found =
        contents.attributes.find(fmt::format("mirror_{}", physics::axis_names[axis]));
    const double* const plane =
        found == contents.attributes.end() ? nullptr : std::get_if<double>(&found->second);
    if (plane == nullptr) continue;
    const std::int64_t count = values.size(axis);
    const bool is_below = *plane < box.centre(axis);
    const double gap = 2 * std::abs(*plane - (is_below ? box.min : box.max)[axis]) *
                       static_cast<double>(count) / box.extent(axis);
    if (!(std::abs(gap - std::round(gap)) < 1e-3 && gap < 1e5))
      throw InputError(fmt::format(
          "{}: the design and its image across {} do not lie on one array of pixels; let "
          "design.region reach the plane of symmetry",
          file.string(), physics::axis_names[axis]));
    Shape between = values.shape();
    between[axis] = std::lround(gap);
    const Tensor image = take(values, count - 1 - arange(count, DType::int64), axis);
    values = concatenate({is_below ? image : values, full(between, background, values.dtype()),
                          is_below ? values : image},
                         axis);
    (is_below ? box.min : box.max)[axis] = 2 * *plane - (is_below ? box.max : box.min)[axis];
  }
}

}  // namespace

ConvertSummary export_design(const fs::path& input, const ConvertOptions& options) {
  const fs::path file = is_directory(input) ? input / design_file : input;
  const data::Hdf5Contents contents = data::read_hdf5(file);
  const auto format = contents.attributes.find("format");
  if (format == contents.attributes.end() ||
      format->second != data::Hdf5Attribute("poynting-design"))
    throw InputError(file.string() + ": is not the design.h5 of a topology optimisation");
  Tensor array = design_dataset(contents, "values", file);
  physics::Box box = design_box(contents, array, file);
  add_mirror_images(array, box, min(array).item(), contents, file);
  const std::string extension = extension_of(options.output);
  // An etched layer is the same at every height.
  if (extension == ".gds" && array.rank() == 3 && all(array == slice(array, 2, 0, 1)))
    array = slice(array, 2, 0, 1);
  const std::vector<double> values = array.values();
  const auto [lowest, highest] = std::ranges::minmax(values);
  const double threshold = options.threshold.value_or((lowest + highest) / 2);
  if (!(highest > threshold))
    throw InputError(
        fmt::format("{}: no cell is above the threshold of {:.6g}", file.string(), threshold));
  physics::Pixels pixels{box.min, box.max, {array.shape().begin(), array.shape().end()}};
  double grey = 0;
  for (const double value : values) {
    pixels.values.push_back(value > threshold ? 1 : 0);
    grey += std::min(value - lowest, highest - value) > 0.1 * (highest - lowest) ? 1 : 0;
  }
  if (options.thickness) pixels.max[2] = pixels.min[2] + *options.thickness;
  std::string remark;
  if (extension == ".stl") {
    if (!(pixels.max[2] > pixels.min[2]))
      throw InputError("the design has no thickness of its own, so an STL file needs `thickness`");
    const bool is_small = std::max(box.extent(0), box.extent(1)) < 1e-3;
    data::write_stl(options.output, triangles_of(pixels), is_small ? 1e-6 : 1e-3);
    remark = is_small ? ", in µm" : ", in mm";
  } else if (extension == ".npy") {
    data::write_array(
        options.output,
        Tensor(std::vector<double>(pixels.values.begin(), pixels.values.end()), array.shape()));
  } else {
    data::write_gdsii(options.output, outlines_of(pixels));
    remark = ", on layer 1/0 of the cell TOP";
  }
  ConvertSummary summary{fmt::format("Wrote the {} of {} cells that are above {:.6g} to {}{}\n",
                                     std::ranges::count(pixels.values, 1), values.size(), threshold,
                                     options.output.string(), remark)};
  if (const double fraction = grey / static_cast<double>(values.size()); fraction > 0.05)
    summary.warnings.push_back(fmt::format(
        "{:.0f}% of the cells lie between the two materials, so the exported shape will act "
        "differently; simulate it again",
        100 * fraction));
  return summary;
}

}  // namespace poynting::solvers
