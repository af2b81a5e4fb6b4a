// The arguments of the GPU's kernels. It follows stencil.h.
#ifndef POYNTING_FDTD_LAUNCHES_H
#define POYNTING_FDTD_LAUNCHES_H

namespace poynting::fdtd {

struct ResidentRecording {
  const Run* runs;
  const Int* first_in_row;
  /// The destination's row after each step of the batch, or −1.
  const Int* rows;
  Destination destination;
};

/// All that a batch of steps has of its own. The lists are null without a drive.
struct ResidentBatch {
  void* state;
  const void* coefficients;
  Int first_step;
  const double* signals;
  Int signal_columns;
  const ResidentRecording* recordings;
  Int recording_count;
  DrivenList drives[2];
};

/// The batches that run side by side, and the steps of theirs that come before a graph's first.
struct Cursor {
  const ResidentBatch* batches;
  Int steps_done;
};

struct CursorLaunch {
  Cursor* cursor;
  Cursor value;
};

/// One of a step's two launches; see engine/gpu_tiles.h. It has `blocks` blocks for each batch,
/// whose state and coefficients take the place of the stencil's.
struct SweepLaunch {
  Stencil stencil;
  Loads loads;
  const RowSlice* slices;
  const Int* first_in_block;
  Int blocks;
  const Cursor* cursor;
  /// The step's number in its graph.
  Int step;
};

struct CopyLaunch {
  void *state, *row;
  /// Each column's place in the state.
  const Int* samples;
  Int columns;
};

/// A thread adds up the samples of every `parts`-th row that have one place in their rows, and
/// its turn of the loaded samples, the runs of poles and the fluxes.
struct EnergyLaunch {
  Stencil stencil;
  Loads loads;
  double* sums;
  Int parts, first_row, end_row;
};

}  // namespace poynting::fdtd

#endif
