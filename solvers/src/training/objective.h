#pragma once

#include <poynting/autodiff/internal/network.h>

#include <functional>
#include <string>
#include <vector>

namespace poynting::solvers {

/// All that the training loop knows of a solver.
struct Objective {
  std::vector<nn::Parameter> initial_parameters;
  std::vector<std::string> term_names;
  /// The loss to minimise, then each term, all of shape []. The key gives the step's random
  /// numbers.
  std::function<Tensors(const Tensors& parameters, const Tensor& key)> losses;
};

}  // namespace poynting::solvers
