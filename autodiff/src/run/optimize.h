// The passes that a function goes through on every device.
#pragma once

#include <poynting/autodiff/compile.h>

#include "graph/printing.h"

namespace poynting::autodiff {

/// Numbers the graphs that go to `CompileOptions::save_graphs`, which may be empty.
class GraphDumps {
 public:
  explicit GraphDumps(GraphSink sink) : sink_(std::move(sink)) {}

  void save(std::string_view name, const std::vector<Printed>& printed);
  void save_text(std::string_view name, const std::string& text);

 private:
  GraphSink sink_;
  int number_ = 0;
};

/// There is a graph for each function, and the batched inputs are those of the first. Without
/// `runs_passes` the graphs are only saved.
void optimize(std::span<Graph> graphs, std::span<const Function* const> functions,
              const std::vector<int>& batched_inputs, GraphDumps& dumps, bool runs_passes = true);

}  // namespace poynting::autodiff
