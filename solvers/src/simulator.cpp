#include <poynting/solvers/simulator.h>

#include "design/settings.h"
#include "fdtd/gradient/operation.h"

namespace poynting {

Simulator::Simulator(const std::filesystem::path& config, const std::vector<std::string>& overrides,
                     Device device) {
  const data::Setting root = data::Config::load(config, overrides).root();
  operation_ = solvers::operation_for(solvers::read_design(root, device), root, device);
}

Tensor Simulator::traces(const Inputs& inputs) const { return operation_->traces(inputs); }

Shape Simulator::region_shape() const {
  return cells_in(operation_->study.mesh, operation_->nodes);
}

double Simulator::time_step() const { return operation_->study.mesh.time_step; }

}  // namespace poynting
