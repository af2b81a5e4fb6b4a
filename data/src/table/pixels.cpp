#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poynting/data/internal/files.h>
#include <poynting/data/internal/size_limit.h>
#include <poynting/data/internal/table.h>
#include <poynting/data/pixels.h>
#include <poynting/physics/internal/text.h>

#include "table/npy.h"

namespace poynting::data {

physics::Pixels read_pixels(const std::filesystem::path& file, const physics::Box& box) {
  const Tensor array =
      lower_case(file.extension().string()) == ".npy"
          ? parse_npy(read_bytes(file, max_data_bytes), file.string(), Numbers::real_or_boolean)
          : read_array(file);
  physics::Pixels pixels{box.min, box.max, {array.shape().begin(), array.shape().end()}};
  for (const double value : array.values()) {
    if (value != 0 && value != 1) {
      std::vector<std::int64_t> index = pixels.counts;
      auto rest = std::ssize(pixels.values);
      for (std::size_t axis = index.size(); axis-- > 0; rest /= pixels.counts[axis])
        index[axis] = rest % pixels.counts[axis];
      throw InputError(fmt::format(
          "{}: the pixel [{}] is {}, but each must be 0 or 1; threshold the array first",
          file.string(), fmt::join(index, ", "), value));
    }
    pixels.values.push_back(value == 1 ? 1 : 0);
  }
  return pixels;
}

}  // namespace poynting::data
