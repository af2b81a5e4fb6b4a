#include "engine/gpu_stepper.h"

#include <poynting/fdtd/internal/setup/memory.h>

#include <bit>

#include "kernels/launches.h"

namespace poynting::fdtd {
namespace {

using autodiff::GpuKernels;

/// A batch is made up of graphs whose steps are powers of two, up to this one.
constexpr std::uint64_t max_graph_steps = 64;

Int quotient_up(Int value, Int divisor) { return (value + divisor - 1) / divisor; }

/// Some batches as the kernels read them, in four uploads.
class ResidentBatches {
 public:
  ResidentBatches(std::span<const Advance> advances, const void* coefficients, Device device) {
    std::vector<double> signals;
    std::vector<Int> rows;
    for (const auto& [state, batch] : advances) {
      signals.insert(signals.end(), batch.signals.begin(), batch.signals.end());
      for (const Recording& recording : batch.recordings)
        rows.insert(rows.end(), recording.rows.begin(), recording.rows.begin() + batch.steps);
    }
    const Int* next_rows = keep(rows, device);
    std::vector<ResidentRecording> recordings;
    for (const auto& [state, batch] : advances) {
      for (const Recording& recording : batch.recordings) {
        recordings.push_back({address<Run>(recording.tap->resident_runs),
                              address<Int>(recording.tap->resident_first_in_row), next_rows,
                              recording.destination()});
        next_rows += batch.steps;
      }
    }
    const double* next_signals = keep(signals, device);
    const ResidentRecording* next_recordings = keep(recordings, device);
    std::vector<ResidentBatch> batches;
    for (const auto& [state, batch] : advances) {
      ResidentBatch& own = batches.emplace_back(
          ResidentBatch{address<void>(state), coefficients, batch.first_step, next_signals,
                        batch.signal_columns(), next_recordings, std::ssize(batch.recordings)});
      for (int half = 0; half < 2 && batch.is_driven(); ++half)
        own.drives[half] = batch.drive->halves[half].list;
      next_signals += batch.signals.size();
      next_recordings += batch.recordings.size();
    }
    first = keep(batches, device);
  }

  const ResidentBatch* first = nullptr;

 private:
  template <class Item>
  const Item* keep(const std::vector<Item>& items, Device device) {
    return items.empty() ? nullptr : address<Item>(tables_.emplace_back(resident(items, device)));
  }

  Tensors tables_;
};

}  // namespace

GpuStepper::GpuStepper(GpuKernels kernels, const Stencil& stencil, const Loads& loads,
                       DType precision, Device device)
    : kernels_(std::move(kernels)),
      stencil_(stencil),
      loads_(loads),
      device_(device),
      resident_threads_(Int{kernels_.multiprocessors()} * resident_blocks *
                        GpuKernels::block_threads),
      row_vectors_(quotient_up(stencil.layout.length * static_cast<Int>(element_bytes(precision)),
                               vector_bytes)),
      cursor_(autodiff::own_zeros({{sizeof(Cursor) / sizeof(Int)}, DType::int64, device})) {}

Int GpuStepper::states_at_once() const {
  // With fewer vectors for each thread, a step's time is mostly that of its launches.
  constexpr Int vectors_per_thread = 8;
  const Layout& layout = stencil_.layout;
  return std::max<Int>(
      resident_threads_ * vectors_per_thread / (layout.planes * layout.rows * row_vectors_), 1);
}

// A small grid is fastest if all its blocks run at once. On a large one, an H100 is fastest with
// three or four vectors for each thread.
Int GpuStepper::rows_of_a_block(Int states) const {
  constexpr Int max_vectors_per_thread = 3;
  const Int rows = states * stencil_.layout.planes * stencil_.layout.rows;
  const Int blocks = resident_threads_ / GpuKernels::block_threads;
  const Int per_thread =
      std::min(quotient_up(quotient_up(rows, blocks) * row_vectors_, GpuKernels::block_threads),
               max_vectors_per_thread);
  return std::max<Int>(per_thread * GpuKernels::block_threads / row_vectors_, 1);
}

const std::function<void()>& GpuStepper::graph_for(Int states, Int steps) {
  std::function<void()>& graph = graphs_by_states_and_steps_[{states, steps}];
  if (graph) return graph;
  const Int rows = rows_of_a_block(states);
  const Int blocks = quotient_up(stencil_.layout.planes * stencil_.layout.rows, rows);
  std::vector<HalfStepLaunch> arguments;
  arguments.reserve(steps);
  std::vector<GpuKernels::Launch> launches;
  for (Int step = 0; step < steps; ++step) {
    arguments.push_back({stencil_, loads_, blocks, rows, address<Cursor>(cursor_), step});
    for (const char* kernel : {"advance_h", "advance_e"})
      launches.push_back({kernel, states * blocks * GpuKernels::block_threads, &arguments.back()});
  }
  graph = kernels_.capture(launches);
  return graph;
}

// The tables may go before the graphs have run, as whatever takes their memory follows on the
// stream.
void GpuStepper::advance(std::span<const Advance> advances, const void* coefficients) {
  const ResidentBatches batches(advances, coefficients, device_);
  const std::scoped_lock lock(mutex_);
  const Int all_steps = advances[0].batch.steps;
  for (Int done = 0; done < all_steps;) {
    const auto steps = static_cast<Int>(
        std::bit_floor(std::min<std::uint64_t>(all_steps - done, max_graph_steps)));
    const CursorLaunch launch{address<Cursor>(cursor_), {batches.first, done}};
    kernels_.launch("set_cursor", 1, &launch);
    graph_for(std::ssize(advances), steps)();
    done += steps;
  }
}

}  // namespace poynting::fdtd
