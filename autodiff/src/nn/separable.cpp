#include <fmt/format.h>
#include <poynting/autodiff/internal/random.h>
#include <poynting/autodiff/internal/separable.h>
#include <poynting/autodiff/ops.h>

#include <cmath>
#include <numbers>

namespace poynting::nn {
namespace {

/// Products come in blocks of up to so many, as SOAP's cost grows with the cube of a matrix's side.
constexpr std::int64_t block_rank = 64;
constexpr double factor_gain = 1.5, output_gain = 0.1;

std::int64_t block_count(std::int64_t rank) { return (rank + block_rank - 1) / block_rank; }

/// A constant, then a cosine and a sine at each frequency. The faster ones are smaller, so that
/// all have slopes of like size.
Tensor waves_of(const Separable::Series& series, const Tensor& x) {
  std::vector<double> frequencies{0}, phases{std::numbers::pi / 2};
  for (std::int64_t i = 0; i < series.count; ++i) {
    frequencies.insert(frequencies.end(), 2, series.spacing * static_cast<double>(i + 1));
    phases.insert(phases.end(), {std::numbers::pi / 2, 0});
  }
  const Shape row{1, std::ssize(phases)};
  const Tensor omega(frequencies, row, x.dtype());
  return sin(x * omega + Tensor(phases, row, x.dtype())) * (1 / sqrt(1 + square(omega)));
}

}  // namespace

std::vector<Parameter> Separable::initial_parameters(std::int64_t seed, DType dtype,
                                                     std::int64_t number) const {
  const Tensor key = autodiff::random_key(seed, -1 - number);
  std::vector<Parameter> parameters;
  const auto add = [&](std::string name, std::int64_t rows, std::int64_t columns, double gain) {
    const Tensor unit = autodiff::uniform(key, -1 - std::ssize(parameters), rows, columns, dtype);
    parameters.push_back({std::move(name), (unit - 0.5) * (2 * gain / std::sqrt(rows))});
  };
  const std::int64_t blocks = block_count(rank);
  for (std::int64_t block = 0; block < blocks; ++block) {
    const std::int64_t width = rank * (block + 1) / blocks - rank * block / blocks;
    for (std::size_t i = 0; i < series.size(); ++i)
      add(fmt::format("products{}.factor{}", block, i), 2 * series[i].count + 1, width,
          factor_gain);
    add(fmt::format("products{}.weight", block), width, outputs, output_gain);
  }
  return parameters;
}

std::int64_t Separable::parameter_count() const {
  std::int64_t for_each_product = outputs;
  for (const Series& each : series) for_each_product += 2 * each.count + 1;
  return rank * for_each_product;
}

std::size_t Separable::tensor_count() const { return block_count(rank) * (series.size() + 1); }

Tensor Separable::operator()(std::span<const Tensor> parameters, const Tensors& columns) const {
  Tensors waves;
  for (const Series& each : series) waves.push_back(waves_of(each, columns[waves.size()]));
  Tensor total;
  for (auto next = parameters.begin();
       next != parameters.begin() + static_cast<std::ptrdiff_t>(tensor_count());) {
    Tensor products = matmul(waves[0], *next++);
    for (const Tensor& own : std::span(waves).subspan(1)) products *= matmul(own, *next++);
    const Tensor part = matmul(products, *next++);
    total = total.defined() ? total + part : part;
  }
  return total;
}

}  // namespace poynting::nn
