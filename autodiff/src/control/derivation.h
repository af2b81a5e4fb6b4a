// The derivative of control flow is control flow over derived bodies.
#pragma once

#include <map>

#include "control/control.h"

namespace poynting::autodiff {

/// Owns the bodies that are derived for a node, and for all the nodes within its bodies. Those
/// within join the outermost, so that a recursive function is derived once and then calls itself.
class Derivation {
 public:
  enum class Part : std::uint8_t { tangent, forward, backward };

  explicit Derivation(const Control& source);
  Derivation(const Derivation&) = delete;
  Derivation& operator=(const Derivation&) = delete;
  ~Derivation();

  /// A function whose graph is yet to be given.
  Function& declare(std::string name, Types result_types);
  Body define(std::string name, const TensorFunction& function, const Types& argument_types);
  /// The pointer that a node made at this level should hold.
  [[nodiscard]] Body body(const Function& function) const;
  /// Where the function derived from `source`, by its `active` arguments, is remembered.
  Function*& remembered(const Function& source, const Mask& active, Part part);

 private:
  Derivation* outermost_;
  std::shared_ptr<FunctionGroup> group_;
  std::map<std::tuple<const Function*, Mask, Part>, Function*> remembered_;
};

/// Which nodes depend differentiably on the `active` arguments.
Mask active_nodes(const Graph& graph, const Mask& active);
/// The `active` operands of a loop, and the parts of its state that they come to affect.
Mask active_in_loop(const Graph& step, Mask active);

}  // namespace poynting::autodiff
