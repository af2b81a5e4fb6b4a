// Yee's update with a convolutional PML, for a vector of samples on the CPU and for one on a GPU.
// It is included within a namespace, once for each instruction set, after stencil.h and a
// definition of Lanes<T>: its Vector, `load`, `store`, `set`, `multiply_add`, `subtract_product`,
// and `shifted`, which moves a vector one sample along the row and fills up from the adjacent one.

/// Where in a row a vector starts.
struct Place {
  Int group, lane;
  /// The distance to the adjacent vector: the next for H, and the previous for E.
  Int adjacent;
  /// The vector's group among those of the row's absorber.
  Int absorber_group;
};

/// What one half of a step needs of a row.
template <class T, Mode Which, bool Magnetic>
struct Row {
  using L = Lanes<T>;
  using Vector = typename L::Vector;
  static constexpr int last = dimensions_of(Which) - 1;
  static constexpr Int group_size = slots_of(Which) * granule;

  Row(const Stencil& stencil, Int i, Int j) : plane(i) {
    has_magnetic_loss = stencil.layout.has_magnetic_loss != 0;
    other_profiles = table_start(stencil.layout, 0, !Magnetic, profile_count) -
                     table_start(stencil.layout, 0, Magnetic, profile_count);
    look_up(stencil, 0, i);
    look_up(stencil, last, 0);
    move_to(stencil, j);
  }

  /// Makes it another row of the same plane.
  void move_to(const Stencil& stencil, Int j) {
    const Layout& layout = stencil.layout;
    const Int number = plane * layout.rows + j;
    T* const state = static_cast<T*>(stencil.state);
    fields = state + layout.first_row + plane * layout.plane_stride + j * layout.row_stride;
    const Int* const medium = stencil.media + 4 * number + (Magnetic ? 2 : 0);
    gains = static_cast<const T*>(stencil.coefficients) + medium[0];
    losses = static_cast<const T*>(stencil.coefficients) + medium[1];
    if constexpr (last == 2) look_up(stencil, 1, j);
    for (int axis = 0; axis <= last; ++axis) {
      const Int rows_before = axis == last ? number : axis == 0 ? j : plane;
      absorbs[axis] = first_memories[axis] >= 0;
      memories[axis] =
          state + (absorbs[axis]
                       ? first_memories[axis] + rows_before * absorber_stride(layout, last, axis)
                       : 0);
    }
  }

  void look_up(const Stencil& stencil, int axis, Int index) {
    const Layout& layout = stencil.layout;
    const Int* const links =
        stencil.links + table_start(layout, axis, Magnetic, link_count) + index * link_count;
    profiles[axis] = static_cast<const T*>(stencil.profiles) +
                     table_start(layout, axis, Magnetic, profile_count) +
                     interleaved(index, profile_count, 0);
    first_memories[axis] = links[memory];
    if (axis == last) return;
    to_neighbours[axis] = links[neighbour];
    scales[axis] = L::set(profiles[axis][scale * granule]);
  }

  static Int at(const Place& place, int arrays, int which) {
    return (place.group * arrays + which) * granule + place.lane;
  }

  template <int Axis>
  [[nodiscard]] Vector profile(Profile which, const Place& place) const {
    if constexpr (Axis == last) return L::load(profiles[Axis] + at(place, profile_count, which));
    return which == scale ? scales[Axis] : L::set(profiles[Axis][which * granule]);
  }

  /// The difference of the other half's field along `Other`: the neighbour along `Axis` less the
  /// sample itself.
  template <int Axis, int Other>
  [[nodiscard]] Vector difference(const Place& place, const Vector* others,
                                  bool is_absorbed) const {
    const Int own = at(place, slots_of(Which), slot_of(Which, !Magnetic, Other));
    const Vector beside = Axis == last ? L::template shifted<Magnetic>(
                                             others[Other], L::load(fields + own + place.adjacent))
                                       : L::load(fields + to_neighbours[Axis] + own);
    const Vector change = (beside - others[Other]) * profile<Axis>(scale, place);
    return is_absorbed ? absorbed<Axis, Other>(place, change) : change;
  }

  template <int Axis, int Other>
  [[nodiscard]] T* memory_of(const Place& place) const {
    return memories[Axis] + at({Axis == last ? place.absorber_group : place.group, place.lane},
                               last, last == 2 && Other == (Axis + 1) % 3 ? 1 : 0);
  }

  /// A difference within the absorber of `Axis`, whose memory it advances.
  template <int Axis, int Other>
  [[nodiscard]] Vector absorbed(const Place& place, Vector change) const {
    T* const past = memory_of<Axis, Other>(place);
    const Vector kept = L::multiply_add(profile<Axis>(decay, place), L::load(past),
                                        profile<Axis>(uptake, place) * change);
    L::store(kept, past);
    return change + kept;
  }

  /// What the field along `Axis` gains, before its gain: curl h for E, and −curl e for H.
  template <int Axis>
  [[nodiscard]] Vector curl(const Place& place, const Vector* others,
                            const bool* is_absorbed) const {
    constexpr int next = (Axis + 1) % 3, previous = (Axis + 2) % 3;
    if constexpr (next > last) {
      return difference<previous, next>(place, others, is_absorbed[previous]);
    } else if constexpr (previous > last) {
      return L::set(0) - difference<next, previous>(place, others, is_absorbed[next]);
    } else {
      return difference<previous, next>(place, others, is_absorbed[previous]) -
             difference<next, previous>(place, others, is_absorbed[next]);
    }
  }

  template <int Axis, bool OfH>
  [[nodiscard]] Vector field(const Place& place) const {
    if constexpr (!has_field(Which, OfH, Axis)) return L::set(0);
    return L::load(fields + at(place, slots_of(Which), slot_of(Which, OfH, Axis)));
  }

  template <int Axis>
  [[nodiscard]] Vector coefficient(const T* table, const Place& place) const {
    return L::load(table + at(place, fields_in(Which, Magnetic), rank_of(Which, Axis)));
  }

  /// What the losses leave of the field.
  template <int Axis>
  [[nodiscard]] Vector damped(const Place& place) const {
    const Vector value = field<Axis, Magnetic>(place);
    if (Magnetic && !has_magnetic_loss) return value;
    return L::subtract_product(value, coefficient<Axis>(losses, place), value);
  }

  template <int Axis>
  void store_field(const Place& place, Vector value) const {
    L::store(value, fields + at(place, slots_of(Which), slot_of(Which, Magnetic, Axis)));
  }

  template <int Axis>
  void update_field(const Place& place, const Vector* others, const bool* is_absorbed) const {
    if constexpr (has_field(Which, Magnetic, Axis)) {
      const Vector value = damped<Axis>(place);
      store_field<Axis>(place, L::multiply_add(coefficient<Axis>(gains, place),
                                               curl<Axis>(place, others, is_absorbed), value));
    }
  }

  /// `is_absorbed` says, by axis, whether the samples are in its absorber.
  void update(const Place& place, const bool* is_absorbed) const {
    const Vector others[3] = {field<0, !Magnetic>(place), field<1, !Magnetic>(place),
                              field<2, !Magnetic>(place)};
    update_field<0>(place, others, is_absorbed);
    update_field<1>(place, others, is_absorbed);
    update_field<2>(place, others, is_absorbed);
  }

  /// ε e² or μ h h', times the sample's fraction of a cell. Yee's scheme keeps the sum of the two.
  template <int Axis>
  [[nodiscard]] Vector energy_of(const Place& place, const Vector* others) const {
    if constexpr (!has_field(Which, Magnetic, Axis)) {
      return L::set(0);
    } else {
      const Vector value = field<Axis, Magnetic>(place);
      Vector weighted = value;
      for (int axis = 0; axis <= last; ++axis) {
        // Along its own axis, a field lies where the other half takes its differences.
        const T* const table = profiles[axis] + (axis == Axis ? other_profiles : 0);
        weighted = weighted * (axis == last ? L::load(table + at(place, profile_count, volume))
                                            : L::set(table[volume * granule]));
      }
      const Vector with_loss =
          weighted * value / (coefficient<Axis>(gains, place) + L::set(T(1e-30)));
      const Vector stored =
          L::subtract_product(with_loss, coefficient<Axis>(losses, place) * L::set(0.5), with_loss);
      const bool nowhere[3] = {};
      if constexpr (Magnetic)
        return L::multiply_add(weighted, curl<Axis>(place, others, nowhere), stored);
      return stored;
    }
  }

  [[nodiscard]] Vector energy(const Place& place) const {
    const Vector others[3] = {field<0, !Magnetic>(place), field<1, !Magnetic>(place),
                              field<2, !Magnetic>(place)};
    return energy_of<0>(place, others) + energy_of<1>(place, others) + energy_of<2>(place, others);
  }

  Vector scales[3] = {};
  T* fields;
  const T *gains, *losses;
  Int plane;
  Int to_neighbours[3] = {}, first_memories[3] = {};
  const T* profiles[3] = {};
  Int other_profiles;
  T* memories[3] = {};
  bool absorbs[3] = {};
  bool has_magnetic_loss;
};

/// Takes the poles' currents from a vector of a run's samples, which their update and their sources
/// have passed, and advances the poles.
template <class T, Mode Which, bool Magnetic>
inline void polarize(const Stencil& stencil, const PoleRun& run, Int group, Int lane) {
  using L = Lanes<T>;
  const T* const table = static_cast<const T*>(stencil.coefficients) + lane;
  const T* const constants = table + run.constants;
  T* const field =
      static_cast<T*>(stencil.state) + run.sample + group * slots_of(Which) * granule + lane;
  T* const last = static_cast<T*>(stencil.state) + run.state + group * run.state_stride() + lane;
  const auto constant = [](const T* pole, PoleConstant which) {
    return L::load(pole + which * granule);
  };
  auto current = L::set(0);
  const T* pole = constants;
  T* state = last + granule;
  for (int i = 0; i < run.first_order; ++i, pole += 3 * granule, state += granule)
    current = L::multiply_add(constant(pole, strength), L::load(state), current);
  for (int i = 0; i < run.second_order; ++i, pole += 4 * granule, state += 2 * granule)
    current = L::multiply_add(constant(pole, strength), L::load(state) - L::load(state + granule),
                              current);
  const auto value = L::subtract_product(
      L::load(field), L::load(table + run.gain + group * fields_in(Which, Magnetic) * granule),
      current);
  const auto mean = (value + L::load(last)) * L::set(0.5);
  L::store(value, field);
  L::store(value, last);
  const auto advanced = [&](auto own, auto drive) {
    return own + L::subtract_product(constant(pole, rise) * drive, constant(pole, fall), own);
  };
  pole = constants;
  state = last + granule;
  for (int i = 0; i < run.first_order; ++i, pole += 3 * granule, state += granule)
    L::store(advanced(L::load(state), mean), state);
  for (int i = 0; i < run.second_order; ++i, pole += 4 * granule, state += 2 * granule) {
    const auto own = L::load(state), voltage = L::load(state + granule);
    L::store(advanced(own, mean - voltage), state);
    L::store(L::multiply_add(constant(pole, charging), mean - voltage + own, voltage),
             state + granule);
  }
}

/// Copies samples to `values`. Or, given sums, adds up what a gradient needs of these samples of
/// the adjoint and those values of the forward run, by parts in time.
template <class L, class T>
inline void tap_samples(const T* samples, const Destination& to, Int column) {
  const auto now = L::load(samples);
  T* const value = static_cast<T*>(to.values) + column;
  if (to.sums == nullptr) return L::store(now, value);
  const auto sum = [&](Sum which) {
    return static_cast<T*>(to.sums) + which * to.columns + column;
  };
  const auto before = L::load(sum(last_value)), factor = L::load(value);
  L::store(now, sum(last_value));
  L::store(L::multiply_add(factor, now - before, L::load(sum(with_change))), sum(with_change));
  if (to.sum_rows == sum_count)
    L::store(L::multiply_add(factor, now + before, L::load(sum(with_total))), sum(with_total));
}
