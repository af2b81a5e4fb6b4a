#include <poynting/fdtd/internal/grid/update_coefficients.h>

#include <set>
#include <unordered_map>

#include "grid/absorber.h"
#include "grid/pole_runs.h"
#include "setup/materials.h"

namespace poynting::fdtd {
namespace {

class Builder {
 public:
  Builder(UpdateCoefficients& grid, const Loading& loading, const std::vector<Block>& changeable)
      : grid_(grid),
        mesh_(grid.mesh),
        loading_(loading),
        absorbers_(mesh_),
        last_(mesh_.dimensions() - 1),
        has_layer_loss_(has_conducting_layer(mesh_)),
        row_poles_(grid.storage.layout.groups) {
    for (const auto& [sample, correction] : grid.subcell->corrections) special_.push_back(sample);
    for (const auto& [sample, load] : loading.samples) special_.push_back(sample);
    std::ranges::sort(special_);
    for (const Block& block : changeable) {
      for (const Int i : block.indices[0]) {
        for (const Int j : last_ == 2 ? block.indices[1] : std::vector<Int>{0}) {
          unshared_.insert(mesh_.wrapped({block.field, {i, j, 0}}));
        }
      }
    }
  }

  /// Rows must come in order.
  void add_row(const Index& row, bool magnetic) {
    for (std::vector<double>& table : rows_)
      table.assign(grid_.storage.layout.groups * granule * fields_in(mesh_.mode, magnetic), 0);
    const std::size_t first_loaded = grid_.loaded.size();
    PoleRuns& poles = grid_.poles[magnetic ? 1 : 0];
    const Int first_run = poles.first_in_row.emplace_back(std::ssize(poles.runs));
    bool is_shared = true;
    for (int axis = 0; axis < 3; ++axis) {
      const Sample start{field_along(axis, magnetic), row};
      if (mesh_.has(start.field)) add_line(start);
      is_shared &= !unshared_.contains(start);
    }
    const Int gains = place_of(rows_[0], is_shared);
    grid_.row_media.push_back(gains);
    grid_.row_media.push_back(place_of(rows_[1], is_shared));
    for (std::size_t i = first_loaded; i < grid_.loaded.size(); ++i) grid_.loaded[i].gain += gains;
    for (PoleRun& run : std::span(poles.runs).subspan(first_run)) run.gain += gains;
  }

 private:
  void add_line(const Sample& start) {
    IndexBox line{start.at, start.at};
    line.last[last_] = grid_.storage.layout.length - 1;
    for (const int side : {0, 1}) {
      Index& end = side == 0 ? line.first : line.last;
      if (!mesh_.is_free({start.field, end})) end[last_] += 1 - 2 * side;
    }
    if (line.count(last_) == 0 || !mesh_.is_free({start.field, line.first})) return;
    next_special_ = std::ranges::lower_bound(special_, start);
    grid_.media.along(start.field, line,
                      [&](Int first, Int last, const EffectiveMedium& effective) {
                        if (effective.is_conductor) return;
                        add_stretch(start, first, last, effective);
                        for (const auto& [material, is_curved] : effective.cut_metals)
                          grid_.cut_metals[material] |= is_curved;
                      });
    row_poles_.flush([&](PoleRun run, const std::vector<double>& constants) {
      const Sample first{start.field, moved(start.at, last_, run.first_group * granule)};
      run.sample = grid_.storage.offset(first);
      run.gain = grid_.storage.place_among_coefficients(first);
      run.constants = place_of(constants, true);
      run.is_staggered = mesh_.is_staggered(start.field, last_) ? 1 : 0;
      run.area = 1;
      for (int axis = 0; axis < last_; ++axis) {
        run.area *=
            grid_.storage
                .profiles[table_start(grid_.storage.layout, axis,
                                      mesh_.is_staggered(start.field, axis), profile_count) +
                          interleaved(start.at[axis], profile_count, volume)];
      }
      grid_.poles[is_magnetic(start.field) ? 1 : 0].runs.push_back(run);
    });
  }

  void add_stretch(Sample sample, Int first, Int last, const EffectiveMedium& effective) {
    const std::array plain =
        coefficients_for({effective.capacity, grid_.damping_of(effective.conductivity)});
    const int fields = fields_in(mesh_.mode, is_magnetic(sample.field)),
              rank = rank_of(mesh_.mode, axis_of(sample.field));
    for (Int k = first; k <= last; ++k) {
      sample.at[last_] = k;
      while (next_special_ != special_.end() && *next_special_ < sample) ++next_special_;
      const bool is_special = next_special_ != special_.end() && *next_special_ == sample;
      const bool is_plain = !is_special && !has_layer_loss_ && effective.poles.empty();
      const std::array own =
          is_plain ? plain : coefficients_for(add_sample(sample, effective, is_special));
      for (const int which : {0, 1}) rows_[which][interleaved(k, fields, rank)] = own[which];
    }
  }

  /// Adds the sample's poles and loads, and gives its response with them.
  Response add_sample(const Sample& sample, const EffectiveMedium& effective, bool is_special) {
    const Corrections& corrections = grid_.subcell->corrections;
    const auto corrected = is_special ? corrections.find(sample) : corrections.end();
    const auto loaded = is_special ? loading_.samples.find(sample) : loading_.samples.end();
    const Correction correction = corrected != corrections.end() ? corrected->second : Correction();
    const Loading::Load& load = loaded != loading_.samples.end() ? loaded->second : no_load_;
    const Absorption absorption = absorbers_.at(sample);
    const bool is_listed = !load.branches.empty() || !load.waves.empty();
    if (is_listed) {
      grid_.loaded.push_back(
          {grid_.storage.offset(sample), grid_.storage.place_among_coefficients(sample),
           static_cast<int>(grid_.branches.size()), static_cast<int>(grid_.wave_numbers.size()),
           absorption.width * mesh_.volume(sample)});
    }
    Response response = load.response;
    const auto add_branch = [&](const Branch& branch) {
      response.damping += branch.conductance / 2;
      is_listed ? grid_.branches.push_back(branch) : row_poles_.add(sample.at[last_], branch);
    };
    const auto add_medium = [&](const EffectiveMedium& medium, double factor) {
      const double dt = mesh_.time_step;
      response.capacity += factor * medium.capacity;
      response.damping +=
          factor * (grid_.damping_of(medium.conductivity) + medium.capacity * absorption.loss / 2);
      for (const physics::Pole& pole : medium.poles) {
        const double inductance = 1 / (factor * pole.strength * dt * dt);
        const double damping = pole.damping * dt + pole.inertia * absorption.pole_damping;
        add_branch(branch_of(pole.inertia * inductance, inductance * damping,
                             inductance * std::pow(pole.resonance * dt, 2)));
      }
    };
    add_medium(effective, correction.factor);
    if (correction.surface > 0) {
      add_medium(skin_of(*correction.metal), correction.surface);
      grid_.storage.layout.has_magnetic_loss = 1;
    }
    for (const Branch& branch : load.branches) add_branch(branch);
    std::ranges::copy(load.waves, std::back_inserter(grid_.wave_numbers));
    return response;
  }

  const EffectiveMedium& skin_of(const Material& conductor) {
    const auto [conductivity, permeability, thickness, roughness] = conductor.metal;
    const auto [entry, is_new] =
        skins_.try_emplace({conductivity, permeability, thickness, roughness});
    if (is_new) {
      const physics::Medium depth = skin_depth_of(conductor.metal, mesh_.band);
      entry->second = {depth.permittivity, depth.conductivity, depth.poles};
    }
    return entry->second;
  }

  Int place_of(const std::vector<double>& row, bool is_shared) {
    std::vector<double>& pool = grid_.coefficients;
    if (is_shared) {
      const std::string_view bytes(reinterpret_cast<const char*>(row.data()),
                                   row.size() * sizeof(double));
      const auto [known, is_new] =
          places_.try_emplace(std::hash<std::string_view>{}(bytes), std::ssize(pool));
      if (!is_new && std::equal(row.begin(), row.end(), pool.begin() + known->second))
        return known->second;
    }
    pool.insert(pool.end(), row.begin(), row.end());
    return std::ssize(pool) - std::ssize(row);
  }

  UpdateCoefficients& grid_;
  const Mesh& mesh_;
  const Loading& loading_;
  const AbsorberProfiles absorbers_;
  const Loading::Load no_load_;
  int last_;
  bool has_layer_loss_;
  RowPoles row_poles_;
  std::map<std::array<double, 4>, EffectiveMedium> skins_;
  std::set<Sample> unshared_;
  std::unordered_map<std::size_t, Int> places_;
  /// The gains and the losses of the row in hand.
  std::array<std::vector<double>, 2> rows_;
  /// The samples with a correction or a load, in order.
  std::vector<Sample> special_;
  std::vector<Sample>::const_iterator next_special_;
};

template <class Item>
double bytes_of(const std::vector<Item>& items) {
  return static_cast<double>(items.size() * sizeof(Item));
}

}  // namespace

UpdateCoefficients::UpdateCoefficients(const Problem& problem, const Mesh& on_mesh,
                                       const std::vector<Block>& changeable,
                                       std::shared_ptr<const Subcell> model)
    : mesh(on_mesh),
      storage(on_mesh),
      subcell(model ? std::move(model) : std::make_shared<const Subcell>(problem, on_mesh)),
      media(subcell->placement) {
  Loading loading;
  add_mur_boundaries(mesh, media, loading);
  add_circuits(problem, mesh, loading);
  Builder builder(*this, loading, changeable);
  row_media.reserve(4 * storage.row_count());
  IndexBox{{}, {storage.layout.planes - 1, storage.layout.rows - 1, 0}}.for_each(
      [&](const Index& row) {
        first_loaded.push_back(std::ssize(loaded));
        for (const bool magnetic : {false, true}) builder.add_row(row, magnetic);
      });
  for (const Loading::Wave& wave : loading.waves) {
    MurWave& constants = waves.emplace_back(wave.constants);
    constants.first_term = std::ssize(wave_terms);
    for (const auto& [heard, weight] : wave.terms) wave_terms.push_back({heard, weight});
    constants.first_corner_term = std::ssize(wave_terms);
    for (const auto& [heard, weight] : wave.corner_terms) wave_terms.push_back({heard, weight});
  }
  waves.push_back({std::ssize(wave_terms)});
  unit_gain_ = std::ssize(coefficients);
  coefficients.push_back(1);
  close_loads();
}

UpdateCoefficients::UpdateCoefficients(const UpdateCoefficients& whole, const Slab& slab)
    : mesh(whole.mesh),
      storage(mesh, slab),
      subcell(whole.subcell),
      media(whole.media),
      coefficients(whole.coefficients),
      waves(whole.waves),
      wave_terms(whole.wave_terms),
      unit_gain_(whole.unit_gain_) {
  storage.layout.has_magnetic_loss = whole.storage.layout.has_magnetic_loss;
  const Layout& layout = storage.layout;
  for (Int own = 0; own < storage.row_count(); ++own) {
    const Int place = own / layout.rows, moved = storage.plane_at(place) - place;
    const Int row = own + moved * layout.rows;
    std::copy_n(whole.row_media.begin() + 4 * row, 4, std::back_inserter(row_media));
    for (const int half : {0, 1}) {
      const PoleRuns& all = whole.poles[half];
      poles[half].first_in_row.push_back(std::ssize(poles[half].runs));
      for (Int n = all.first_in_row[row]; n < all.first_in_row[row + 1]; ++n)
        poles[half].runs.emplace_back(all.runs[n]).sample -= moved * layout.plane_stride;
    }
    first_loaded.push_back(std::ssize(loaded));
    for (Int n = whole.first_loaded[row]; n < whole.first_loaded[row + 1]; ++n) {
      const Loaded &entry = whole.loaded[n], &next = whole.loaded[n + 1];
      loaded.push_back({entry.sample - moved * layout.plane_stride, entry.gain,
                        static_cast<int>(branches.size()), static_cast<int>(wave_numbers.size()),
                        entry.volume});
      branches.insert(branches.end(), whole.branches.begin() + entry.first_branch,
                      whole.branches.begin() + next.first_branch);
      wave_numbers.insert(wave_numbers.end(), whole.wave_numbers.begin() + entry.first_wave,
                          whole.wave_numbers.begin() + next.first_wave);
    }
  }
  close_loads();
}

void UpdateCoefficients::close_loads() {
  first_loaded.push_back(std::ssize(loaded));
  last_values = storage.size;
  branch_states = last_values + std::ssize(loaded);
  wave_states = branch_states + 2 * std::ssize(branches);
  state_size = wave_states + wave_state_size * (std::ssize(waves) - 1);
  loaded.push_back(
      {0, 0, static_cast<int>(branches.size()), static_cast<int>(wave_numbers.size())});
  state_size += (granule - state_size % granule) % granule;  // The poles' vectors are aligned.
  for (PoleRuns& half : poles) {
    half.first_in_row.push_back(std::ssize(half.runs));
    half.runs.emplace_back();
    for (PoleRun& run : half.runs) {
      run.state = state_size;
      state_size += run.groups * run.state_stride();
    }
  }
  add_couplings();
  if (mesh.is_complex) make_complex();
}

std::array<Int, 2> UpdateCoefficients::coefficients_of(const Sample& sample) const {
  const Int entry = 4 * storage.row_of(sample) + (is_magnetic(sample.field) ? 2 : 0);
  const Int place = storage.place_among_coefficients(sample);
  return {row_media[entry] + place, row_media[entry + 1] + place};
}

bool UpdateCoefficients::is_live(const Sample& sample) const {
  return mesh.is_free(sample) && storage.holds(sample) &&
         coefficients[coefficients_of(sample)[0]] != 0;
}

Response UpdateCoefficients::response_of(const Sample& sample) const {
  const auto [gain, loss] = coefficients_of(sample);
  return {(1 - coefficients[loss] / 2) / coefficients[gain],
          coefficients[loss] / (2 * coefficients[gain])};
}

double UpdateCoefficients::table_bytes() const {
  double bytes = 0;
  for (const int half : {0, 1})
    bytes += bytes_of(poles[half].runs) + bytes_of(couplings[half].samples) +
             bytes_of(couplings[half].terms);
  return bytes + bytes_of(coefficients) + bytes_of(row_media) + bytes_of(loaded) +
         bytes_of(branches) + bytes_of(wave_numbers) + bytes_of(waves) + bytes_of(wave_terms) +
         bytes_of(first_loaded);
}

}  // namespace poynting::fdtd
