#include <poynting/fdtd/internal/engine/batch.h>
#include <poynting/fdtd/internal/setup/memory.h>

#include <numeric>
#include <utility>

namespace poynting::fdtd {

DrivenList resident(const DrivenSamples& lists, Device device, Tensors& tables) {
  return {address<Driven>(tables.emplace_back(resident(lists.samples, device))),
          address<Term>(tables.emplace_back(resident(lists.terms, device))),
          address<Int>(tables.emplace_back(resident(lists.first_in_row, device)))};
}

Drive::Drive(const UpdateCoefficients& grid, std::vector<Feed> feeds, Device device,
             const Vector& wave_vector)
    : seam(grid, wave_vector) {
  const auto of_h = std::ranges::stable_partition(
      feeds, [](const Feed& feed) { return !is_magnetic(feed.sample.field); });
  halves[1] = {driven_samples(grid, {of_h.begin(), of_h.end()})};
  feeds.erase(of_h.begin(), of_h.end());
  halves[0] = {driven_samples(grid, std::move(feeds))};
  for (Half& half : halves) half.list = resident(half, device, half.tables);
}

Tap::Tap(const Mesh& mesh, const Storage& storage, const std::vector<Block>& blocks, Device device)
    : first_in_row(storage.row_count() + 1) {
  std::optional<Sample> following;
  for (const Block& block : blocks) {
    block.for_each([&](const Sample& unwrapped) {
      const Sample sample = mesh.wrapped(unwrapped);
      const Int column = columns++;
      if (!storage.has_place_for(sample) || !storage.owns(sample)) return following.reset();
      if (sample != following) {
        runs.push_back({storage.offset(sample), column, 0});
        ++first_in_row[storage.row_of(sample) + 1];
      }
      ++runs.back().count;
      following = sample;
      ++following->at[mesh.dimensions() - 1];
    });
  }
  runs.shrink_to_fit();
  std::ranges::sort(runs, {}, &Run::sample);
  std::partial_sum(first_in_row.begin(), first_in_row.end(), first_in_row.begin());
  if (storage.imaginary > 0) {
    for (const Run& run : std::exchange(runs, {}))
      runs.insert(runs.end(),
                  {run, {run.sample + storage.imaginary, run.column + columns, run.count}});
    for (Int& first : first_in_row) first *= 2;
    columns *= 2;
  }
  if (!device.is_gpu()) return;
  resident_runs = resident(runs, device);
  resident_first_in_row = resident(first_in_row, device);
}

Selection::Selection(std::vector<Span> parts, Device device) : spans(std::move(parts)) {
  std::vector<Int> offsets;
  for (const auto& [first, count] : spans) {
    size += count;
    for (Int i = 0; device.is_gpu() && i < count; ++i) offsets.push_back(first + i);
  }
  if (device.is_gpu()) samples = resident(offsets, device);
}

std::span<std::byte> bytes_in(const Tensor& row, Span span) {
  const auto element = static_cast<std::size_t>(element_bytes(row.dtype()));
  return {address<std::byte>(row) + span.first * element, span.count * element};
}

void copy_on_cpu(const Tensor& state, const Selection& selection, const Tensor& row, Way way) {
  auto* next = address<std::byte>(row);
  const auto element = static_cast<std::size_t>(element_bytes(state.dtype()));
  const std::span<std::byte> all = bytes_in(state, {0, state.size()});
  for (const Span& span : selection.spans) {
    const std::span<std::byte> own = all.subspan(span.first * element, span.count * element);
    way == Way::out_of_state ? std::copy_n(own.data(), own.size(), next)
                             : std::copy_n(next, own.size(), own.data());
    next += own.size();
  }
}

}  // namespace poynting::fdtd
