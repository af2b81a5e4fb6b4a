#include "engine/gpu_stepper.h"

#include <poynting/fdtd/internal/setup/memory.h>

#include <bit>

#include "kernels/launches.h"

namespace poynting::fdtd {
namespace {

using autodiff::GpuKernels;

/// A batch is made up of graphs whose steps are powers of two, up to this one.
constexpr std::uint64_t max_graph_steps = 64;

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

GpuStepper::GpuStepper(GpuKernels kernels, const Stencil& stencil, const Loads& loads, Mode mode,
                       DType precision, Device device)
    : kernels_(std::move(kernels)),
      stencil_(stencil),
      loads_(loads),
      mode_(mode),
      device_(device),
      blocks_(Int{kernels_.multiprocessors()} *
              blocks_per_multiprocessor(static_cast<int>(element_bytes(precision)))),
      cursor_(autodiff::own_zeros({{sizeof(Cursor) / sizeof(Int)}, DType::int64, device})) {}

Int GpuStepper::states_at_once() const {
  // With fewer samples for each thread, a step's time is mostly that of its launches.
  constexpr Int samples_per_thread = 16;
  const Layout& layout = stencil_.layout;
  return std::max<Int>(blocks_ * GpuKernels::block_threads * samples_per_thread /
                           (layout.planes * layout.rows * layout.groups * granule),
                       1);
}

const std::function<void()>& GpuStepper::graph_for(Int states, Int steps) {
  Plan& plan = plans_by_states_[states];
  if (!plan.first_in_block[1].defined()) {
    plan.launches = launches_of_a_step(stencil_.layout, mode_, std::max<Int>(blocks_ / states, 1));
    for (const int which : {0, 1}) {
      plan.slices[which] = resident(plan.launches[which].slices, device_);
      plan.first_in_block[which] = resident(plan.launches[which].first_in_block, device_);
    }
  }
  std::function<void()>& graph = plan.graphs_by_steps[steps];
  if (graph) return graph;
  std::vector<SweepLaunch> arguments;
  for (Int step = 0; step < steps; ++step) {
    for (const int which : {0, 1}) {
      arguments.push_back({stencil_, loads_, address<RowSlice>(plan.slices[which]),
                           address<Int>(plan.first_in_block[which]), plan.launches[which].blocks(),
                           address<Cursor>(cursor_), step});
    }
  }
  std::vector<GpuKernels::Launch> launches;
  launches.reserve(arguments.size());
  for (const SweepLaunch& own : arguments)
    launches.push_back({"sweep_slices", states * own.blocks * GpuKernels::block_threads, &own});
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
