#pragma once

#include <poynting/fdtd/internal/monitors/monitor.h>

namespace poynting::fdtd {

/// One field of one probe.
struct ProbeColumn {
  /// The probe's place in the list.
  std::size_t number;
  Vector position;
  Field field;
};
/// Throws a KeyError for a faulty probe.
std::vector<ProbeColumn> probe_columns(const SimulationSetup& setup);

/// The probes' fields and then the ports' voltages, after every step, and the S-parameters that
/// follow from those. It holds [steps, columns].
class TraceMonitor : public Monitor {
 public:
  explicit TraceMonitor(const SimulationSetup& setup);

  [[nodiscard]] std::vector<Block> blocks() const override;
  [[nodiscard]] std::vector<TensorType> held_types() const override {
    return {{{setup_.mesh.steps, std::ssize(columns)}, DType::float64}};
  }
  [[nodiscard]] bool records(Int /*step*/) const override { return true; }
  void absorb(Tensors& held, const Recorded& recorded) const override;
  void add_results(const GatheredShots& shots, const UpdateCoefficients& grid,
                   Result& result) const override;
  [[nodiscard]] std::vector<double> frequencies() const override {
    return setup_.problem.ports.empty() ? std::vector<double>() : setup_.frequencies;
  }
  [[nodiscard]] bool holds_every_step() const override { return true; }

  /// Moves the H in [steps, …, columns] half a step on, to the times of E. It can be
  /// differentiated.
  [[nodiscard]] Tensor at_whole_steps(const Tensor& traces) const;

  /// The weights give SI units.
  std::vector<Footprint> columns;
  /// The columns' names, such as "probe 1 Ez" and "port 2 V".
  std::vector<std::string> names;
};

inline bool has_traces(const SimulationSetup& setup) {
  return !setup.monitors.probes.empty() || !setup.problem.ports.empty();
}

/// One block for each sample.
std::vector<Block> blocks_of(const std::vector<Sample>& samples);

}  // namespace poynting::fdtd
