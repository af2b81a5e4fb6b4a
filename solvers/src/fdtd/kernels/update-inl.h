// Yee's update with a convolutional PML, for a vector of samples on the CPU and for one on a GPU.
// It is included within a namespace, once for each instruction set, after stencil.h and a
// definition of Lanes<T>: its Vector, `load`, `store`, `set` and `multiply_add`.

/// What one half of a step needs of a row.
template <class T, Mode Which, bool Magnetic>
struct Row {
  using L = Lanes<T>;
  using Vector = typename L::Vector;
  static constexpr int last = dimensions_of(Which) - 1;

  Row(const Stencil& stencil, Int i, Int j)
      : fields(static_cast<T*>(stencil.state) + stencil.layout.first_row +
               i * stencil.layout.plane_stride + j * stencil.layout.row_stride),
        pitch(stencil.layout.pitch),
        table_pitch(stencil.layout.table_pitch) {
    const Layout& layout = stencil.layout;
    const Int number = i * layout.rows + j;
    T* const state = static_cast<T*>(stencil.state);
    for (int axis = 0; axis < 3; ++axis) {
      if (!has_field(Which, Magnetic, axis)) continue;
      const Int* const medium =
          stencil.media + 2 * (number * slots_of(Which) + slot_of(Which, Magnetic, axis));
      gains[axis] = static_cast<const T*>(stencil.coefficients) + medium[0];
      losses[axis] = static_cast<const T*>(stencil.coefficients) + medium[1];
    }
    for (int axis = 0; axis <= last; ++axis) {
      const Int own = axis == last ? 0 : axis == 0 ? i : j;
      const Int* const links =
          stencil.links + table_start(layout, axis, Magnetic, link_count, 0) + own;
      profiles[axis] = static_cast<const T*>(stencil.profiles) +
                       table_start(layout, axis, Magnetic, profile_count, 0) + own;
      // Each axis has a memory for each of the fields that are differenced along it.
      if (axis == last) {
        memory_pitches[axis] = layout.low_end + layout.width - layout.high_start;
        neighbours[axis] = Magnetic ? 1 : -1;
        memories[axis] = state + number * last * memory_pitches[axis];
        row_links = links;
      } else {
        memory_pitches[axis] = layout.width;
        neighbours[axis] = links[neighbour * table_pitch];
        absorbs[axis] = links[memory * table_pitch] >= 0;
        memories[axis] = state + (absorbs[axis] ? links[memory * table_pitch] +
                                                      (axis == 0 ? j : i) * last * layout.width
                                                : 0);
        scales[axis] = L::set(profiles[axis][scale * table_pitch]);
      }
    }
  }

  template <int Axis>
  [[nodiscard]] Vector profile(Profile which, Int k) const {
    if constexpr (Axis == last) return L::load(profiles[Axis] + which * table_pitch + k);
    return which == scale ? scales[Axis] : L::set(profiles[Axis][which * table_pitch]);
  }

  /// Of the other half's field along `Other`: the neighbour along `Axis` less the sample itself.
  template <int Axis, int Other>
  [[nodiscard]] Vector difference(Int k, const Vector* others, bool is_absorbed) const {
    const T* const field = fields + slot_of(Which, !Magnetic, Other) * pitch;
    const Vector change =
        (L::load(field + neighbours[Axis] + k) - others[Other]) * profile<Axis>(scale, k);
    if (!is_absorbed) return change;
    T* const place = memories[Axis] +
                     (last == 2 && Other == (Axis + 1) % 3 ? memory_pitches[Axis] : 0) +
                     (Axis == last ? row_links[memory * table_pitch + k] : k);
    const Vector kept =
        L::multiply_add(profile<Axis>(decay, k), L::load(place), profile<Axis>(uptake, k) * change);
    L::store(kept, place);
    return change + kept;
  }

  /// What the field along `Axis` gains, before its gain: curl h for E, and −curl e for H.
  template <int Axis>
  [[nodiscard]] Vector curl(Int k, const Vector* others, const bool* is_absorbed) const {
    constexpr int next = (Axis + 1) % 3, previous = (Axis + 2) % 3;
    if constexpr (next > last) {
      return difference<previous, next>(k, others, is_absorbed[previous]);
    } else if constexpr (previous > last) {
      return L::set(0) - difference<next, previous>(k, others, is_absorbed[next]);
    } else {
      return difference<previous, next>(k, others, is_absorbed[previous]) -
             difference<next, previous>(k, others, is_absorbed[next]);
    }
  }

  template <int Axis>
  [[nodiscard]] T* own(Int k) const {
    return fields + slot_of(Which, Magnetic, Axis) * pitch + k;
  }

  template <int Axis>
  [[nodiscard]] Vector other(Int k) const {
    if constexpr (!has_field(Which, !Magnetic, Axis)) return L::set(0);
    return L::load(fields + slot_of(Which, !Magnetic, Axis) * pitch + k);
  }

  template <int Axis>
  void update_field(Int k, const Vector* others, const bool* is_absorbed) const {
    if constexpr (has_field(Which, Magnetic, Axis)) {
      Vector value = L::load(own<Axis>(k));
      if constexpr (!Magnetic) value = L::subtract_product(value, L::load(losses[Axis] + k), value);
      L::store(L::multiply_add(L::load(gains[Axis] + k), curl<Axis>(k, others, is_absorbed), value),
               own<Axis>(k));
    }
  }

  /// `is_absorbed` says, by axis, whether the samples are in its absorber.
  void update(Int k, const bool* is_absorbed) const {
    const Vector others[3] = {other<0>(k), other<1>(k), other<2>(k)};
    update_field<0>(k, others, is_absorbed);
    update_field<1>(k, others, is_absorbed);
    update_field<2>(k, others, is_absorbed);
  }

  /// ε e² or μ h h', times the sample's share of a cell. Yee's scheme keeps the sum of the two.
  template <int Axis>
  [[nodiscard]] Vector energy_of(Int k, const Vector* others) const {
    if constexpr (!has_field(Which, Magnetic, Axis)) {
      return L::set(0);
    } else {
      const Vector value = L::load(own<Axis>(k));
      Vector weighted = value;
      for (int axis = 0; axis <= last; ++axis) {
        // Along its own axis, a field lies where the other half takes its differences.
        const Int shift = axis != Axis ? 0 : Magnetic ? -profile_count : profile_count;
        const T* const volumes = profiles[axis] + (volume + shift) * table_pitch;
        weighted = weighted * (axis == last ? L::load(volumes + k) : L::set(*volumes));
      }
      const Vector stored = weighted * value / (L::load(gains[Axis] + k) + L::set(T(1e-30)));
      const bool nowhere[3] = {};
      if constexpr (Magnetic)
        return L::multiply_add(weighted, curl<Axis>(k, others, nowhere), stored);
      return L::subtract_product(stored, L::load(losses[Axis] + k) * L::set(0.5), stored);
    }
  }

  [[nodiscard]] Vector energy(Int k) const {
    const Vector others[3] = {other<0>(k), other<1>(k), other<2>(k)};
    return energy_of<0>(k, others) + energy_of<1>(k, others) + energy_of<2>(k, others);
  }

  Vector scales[3] = {};
  T* fields;
  Int pitch, table_pitch;
  const T* gains[3] = {};
  const T* losses[3] = {};
  const T* profiles[3] = {};
  const Int* row_links = nullptr;
  T* memories[3] = {};
  Int memory_pitches[3] = {}, neighbours[3] = {};
  bool absorbs[3] = {};
};

/// Adds up what a gradient needs of the adjoint's `value` and the forward run's, by parts in time.
template <class L, class T>
inline void correlate(const T* value, const T* forward, T* sums, Int columns) {
  const auto now = L::load(value), before = L::load(sums + last_value * columns);
  const auto factor = L::load(forward);
  L::store(now, sums + last_value * columns);
  L::store(L::multiply_add(factor, now - before, L::load(sums + with_change * columns)),
           sums + with_change * columns);
  L::store(L::multiply_add(factor, now + before, L::load(sums + with_total * columns)),
           sums + with_total * columns);
}
