#include "gradient/adjoint.h"

#include <omp.h>
#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/setup/memory.h>

#include "engine/sweep.h"
#include "gradient/passes.h"
#include "monitors/orders.h"

namespace poynting::fdtd {
namespace {

/// The transpose of the traces. H's equation changes sign in the symmetric form, and is a step
/// late.
std::vector<Feed> feeds_of(const TraceMonitor& traces, const Mesh& mesh) {
  std::vector<Feed> feeds;
  for (Int column = 0; column < std::ssize(traces.columns); ++column) {
    for (const auto& [sample, weight] : traces.columns[column]) {
      feeds.push_back(
          {sample, column, (is_magnetic(sample.field) ? -weight : weight) / mesh.volume(sample)});
    }
  }
  return feeds;
}

/// Runs the batch that `next` gives for each pass, and gives them.
template <class Pass>
std::vector<Advance> advance_all(const Engine& engine, std::vector<Pass>& passes,
                                 Advance (Pass::*next)(Int), Int segment) {
  std::vector<Advance> advances;
  advances.reserve(passes.size());
  for (Pass& pass : passes) advances.push_back((pass.*next)(segment));
  engine.advance(advances);
  return advances;
}

}  // namespace

Adjoint::Adjoint(const SimulationSetup& setup, const IndexBox& nodes, bool with_permeability,
                 double history_bytes)
    : setup_(setup),
      grid_(setup, changeable_blocks(setup.mesh, nodes, with_permeability)),
      engine_(grid_, setup.precision, setup.device),
      traces_(setup),
      trace_tap_(setup.mesh, grid_.storage, traces_.blocks(), setup.device),
      trace_drive_(grid_, feeds_of(traces_, setup.mesh), setup.device) {
  double columns = static_cast<double>(trace_tap_.columns);
  for (int magnetic = 0; magnetic <= (with_permeability ? 1 : 0); ++magnetic) {
    const std::vector<Block> blocks = blocks_in(setup.mesh, nodes, magnetic == 1);
    regions_.emplace_back(grid_, nodes, blocks);
    columns += static_cast<double>(
        region_taps_.emplace_back(setup.mesh, grid_.storage, blocks, setup.device).columns);
  }
  for (const Shot& shot : setup.shots) {
    const Excitation excitation(setup, grid_, shot);
    std::vector<Sample> fed;
    for (const Feed& feed : excitation.feeds) fed.push_back(feed.sample);
    sources_.push_back({excitation,
                        {grid_, excitation.feeds, setup.device, shot.wave_vector},
                        {setup.mesh, grid_.storage, blocks_of(fed), setup.device}});
    if (shot.pulse) sources_.back().oblique.emplace(Orders(setup), grid_, shot);
  }
  const auto steps = static_cast<double>(setup.mesh.steps);
  const double balanced = std::sqrt(steps * static_cast<double>(grid_.state_size) / columns);
  const double affordable = history_bytes / (static_cast<double>(setup.shots.size()) * columns *
                                             element_bytes(setup.precision));
  segment_ =
      std::lround(std::ceil(steps / std::ceil(steps / std::max({balanced, affordable, 1.0}))));
}

std::vector<TensorType> Adjoint::result_types() const {
  std::vector<TensorType> types{
      {{std::ssize(sources_), setup_.mesh.steps, std::ssize(traces_.columns)}, DType::float64}};
  for (std::size_t shot = 0; shot < sources_.size(); ++shot) {
    types.insert(types.end(), kept_count() - std::ssize(region_taps_),
                 {{grid_.state_size}, setup_.precision});
    for (const Tap& tap : region_taps_)
      types.push_back({{segment_ + 1, tap.columns}, setup_.precision});
  }
  return types;
}

double Adjoint::bytes() const {
  double values = 3.0 * static_cast<double>(grid_.state_size), total = 0;
  for (const Tap& tap : region_taps_)
    values += static_cast<double>((segment_ + 1 + sum_count) * tap.columns);
  for (const TensorType& type : result_types()) total += bytes_of(type);
  return total + static_cast<double>(shots_at_once()) * values * element_bytes(setup_.precision) +
         2 * grid_.table_bytes();
}

Engine Adjoint::engine_for(const Parameters& at) const {
  std::vector<double> coefficients = grid_.coefficients;
  for (const Region& region : regions_) region.apply(at.cells, coefficients);
  return engine_.with_coefficients(coefficients);
}

Int Adjoint::shots_at_once() const {
  return std::min(engine_.states_at_once(), std::ssize(sources_));
}

/// On the CPU, grids too small to share among the threads run side by side.
void Adjoint::for_each_group(const std::function<void(Int, Int)>& work) const {
  const Int shots = std::ssize(sources_), size = shots_at_once();
  const int threads = static_cast<int>(std::min<Int>(shots, omp_get_max_threads()));
  if (engine_.device().is_gpu() || threads <= threads_for(grid_)) {
    for (Int first = 0; first < shots; first += size) work(first, std::min(first + size, shots));
    return;
  }
  std::vector<std::exception_ptr> failures(shots);
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (Int shot = 0; shot < shots; ++shot) {
    try {
      work(shot, shot + 1);
    } catch (...) {
      failures[shot] = std::current_exception();
    }
  }
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

Tensors Adjoint::forward(const Parameters& at) const {
  const Engine engine = engine_for(at);
  std::vector<Tensors> shots(sources_.size());
  for_each_group([&](Int first, Int end) {
    std::vector<ForwardPass> passes;
    for (Int shot = first; shot < end; ++shot) passes.emplace_back(*this, at, shot);
    for (Int segment = 0; segment < segment_count(); ++segment)
      advance_all(engine, passes, &ForwardPass::steps_of, segment);
    for (Int shot = first; shot < end; ++shot) shots[shot] = passes[shot - first].results();
  });
  Tensors traces, results(1);
  for (const Tensors& shot : shots) {
    traces.push_back(shot[0]);
    results.insert(results.end(), shot.begin() + 1, shot.end());
  }
  results[0] = stack(traces, 0);
  return results;
}

void Adjoint::backward(const Parameters& at, const Tensors& results,
                       const std::vector<double>& cotangent, Parameters& gradients) const {
  const Engine engine = engine_for(at);
  const std::size_t length = cotangent.size() / sources_.size();
  std::vector<Parameters> parts(sources_.size(), gradients);
  for_each_group([&](Int first, Int end) {
    std::vector<BackwardPass> passes;
    for (Int shot = first; shot < end; ++shot) {
      passes.emplace_back(*this, at, shot,
                          std::span(results).subspan(1 + shot * kept_count(), kept_count()),
                          std::span(cotangent).subspan(shot * length, length), parts[shot]);
      if (passes.back().is_idle()) passes.pop_back();
    }
    for (Int segment = segment_count() - 1; segment >= 0; --segment) {
      if (segment < segment_count() - 1)
        advance_all(engine, passes, &BackwardPass::recomputation_of, segment);
      const std::vector<Advance> advances =
          advance_all(engine, passes, &BackwardPass::adjoint_steps_of, segment);
      for (std::size_t i = 0; i < passes.size(); ++i) passes[i].finish(segment, advances[i].batch);
    }
  });
  const auto add = [](std::vector<double>& total, const std::vector<double>& part) {
    std::ranges::transform(total, part, total.begin(), std::plus{});
  };
  for (const Parameters& part : parts) {
    for (int property = 0; property < property_count; ++property)
      add(gradients.cells[property], part.cells[property]);
    add(gradients.amplitudes, part.amplitudes);
  }
}

}  // namespace poynting::fdtd
