#include "solving/marching.h"

#include <poynting/autodiff/internal/gpu.h>

namespace poynting::waves {
namespace {

/// Sweeps in float32 are twice as fast, and reduce a residual by about this much. The residual that
/// they leave is found in float64, and swept again.
constexpr double float32_gain = 4e-7;
constexpr Int max_sweeps = 400;
constexpr int max_refinements = 4;

}  // namespace

Marching::Wiring::Wiring(const Assembly& assembly, int colour, Int first_of_second, DType dtype,
                         Device device)
    : colour_(colour) {
  const std::array<Int, 3> firsts{0, first_of_second, std::ssize(assembly.source)};
  const Int others = firsts[2 - colour] - firsts[1 - colour];
  Indices sources;
  // The terms are a row of the other colour, another row of this one, and the row itself.
  std::array<Indices, 3> rows;
  std::array<std::vector<double>, 3> factors;
  for (Int row = firsts[colour]; row < firsts[colour + 1]; ++row) {
    const Int source = assembly.source[row];
    const int from = source < first_of_second ? 0 : 1;
    if (from != colour && assembly.through[row] == 1) {
      sources.push_back(source - firsts[from]);
      continue;
    }
    sources.push_back(others + std::ssize(rows[0]));
    for (const int term : {0, 1}) {
      const bool holds = (from == colour) == (term == 1);
      rows[term].push_back(holds ? source - firsts[from] : 0);
      factors[term].push_back(holds ? assembly.through[row] : 0);
    }
    rows[2].push_back(row - firsts[colour]);
    factors[2].push_back(assembly.back[row]);
  }
  sources_ = to(matrix_of(sources, 1), device);
  for (int term = 0; term < 3; ++term) {
    const bool is_zero =
        std::ranges::all_of(factors[term], [](double factor) { return factor == 0; });
    if (rows[term].empty() || (is_zero && term < 2)) continue;
    terms_.push_back(
        {term == 0 ? 1 - colour : colour, to(matrix_of(rows[term], 1), device),
         to(contiguous(tile(cast(matrix_of(factors[term], 1), dtype), {1, port_width})), device)});
  }
}

Tensor Marching::Wiring::operator()(const Halves& out) const {
  const autodiff::TrustedIndices from_the_assembly;
  Tensor mixed;
  for (const auto& [colour, rows, factors] : terms_) {
    const Tensor term = gather(out[colour], rows, 0) * factors;
    mixed = mixed.defined() ? mixed + term : term;
  }
  return gather(mixed.defined() ? concatenate({out[1 - colour_], mixed}, 0) : out[1 - colour_],
                sources_, 0);
}

Marching::Marching(const Assembly& assembly, Device device, const autodiff::Ranks& ranks)
    : assembly_(assembly), device_(device), ranks_(ranks) {
  for (const Group& group : assembly.groups) {
    Response response = group.response;
    for (Tensor* matrix : {&response.emit, &response.scatter, &response.hold, &response.receive,
                           &response.state_misfit, &response.in_misfit, &response.advance}) {
      if (matrix->defined()) *matrix = to(contiguous(*matrix), device);
    }
    // The turn spreads the groups that have few blocks over the ranks.
    const Int turn = (ranks.rank() + std::ssize(parts_)) % ranks.count();
    parts_.push_back({group, response, cast(response.scatter, DType::float32),
                      group.blocks * turn / ranks.count(),
                      group.blocks * (turn + 1) / ranks.count()});
    if (group.colour == 0) boundary_ += group.rows();
  }
  for (const int colour : {0, 1}) {
    wirings_.emplace_back(assembly, colour, boundary_, real_type, device);
    coarse_wirings_.emplace_back(assembly, colour, boundary_, DType::float32, device);
  }
}

Tensors Marching::completed(const std::vector<std::pair<const Part*, Tensor>>& own) const {
  Tensors all;
  for (const auto& [part, values] : own)
    all.push_back(ranks_.is_alone() ? values
                                    : pad(values, 0, part->first, part->group.blocks - part->end));
  return ranks_.is_alone() ? all : ranks_.sum(all);
}

Tensor Marching::leaving(int colour, DType dtype,
                         const std::function<Tensor(const Part&)>& of_part) const {
  std::vector<std::pair<const Part*, Tensor>> own;
  for (const Part& part : parts_) {
    if (part.group.colour == colour) own.emplace_back(&part, of_part(part));
  }
  if (own.empty()) return to(zeros({0, port_width}, dtype), device_);
  Tensors rows = completed(own);
  for (Tensor& each : rows) each = reshape(each, {-1, port_width});
  return rows.size() == 1 ? rows[0] : concatenate(rows, 0);
}

Marching::Halves Marching::exchanged(const std::function<Tensor(const Part&)>& of_part) const {
  const Halves out{leaving(0, real_type, of_part), leaving(1, real_type, of_part)};
  return {wirings_[0](out), wirings_[1](out)};
}

Tensor Marching::own_ports(const Part& part, const Halves& waves) const {
  const Group& group = part.group;
  const Int each = group.ports() / port_width, start = group.first_row - group.colour * boundary_;
  return reshape(slice(waves[group.colour], 0, start + part.first * each, start + part.end * each),
                 {part.end - part.first, group.ports()});
}

Marching::Halves Marching::swept(const Halves& right, double tolerance) const {
  Halves in = right, out{zeros_like(right[0]), zeros_like(right[1])};
  for (Int sweep = 1; sweep <= max_sweeps; ++sweep) {
    const Halves before = in;
    for (const int colour : {0, 1}) {
      if (sweep > 1 || colour > 0) in[colour] = right[colour] + coarse_wirings_[colour](out);
      out[colour] = leaving(colour, DType::float32, [&](const Part& part) {
        return matmul(own_ports(part, in), part.coarse);
      });
    }
    if (sweep % 2 == 0 && !(norm(in[0] - before[0]).item() > tolerance)) break;
  }
  return in;
}

std::pair<Marching::Halves, double> Marching::settled(const Halves& right,
                                                      double least_energy) const {
  const auto size_of = [](const Halves& x) {
    return std::sqrt(squared_norm(x[0]) + squared_norm(x[1]));
  };
  Halves in, residual = right;
  double size = size_of(right);
  // What sweeps leave undone turns into static charge, which adds up over the slabs.
  const Resolution& resolution = assembly_.mesh.resolution;
  const double tolerance = std::min(0.3, 5 / static_cast<double>(resolution.slabs)) *
                           resolution.cut * std::max(size, std::sqrt(least_energy));
  if (!(size > tolerance)) return {right, size * size};
  for (int round = 0; round < max_refinements && size > tolerance; ++round) {
    const auto scaled = [&](int colour) {
      return cast(residual[colour] * (1 / size), DType::float32);
    };
    const Halves change = swept({scaled(0), scaled(1)}, std::max(tolerance / size, float32_gain));
    for (const int colour : {0, 1}) {
      const Tensor own = cast(change[colour], real_type) * size;
      in[colour] = round == 0 ? own : in[colour] + own;
    }
    residual = exchanged(
        [&](const Part& part) { return matmul(own_ports(part, in), part.response.scatter); });
    for (const int colour : {0, 1}) residual[colour] += right[colour] - in[colour];
    size = size_of(residual);
  }
  return {{in[0] + residual[0], in[1] + residual[1]}, size * size};
}

SlabFit Marching::step(Tensors& states, const Tensor& jumps, double least_energy) const {
  const auto own_state = [&](const Part& part) {
    return to(slice(states[&part - parts_.data()], 0, part.first, part.end), device_);
  };
  Halves right =
      exchanged([&](const Part& part) { return matmul(own_state(part), part.response.emit); });
  right[0] += slice(jumps, 0, 0, boundary_);
  right[1] += slice(jumps, 0, boundary_, jumps.size(0));
  SlabFit fit;
  Halves in;
  std::tie(in, fit.disagreement) = settled(right, least_energy);

  std::vector<std::pair<const Part*, Tensor>> own;
  Tensor mismatch = to(zeros({}, real_type), device_), energy = mismatch;
  for (const Part& part : parts_) {
    const Response& response = part.response;
    const Tensor state = own_state(part), ports = own_ports(part, in);
    const Tensor solution = matmul(state, response.hold) + matmul(ports, response.receive);
    own.emplace_back(&part,
                     part.group.has_networks() ? matmul(solution, response.advance) : solution);
    if (!part.group.has_networks()) continue;
    own.emplace_back(&part,
                     reshape(assembly_.weights_of(part.group, solution),
                             {solution.size(0), part.group.block_size() * 2 * assembly_.width}));
    mismatch +=
        sum(square((matmul(state, response.state_misfit) + matmul(ports, response.in_misfit)) *
                   slice(part.group.significance, 0, part.first, part.end)));
    energy += sum(square(solution));
  }
  const Tensors all = completed(own);
  Tensors weights;
  for (std::size_t i = 0, next = 0; i < parts_.size(); ++i) {
    states[i] = all[next++];
    if (parts_[i].group.has_networks())
      weights.push_back(reshape(all[next++], {-1, 2 * assembly_.width}));
  }
  fit.weights = to(concatenate(weights, 0), Device::cpu());
  std::array sums{mismatch.item(), energy.item()};
  ranks_.sum(sums);
  fit.mismatch = sums[0];
  fit.energy = sums[1];
  return fit;
}

}  // namespace poynting::waves
