#pragma once

#include <poynting/autodiff/compile.h>

#include <unordered_map>

#include "graph/printing.h"
#include "run/plan.h"

namespace poynting::autodiff {

/// Optimises a function and all that it calls, and runs them. Calls and loops take frames on the
/// heap, not on the stack. In anomaly mode it optimises nothing.
class Machine {
 public:
  Machine(Body root, CompileOptions options);

  Arrays run(const Operands& arguments);
  [[nodiscard]] Explanation explain() const;

 private:
  void execute(Step& step, const Values& values);
  void execute_sweep(Step& step, const Values& values);
  [[nodiscard]] std::vector<Printed> printed_plans() const;

  Body root_;
  CompileOptions options_;
  std::vector<const Function*> functions_;
  bool declines_tiles_ = false;
  std::unordered_map<const Function*, Plan> plans_;
  const cpu::KernelSet& kernels_ = cpu::current_kernels();
  Workspaces workspaces_;
};

}  // namespace poynting::autodiff
