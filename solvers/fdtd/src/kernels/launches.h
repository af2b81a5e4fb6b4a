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

/// A thread updates the samples of so many bytes together.
inline constexpr int vector_bytes = 16;
/// The blocks of a half step that fit into the registers of a multiprocessor.
inline constexpr int resident_blocks = 2;

/// The launch for H or for E. It has `blocks` blocks for each batch, whose state and coefficients
/// take the place of the stencil's. A block takes consecutive rows.
struct HalfStepLaunch {
  Stencil stencil;
  Loads loads;
  Int blocks, rows_of_a_block;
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

/// There are `parts` threads for each sample of a row. Each adds up its turn of the samples, the
/// loaded samples, the runs of poles and the fluxes.
struct EnergyLaunch {
  Stencil stencil;
  Loads loads;
  double* sums;
  Int parts, first_row, end_row;
};

}  // namespace poynting::fdtd

#endif
