// Graphs for people to read.
#pragma once

#include <map>

#include "graph/graph.h"

namespace poynting::autodiff {

/// A function as it stands after some passes, with a remark for some of its nodes.
struct Printed {
  const Function* function;
  const Graph* graph;
  std::map<int, std::string> remarks;
};

/// The list holds every function that the others call.
std::string as_text(const std::vector<Printed>& functions);
std::string as_graphviz(const std::vector<Printed>& functions);

}  // namespace poynting::autodiff
