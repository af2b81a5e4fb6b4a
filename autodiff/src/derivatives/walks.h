// The two walks over the tape.
#pragma once

#include <unordered_map>

#include "ops/compound.h"

namespace poynting::autodiff {

/// Pullbacks that have been prepared for some compounds' nodes, and replace those of the compounds.
using Shortcuts = std::unordered_map<const TapeNode*, TensorFunction>;

/// The cotangents of `inputs`, given those of `outputs`. Undefined means zero.
Tensors pull_back(const Tensors& outputs, const Tensors& cotangents, const Tensors& inputs,
                  const Shortcuts& shortcuts = {});

/// `backward` from any outputs. False if nothing that they come from keeps a gradient.
bool add_to_kept_gradients(const Tensors& outputs, const Tensors& cotangents);

/// Whether a derivative passes from this operation's inputs to a result of this type.
inline bool passes_derivatives(const Operation* operation, const Type& result) {
  return operation != nullptr && has_derivatives(result.dtype) &&
         (operation->pull != nullptr || operation->kind == Kind::compound ||
          operation->kind == Kind::result);
}

/// Lets a transformation differentiate a function by its arguments alone: the function gets aliases
/// of them, so that a tensor which it also closes over does not move with them. It records even
/// under NoGrad.
class Aliases {
 public:
  explicit Aliases(const Tensors& inputs);

  [[nodiscard]] const Tensors& tensors() const { return aliases_; }
  [[nodiscard]] std::uint64_t first_sequence() const { return first_sequence_; }
  /// Takes off the tape the results that nothing outside could differentiate, and so frees it.
  void release(Tensors& results) const;

 private:
  bool was_recording_ = is_recording();
  RecordingScope recording_{true};
  std::uint64_t first_sequence_ = next_sequence();
  Tensors aliases_;
};

/// The outputs and their tangents, given those of the aliases.
Jet push_forward(const Tensors& outputs, const Aliases& aliases,
                 const std::vector<Tensors>& directions);

/// The seeds, on their tensors' devices. Refuses any that is neither undefined nor of its tensor's
/// type. `what` is "jvp: tangent".
Tensors seeds_for(const Tensors& tensors, Tensors seeds, std::string_view what);

}  // namespace poynting::autodiff
