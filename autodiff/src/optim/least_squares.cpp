#include <poynting/autodiff/internal/least_squares.h>
#include <poynting/autodiff/ops.h>

#include <cmath>
#include <map>

#include "cpu/flush_subnormals.h"
#include "debug/profile.h"
#include "ops/compound.h"
#include "optim/damped_system.h"

namespace poynting::optim {
namespace {

using namespace autodiff;

constexpr int max_dampings = 6;
constexpr double rise = 4, fall = 2;
constexpr double min_damping = 1e-15, max_damping = 1e6;
/// The fraction of a step at which the residuals' curvature along it is measured.
constexpr double probe = 0.1;
/// An acceleration larger than this fraction of the step means that the expansion has failed.
constexpr double max_bend = 0.75;

/// Where the factors of one parameter's rows are among a function's outputs.
struct Pair {
  std::optional<std::size_t> left;
  std::size_t right;
};
using PairsByParameter = std::map<std::size_t, std::vector<Pair>>;

Tensor squares_of(const Tensors& residuals) {
  Tensor total = sum(square(residuals[0]));
  for (const Tensor& matrix : std::span(residuals).subspan(1)) total += sum(square(matrix));
  return total;
}

Tensors moved(Tensors parameters, const Tensor& step) {
  std::int64_t first = 0;
  for (Tensor& parameter : parameters) {
    parameter += reshape(slice(step, 0, first, first + parameter.size()), parameter.shape());
    first += parameter.size();
  }
  return parameters;
}

Tensors columns_in(const Tensors& matrices) {
  Tensors columns;
  for (const Tensor& matrix : matrices)
    columns = joined(columns, split(matrix, std::vector<std::int64_t>(matrix.size(1), 1), 1));
  return columns;
}

}  // namespace

struct LevenbergMarquardt::State {
  State(TensorFunction given, std::size_t count, CompileOptions compilation, Ranks all)
      : ranks(all),
        function(std::move(given)),
        options(std::move(compilation)),
        residuals(compile(function, options)),
        factors(compile([this, count](const Tensors& in) { return with_factors(in, count); },
                        options)) {}

  /// Gives each column of residuals and its factors, and notes where they are.
  Tensors with_factors(const Tensors& inputs, std::size_t count) {
    Tensors outputs;
    const auto put = [&](const Tensor& tensor) {
      outputs.push_back(tensor);
      return outputs.size() - 1;
    };
    blocks.clear();
    for (const Tensor& column : columns_in(function(inputs))) {
      Block& block = blocks.emplace_back(Block{put(column)});
      const auto all = row_factors(column, part_of(inputs, 0, count));
      for (std::size_t parameter = 0; parameter < count; ++parameter) {
        if (!all[parameter]) slopes.try_emplace(parameter, compile_slopes(parameter));
        for (const auto& [left, right] : all[parameter].value_or(std::vector<RowFactors>())) {
          block.pairs[parameter].push_back(
              {left.defined() ? std::optional(put(left)) : std::nullopt, put(right)});
        }
      }
    }
    for (Block& block : blocks)
      std::erase_if(block.pairs, [&](const auto& entry) { return slopes.contains(entry.first); });
    return outputs;
  }

  /// The function from (inputs…, a tangent of one parameter) to the slope of each block.
  [[nodiscard]] CompiledFunction compile_slopes(std::size_t parameter) const {
    const auto along = [this, parameter](const Tensors& in) {
      Tensors tangents(in.size() - 1);
      tangents[parameter] = in.back();
      return columns_in(jvp(function, part_of(in, 0, tangents.size()), {tangents}).derivatives[0]);
    };
    return compile(along, options);
  }

  /// Adds a parameter's columns of the Jacobian, with a forward pass for each of its elements.
  void add_columns(std::size_t parameter, Tensors inputs, std::vector<JacobianBlock>& jacobian) {
    const Timed timed("Jacobian columns, in forward mode");
    const Shape shape = inputs[parameter].shape();
    const Tensor places =
        to(reshape(arange(element_count(shape)), shape), inputs[parameter].device());
    std::vector<Tensors> columns(blocks.size());
    inputs.emplace_back();
    for (std::int64_t element = 0; element < places.size(); ++element) {
      inputs.back() = cast(places == element, DType::float64);
      for (std::size_t i = 0; const Tensor& column : slopes.at(parameter)(inputs))
        columns[i++].push_back(column);
    }
    for (std::size_t i = 0; i < blocks.size(); ++i)
      jacobian[i].factors[parameter] = {{{}, concatenate(columns[i], 1)}};
  }

  /// Hands the Jacobian to the system, and gives the residuals by block.
  Tensors linearize(const Tensors& parameters, const Tensors& data) {
    Tensors outputs = factors(joined(parameters, data)), values;
    for (Tensor& output : outputs) output = contiguous(output);
    std::vector<JacobianBlock> jacobian;
    for (const Block& block : blocks) {
      values.push_back(outputs[block.values]);
      JacobianBlock& rows = jacobian.emplace_back(JacobianBlock{values.back().size()});
      for (const auto& [parameter, pairs] : block.pairs) {
        for (const auto& [left, right] : pairs)
          rows.factors[parameter].push_back({left ? outputs[*left] : Tensor(), outputs[right]});
      }
    }
    for (const auto& entry : slopes) add_columns(entry.first, joined(parameters, data), jacobian);
    std::vector<std::int64_t> offsets{0};
    for (const Tensor& parameter : parameters) offsets.push_back(offsets.back() + parameter.size());
    if (const Device device = parameters[0].device(); !system) {
      system = device.is_gpu() ? damped_system_on_gpu(offsets, ranks, device)
                               : damped_system_on_cpu(offsets, ranks);
    }
    mean_curvature = system->linearize(jacobian) / static_cast<double>(offsets.back());
    return values;
  }

  /// The second derivative of the residuals along a step, by block.
  [[nodiscard]] Tensors curvature(const Tensors& parameters, const Tensors& data,
                                  const Tensor& step, Tensors here) const {
    const Tensors ahead = columns_in(residuals(joined(moved(parameters, step * probe), data)));
    const Tensors behind = columns_in(residuals(joined(moved(parameters, step * -probe), data)));
    for (std::size_t i = 0; i < here.size(); ++i)
      here[i] = (ahead[i] + behind[i] - 2 * here[i]) / (probe * probe);
    return here;
  }

  /// The rows of one column of residuals.
  struct Block {
    std::size_t values;
    PairsByParameter pairs;
  };

  Ranks ranks;
  TensorFunction function;
  CompileOptions options;
  CompiledFunction residuals, factors;
  /// Each parameter that has no row factors has such a function; see `compile_slopes`.
  std::map<std::size_t, CompiledFunction> slopes;
  std::vector<Block> blocks;
  std::unique_ptr<DampedSystem> system;
  double mean_curvature = 0;
};

LevenbergMarquardt::LevenbergMarquardt(TensorFunction residuals, std::size_t parameter_count,
                                       CompileOptions options, Ranks ranks)
    : state_(std::make_unique<State>(std::move(residuals), parameter_count, std::move(options),
                                     ranks)) {}
LevenbergMarquardt::LevenbergMarquardt(LevenbergMarquardt&&) noexcept = default;
LevenbergMarquardt::~LevenbergMarquardt() = default;

double LevenbergMarquardt::step(Tensors& parameters, const Tensors& data, const Tensors& fresh_data,
                                double damping) {
  State& state = *state_;
  const Ranks& ranks = state.ranks;
  const cpu::FlushSubnormals flush;
  const auto loss_at = [&](const Tensors& at) {
    double loss = (squares_of(state.residuals(joined(at, data))) +
                   squares_of(state.residuals(joined(at, fresh_data))))
                      .item();
    ranks.sum({&loss, 1});
    return loss;
  };
  const Tensors here = state.linearize(parameters, data);
  const double before = loss_at(parameters);
  for (int trial = 0; trial < max_dampings;
       ++trial, damping = std::min(damping * rise, max_damping)) {
    if (!state.system->factorize(damping * state.mean_curvature)) continue;
    const Tensor velocity = -state.system->solve(here);
    const Tensor acceleration =
        -state.system->solve(state.curvature(parameters, data, velocity, here));
    const Tensor bends_little =
        sum(square(acceleration)) < max_bend * max_bend * sum(square(velocity));
    Tensors next = moved(parameters, where(bends_little, velocity + acceleration * 0.5, velocity));
    if (!(loss_at(next) < before)) continue;
    parameters = std::move(next);
    return std::max(damping / fall, min_damping);
  }
  return damping;
}

}  // namespace poynting::optim
