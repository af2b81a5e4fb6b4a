#pragma once

#include <poynting/physics/internal/te/problem.h>

namespace poynting::testing {

inline te::Problem te_problem(const data::Setting& root) {
  return te::narrowed(physics::read_problem(root["problem"]), root["problem"], "a PINN");
}

}  // namespace poynting::testing
