#include "solving/dissection.h"

#include <poynting/autodiff/internal/gpu.h>

#include <numeric>
#include <unordered_map>

namespace poynting::waves {
namespace {

/// Some elements, seen from outside.
struct Region {
  /// The rows of their sides that lead to other elements.
  Indices rows;
  /// out = [in, 1] × this
  Tensor response;
};

/// The waves of the `inner` rows are [those of the `outer` rows, 1] × `solution`.
struct Elimination {
  Indices inner, outer;
  Tensor solution;
};

Tensor numbers_in(const Indices& rows) {
  Indices numbers;
  for (const Int row : rows) {
    for (Int i = 0; i < port_width; ++i) numbers.push_back(row * port_width + i);
  }
  return list_of(numbers);
}

class Dissection {
 public:
  Dissection(const Assembly& assembly, const Tensor& jumps, Device device,
             const std::function<void()>& check_in)
      : assembly_(assembly),
        jumps_(jumps),
        device_(device),
        check_in_(check_in),
        group_of_(assembly.ports.size()) {
    for (const Group& group : assembly.groups) {
      for (const int element : group.elements) group_of_[element] = &group;
    }
    std::vector<int> all(group_of_.size());
    std::iota(all.begin(), all.end(), 0);
    std::ignore = region_of(all);
  }

  /// The waves that enter all sides, as one list.
  [[nodiscard]] Tensor waves() const {
    std::vector<double> all(jumps_.size());
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
      std::vector<double> known;
      for (const Int row : step->outer)
        known.insert(known.end(), &all[row * port_width], &all[row * port_width] + port_width);
      known.push_back(1);
      const std::vector<double> found =
          matmul(matrix_of(known, std::ssize(known)), step->solution).values();
      for (std::size_t i = 0; i < step->inner.size(); ++i)
        std::copy_n(&found[i * port_width], port_width, &all[step->inner[i] * port_width]);
    }
    return {all, {std::ssize(all)}};
  }

 private:
  Region region_of(std::span<int> elements) {
    if (elements.size() == 1) {
      const Group& group = *group_of_[elements[0]];
      Indices rows(group.ports() / port_width);
      std::iota(rows.begin(), rows.end(), assembly_.ports[elements[0]][0].first_row);
      return joined({{rows, to(pad(group.response.scatter, 0, 0, 1), device_)}});
    }
    const auto index_along = [&](int axis) {
      return [&, axis](int element) { return assembly_.mesh.elements[element].cell[axis]; };
    };
    int longest = 0;
    Int length = -1, middle = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const auto [low, high] = std::ranges::minmax(elements, {}, index_along(axis));
      const Int first = index_along(axis)(low), last = index_along(axis)(high);
      if (last - first > length)
        std::tie(longest, length, middle) =
            std::tuple(axis, last - first, first + (last - first) / 2);
    }
    std::ranges::stable_sort(elements, {}, index_along(longest));
    const std::size_t half =
        length == 0 ? elements.size() / 2
                    : std::ranges::upper_bound(elements, middle, {}, index_along(longest)) -
                          elements.begin();
    const Region first = region_of(elements.first(half));
    return joined({first, region_of(elements.subspan(half))});
  }

  /// Joins regions, and eliminates every side whose partner is among them.
  Region joined(const std::vector<Region>& parts) {
    Indices rows;
    Tensors scatters, emitted;
    for (const Region& part : parts) {
      rows.insert(rows.end(), part.rows.begin(), part.rows.end());
      scatters.push_back(part.response[Range{0, -1}]);
      emitted.push_back(part.response[Range{-1}]);
    }
    if (rows.size() > 100) check_in_();
    const Tensor response = concatenate({block_diagonal(scatters), concatenate(emitted, 1)}, 0);
    std::unordered_map<Int, Int> places;
    for (const Int row : rows) places.emplace(row, std::ssize(places));
    Elimination step;
    Indices inner, outer, sources;
    std::vector<double> through, back;
    for (const Int row : rows) {
      const auto source = places.find(assembly_.source[row]);
      (source == places.end() ? step.outer : step.inner).push_back(row);
      (source == places.end() ? outer : inner).push_back(places[row]);
      if (source == places.end()) continue;
      sources.push_back(source->second);
      through.insert(through.end(), port_width, assembly_.through[row]);
      back.insert(back.end(), port_width, assembly_.back[row]);
    }
    if (inner.empty()) return {rows, response};

    const autodiff::TrustedIndices among_the_rows;
    const Int size = std::ssize(through);
    const Tensor inside = numbers_in(inner), outside = numbers_in(outer);
    const Tensor given = concatenate({outside, list_of({response.size(1)})}, 0);
    const Tensor entering = take(response, numbers_in(sources), 1) * matrix_of(through, size) +
                            take(response, inside, 1) * matrix_of(back, size);
    const Tensor right =
        take(entering, given, 0) +
        pad(reshape(take(jumps_, list_of(step.inner), 0), {1, size}), 0, outside.size(), 0);
    step.solution = transpose(
        solve(transpose(eye(size, real_type) - take(entering, inside, 0)), transpose(right)));
    const Tensor leaving = take(response, outside, 1);
    Region region{step.outer,
                  take(leaving, given, 0) + matmul(step.solution, take(leaving, inside, 0))};
    steps_.push_back(std::move(step));
    return region;
  }

  const Assembly& assembly_;
  Tensor jumps_;
  Device device_;
  const std::function<void()>& check_in_;
  std::vector<const Group*> group_of_;
  std::vector<Elimination> steps_;
};

}  // namespace

SlabFit solve_by_dissection(const Assembly& assembly, const Tensor& jumps, Device device,
                            const std::function<void()>& check_in) {
  const Tensor waves = Dissection(assembly, jumps, device, check_in).waves();
  SlabFit fit;
  Tensors weights;
  for (const Group& group : assembly.groups) {
    if (!group.has_networks()) continue;
    const Tensor in = reshape(slice(waves, 0, group.first_row * port_width,
                                    (group.first_row + group.rows()) * port_width),
                              {group.blocks, -1});
    const Tensor solution = matmul(in, group.response.receive);
    weights.push_back(assembly.weights_of(group, solution));
    fit.energy += squared_norm(solution);
    fit.mismatch += squared_norm(matmul(in, group.response.in_misfit) * group.significance);
  }
  fit.weights = concatenate(weights, 0);
  return fit;
}

}  // namespace poynting::waves
