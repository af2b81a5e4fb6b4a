#include <poynting/autodiff/ops.h>
#include <poynting/fdtd/internal/engine/halos.h>

#include <numeric>
#include <utility>

namespace poynting::fdtd {
namespace {

using Message = autodiff::Ranks::Message;

Batch steps_of(const Batch& batch, Int first, Int count) {
  const Int columns = batch.signal_columns();
  Batch part{batch.first_step + first, count, batch.drive,
             batch.signals.subspan(first * columns, count * columns)};
  for (const Recording& recording : batch.recordings) {
    const auto rows = recording.rows.begin() + first;
    if (std::any_of(rows, rows + count, [](Int row) { return row >= 0; }))
      part.recordings.push_back(
          {recording.tap, {rows, rows + count}, recording.values, recording.sums});
  }
  return part;
}

std::span<std::byte> all_bytes(const Tensor& values) {
  return bytes_in(values, {0, values.size()});
}

}  // namespace

Halos::Halos(const UpdateCoefficients& whole, const Engine& engine, const autodiff::Ranks& ranks)
    : whole_(whole), engine_(engine), ranks_(ranks) {
  const auto& [first, count, below, above] = engine.grid().storage.slab;
  const int rank = ranks.rank(), all = ranks.count();
  if (below > 0)
    faces_.push_back({0, (rank + all - 1) % all, parcel_of(below, below), parcel_of(0, below)});
  if (above > 0) {
    faces_.push_back({1, (rank + 1) % all, parcel_of(below + count - above, above),
                      parcel_of(below + count, above)});
  }
}

Halos::Parcel Halos::parcel_of(Int first_plane, Int count) const {
  std::vector<Span> spans;
  for (const StatePart& part : parts_of(engine_.grid(), first_plane, count))
    spans.push_back(part.span);
  if (const Int imaginary = engine_.grid().storage.imaginary; imaginary > 0) {
    for (const Span& span : std::vector(spans))
      spans.push_back({span.first + imaginary, span.count});
  }
  const Span in_place = engine_.device().is_gpu() ? Span{} : std::exchange(spans[0], {});
  Selection rest(std::move(spans), engine_.device());
  const Tensor packed = engine_.zeros({rest.size});
  return {in_place, std::move(rest), packed, to(packed, Device::cpu())};
}

void Halos::advance(const Tensor& state, const Batch& batch) const {
  if (faces_.empty()) return engine_.advance(state, batch);
  const Slab& slab = engine_.grid().storage.slab;
  const Int depth = std::max(slab.below, slab.above);
  for (Int first = 0; first < batch.steps; first += depth) {
    engine_.advance(state, steps_of(batch, first, std::min(depth, batch.steps - first)));
    exchange(state);
  }
}

void Halos::exchange(const Tensor& state) const {
  std::vector<Message> sent, received;
  Tensors leaving;
  for (const Face& face : faces_) {
    engine_.copy(state, face.sent.rest, face.sent.packed, Way::out_of_state);
    // A message's tag tells the side from which it was sent, as two ranks may meet on both.
    const int own = 2 * face.side, other = 2 - own;
    sent.push_back({face.neighbour, own,
                    all_bytes(leaving.emplace_back(to(face.sent.packed, Device::cpu())))});
    received.push_back({face.neighbour, other, all_bytes(face.received.on_host)});
    if (face.sent.in_place.count == 0) continue;
    sent.push_back({face.neighbour, own + 1, bytes_in(state, face.sent.in_place)});
    received.push_back({face.neighbour, other + 1, bytes_in(state, face.received.in_place)});
  }
  ranks_.exchange(sent, received);
  for (const Face& face : faces_)
    engine_.copy(state, face.received.rest, to(face.received.on_host, engine_.device()),
                 Way::into_state);
}

double Halos::energy(const Tensor& state) const {
  // Plane by plane, so that the sum's order does not depend on the ranks.
  const Storage& storage = engine_.grid().storage;
  std::vector<double> planes(whole_.storage.layout.planes);
  std::ranges::copy(engine_.energies(state), planes.begin() + storage.slab.first);
  ranks_.sum(planes);
  return std::accumulate(planes.begin(), planes.end(), 0.0);
}

}  // namespace poynting::fdtd
