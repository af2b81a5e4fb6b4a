#include <poynting/autodiff/ops.h>
#include <poynting/data/error.h>
#include <poynting/data/internal/digest.h>
#include <poynting/fdtd/internal/output/state_stream.h>
#include <poynting/fdtd/internal/setup/memory.h>

#include "output/stored_layout.h"

namespace poynting::fdtd {
namespace {

using autodiff::Ranks;
using Crc = std::uint32_t;

constexpr int checkpoint_tag = 4;
constexpr std::size_t piece_bytes = 4 << 20;

StoredLayout plane_of(const UpdateCoefficients& grid, Int plane) {
  return {grid, parts_of(grid, plane, 1)};
}

std::span<std::byte> bytes_of_row(const Tensor& row) { return bytes_in(row, {0, row.size()}); }

std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Hands each plane in turn from the rank that has it to the first.
class PlaneRelay {
 public:
  explicit PlaneRelay(const Simulation& simulation)
      : simulation_(simulation), engine_(simulation.engine()), ranks_(simulation.ranks()) {}

  [[nodiscard]] bool is_done() const { return plane_ == simulation_.grid().mesh.node_count(0); }

  /// A row on the CPU; undefined but on the first rank and the plane's own.
  Tensor next() {
    const UpdateCoefficients& whole = simulation_.grid();
    Slab slab = slab_of(whole.mesh, owner_, ranks_.count());
    if (plane_ == slab.first + slab.count) slab = slab_of(whole.mesh, ++owner_, ranks_.count());
    const Int plane = plane_++;
    Tensor row;
    if (ranks_.rank() == owner_) {
      const Selection own(plane_of(engine_.grid(), slab.below + plane - slab.first).spans(),
                          engine_.device());
      row = engine_.zeros({own.size});
      engine_.copy(simulation_.state, own, row, Way::out_of_state);
      row = to(row, Device::cpu());
      if (owner_ > 0)
        ranks_.exchange(std::array{Ranks::Message{0, checkpoint_tag, bytes_of_row(row)}}, {});
    } else if (ranks_.is_first()) {
      row = autodiff::own_zeros({{plane_of(whole, plane).size()}, engine_.precision()});
      ranks_.exchange({}, std::array{Ranks::Message{owner_, checkpoint_tag, bytes_of_row(row)}});
    }
    return row;
  }

 private:
  const Simulation& simulation_;
  const Engine& engine_;
  const Ranks& ranks_;
  Int plane_ = 0;
  int owner_ = 0;
};

/// `fill` gets each of this rank's planes, as counted in the whole grid, and a row for its values.
Tensor assembled(const Simulation& simulation,
                 const std::function<bool(Int plane, const Tensor& row)>& fill) {
  const Engine& engine = simulation.engine();
  const Ranks& ranks = simulation.ranks();
  const Slab slab = slab_of(simulation.grid().mesh, ranks.rank(), ranks.count());
  Tensor state = engine.new_state();
  for (Int i = 0; i < slab.count; ++i) {
    const Selection own(plane_of(engine.grid(), slab.below + i).spans(), engine.device());
    const Tensor row = autodiff::own_zeros({{own.size}, engine.precision()});
    if (!fill(slab.first + i, row)) return {};
    engine.copy(state, own, to(row, engine.device()), Way::into_state);
  }
  return state;
}

/// Where the numbers after the fields go, in the order of format 1; −1 for one that was always 0.
struct FirstFormatLoads {
  explicit FirstFormatLoads(const UpdateCoefficients& grid) {
    const Layout& layout = grid.storage.layout;
    const int last = grid.mesh.dimensions() - 1;
    Int listed = 0;
    IndexBox{{}, {layout.planes - 1, layout.rows - 1, 0}}.for_each([&](const Index& row) {
      for (Int i = 0; i < 3 * layout.length; ++i) {
        const Sample sample{field_along(static_cast<int>(i / layout.length), false),
                            moved(row, last, i % layout.length)};
        if (!grid.mesh.has(sample.field)) continue;
        if (grid.loaded[listed].sample != grid.storage.offset(sample)) {
          add_poles(grid, sample);
          continue;
        }
        last_values.push_back(grid.last_values + listed);
        for (Int n = 2 * Int{grid.loaded[listed].first_branch};
             n < 2 * Int{grid.loaded[listed + 1].first_branch}; ++n)
          branch_states.push_back(grid.branch_states + n);
        ++listed;
      }
    });
  }

  void add_poles(const UpdateCoefficients& grid, const Sample& sample) {
    const PoleRuns& all = grid.poles[0];
    const Int row = grid.storage.row_of(sample), k = grid.storage.place_in_row(sample);
    for (Int n = all.first_in_row[row]; n < all.first_in_row[row + 1]; ++n) {
      const PoleRun& run = all.runs[n];
      const Int group = k / granule - run.first_group;
      if (group < 0 || group >= run.groups || !grid.is_live(sample) ||
          run.sample + interleaved(k - run.first_group * granule, slots_of(grid.mesh.mode), 0) !=
              grid.storage.offset(sample))
        continue;
      const std::vector<physics::Pole> poles = grid.media.at(sample).poles;
      Int first = run.state + group * run.state_stride() + k % granule,
          second = first + (1 + run.first_order) * granule;
      if (!poles.empty()) last_values.push_back(first);
      for (const physics::Pole& pole : poles) {
        if (pole.resonance == 0) {
          branch_states.insert(branch_states.end(), {first += granule, -1});
        } else {
          branch_states.insert(branch_states.end(), {second, second + granule});
          second += 2 * granule;
        }
      }
    }
  }

  std::vector<Int> last_values, branch_states;
};

/// Format 1 starts with all the fields, and then has all the absorber's memory.
StoredLayout first_format_fields(const UpdateCoefficients& grid) {
  using enum StatePart::Kind;
  const Storage& storage = grid.storage;
  const Layout& layout = storage.layout;
  const Int rows = layout.first_row + (layout.planes + 1) * layout.plane_stride;
  const Int ends =
      storage.links[table_start(layout, grid.mesh.dimensions() - 1, false, link_count) + memory];
  return {grid,
          {{{0, rows}, fields},
           {{rows, ends - rows}, absorber_rows},
           {{ends, storage.size - ends}, absorber_ends}}};
}

}  // namespace

void send_state(const Simulation& simulation, const std::function<void(const Pieces&)>& write) {
  const Ranks& ranks = simulation.ranks();
  PlaneRelay relay(simulation);
  // The first rank asks for each plane. So no rank waits long, however slow the disk is.
  if (!ranks.is_first()) {
    while (ranks.of_first(0) > 0) relay.next();
    return;
  }
  std::string piece;
  try {
    write([&]() -> std::string_view {
      for (piece.clear(); piece.size() < piece_bytes && !relay.is_done();) {
        std::ignore = ranks.of_first(1);
        const Tensor row = relay.next();
        const std::string_view bytes = as_text(bytes_of_row(row));
        const Crc crc = data::crc32_of(bytes);
        piece.append(bytes).append(as_text(std::as_bytes(std::span(&crc, 1))));
      }
      return piece;
    });
  } catch (const RunError&) {
    std::ignore = ranks.of_first(0);
    throw;
  }
  std::ignore = ranks.of_first(0);
}

Tensor read_state(data::Hdf5Appendix& appendix, const Simulation& simulation) {
  const auto element = static_cast<Int>(element_bytes(simulation.engine().precision()));
  Int offset = 0, planes_passed = 0;
  return assembled(simulation, [&](Int plane, const Tensor& row) {
    for (; planes_passed < plane; ++planes_passed)
      offset += plane_of(simulation.grid(), planes_passed).size() * element + Int{sizeof(Crc)};
    const std::span<std::byte> bytes = bytes_of_row(row);
    Crc crc = 0;
    return appendix.read(offset, bytes) &&
           appendix.read(offset + std::ssize(bytes), std::as_writable_bytes(std::span(&crc, 1))) &&
           crc == data::crc32_of(as_text(bytes));
  });
}

Tensor migrated_state(const Tensor& stored, const Simulation& simulation) {
  const UpdateCoefficients& grid = simulation.grid();
  auto [places, branch_states] = FirstFormatLoads(grid);
  places.insert(places.end(), branch_states.begin(), branch_states.end());
  for (Int n = 0; n < wave_state_size * (std::ssize(grid.waves) - 1); ++n)
    places.push_back(grid.wave_states + n);
  const Selection selection(first_format_fields(grid).spans());
  const Int fields = selection.size;
  if (stored.shape() != Shape{fields + std::ssize(places)} ||
      stored.dtype() != simulation.engine().precision())
    return {};
  const Tensor whole = autodiff::own_zeros({{grid.state_size}, stored.dtype()});
  copy_on_cpu(whole, selection, stored, Way::into_state);
  for (Int n = 0; n < std::ssize(places); ++n) {
    if (places[n] >= 0)
      std::ranges::copy(bytes_in(stored, {fields + n, 1}), bytes_in(whole, {places[n], 1}).begin());
  }
  return assembled(simulation, [&](Int plane, const Tensor& row) {
    copy_on_cpu(whole, Selection(plane_of(simulation.grid(), plane).spans()), row,
                Way::out_of_state);
    return true;
  });
}

}  // namespace poynting::fdtd
