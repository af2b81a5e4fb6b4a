#include "run/stateful.h"

namespace poynting::autodiff {

StatefulCapture::StatefulCapture(const TensorFunction& function, const Types& argument_types)
    : argument_types_(argument_types) {
  Effects effects;
  const EffectsScope scope(effects);
  const auto with_changes = [&](const Tensors& arguments) {
    Tensors outputs = function(arguments);
    result_count_ = outputs.size();
    for (const Effects::Use& use : effects.variables) {
      if (!use.assigned.defined()) continue;
      assigned_.push_back(use.cell);
      outputs.push_back(use.assigned);
    }
    for (const auto& [slot, gradient] : effects.gradients) {
      added_to_.push_back(slot);
      outputs.push_back(gradient);
    }
    return outputs;
  };
  const Recording recording(with_changes, argument_types);
  modes_ = effects.modes;

  Tensors free;
  for (const Effects::Use& use : effects.variables) {
    free.push_back(use.initial);
    sources_.push_back({use.cell, {}});
  }
  recording.add_free_tensors(free);
  for (const Tensor& tensor : part_of(free, sources_.size())) sources_.push_back({{}, tensor});
  function_ = function_of("main", recording.graph(free));
}

bool StatefulCapture::serves(const Tensors& arguments) const {
  const auto has_type = [](const Tensor& argument, const Type& type) {
    return argument.type() == type;
  };
  const auto is_unchanged = [](const auto& mode) { return *mode.first == mode.second; };
  return std::equal(arguments.begin(), arguments.end(), argument_types_.begin(),
                    argument_types_.end(), has_type) &&
         std::all_of(modes_.begin(), modes_.end(), is_unchanged);
}

Tensors StatefulCapture::operands(Tensors arguments) const {
  for (const Source& source : sources_)
    arguments.push_back(source.cell ? source.cell->value : source.tensor);
  for (const Tensor& operand : arguments)
    array_of(operand);  // Refuses one left over from a capture.
  return arguments;
}

Tensors StatefulCapture::commit(Tensors outputs) const {
  std::size_t next = result_count_;
  for (const auto& cell : assigned_) cell->value = cell->adopted(outputs[next++]);
  for (const GradientSlot& slot : added_to_) add_gradient(slot, outputs[next++]);
  outputs.resize(result_count_);
  return outputs;
}

void require_batched_inputs(const std::vector<int>& positions, const Tensors& arguments) {
  for (const int position : positions) {
    if (position < 0 || position >= std::ssize(arguments) || arguments[position].rank() == 0) {
      refuse("compile: batched input {} is not an argument with rows, among {}", position,
             describe(types_of(arguments)));
    }
  }
}

}  // namespace poynting::autodiff
