#include "run/stateful.h"

#include <poynting/autodiff/ops.h>

#include <utility>

#include "derivatives/walks.h"

namespace poynting::autodiff {
namespace {

Mask on_the_tape(const Tensors& tensors) {
  Mask mask;
  for (const Tensor& tensor : tensors) mask.push_back(tensor.node().recorded);
  return mask;
}

}  // namespace

StatefulCapture::StatefulCapture(const TensorFunction& function, const Tensors& arguments)
    : argument_types_(types_of(arguments)) {
  Effects effects;
  const EffectsScope scope(effects);
  Tensors seen;  // The arguments, as the function gets them.
  const auto with_changes = [&](const Tensors& placeholders) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      argument_slots_.push_back(arguments[i].node().recorded ? std::make_shared<Tensor>()
                                                             : nullptr);
      seen.push_back(argument_slots_[i] ? marked(placeholders[i], argument_slots_[i])
                                        : placeholders[i]);
    }
    Tensors outputs = function(seen);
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
  const Recording recording(with_changes, argument_types_);
  if (effects.calls_backward) passes_back_ = on_the_tape(arguments);
  modes_ = effects.modes;

  Tensors free;
  for (const Effects::Use& use : effects.variables) {
    free.push_back(use.initial);
    sources_.push_back({use.cell, {}, use.initial.device()});
  }
  recording.add_free_tensors(free);
  for (const Tensor& tensor : part_of(free, sources_.size())) sources_.push_back({{}, tensor});
  function_ = function_of("main", recording.graph(free));

  const Tensors all = joined(seen, free);
  for (int i = 0; i < std::ssize(all); ++i) {
    const auto is_it = [&](const Tensor& input) { return &input.node() == &all[i].node(); };
    if (std::ranges::any_of(effects.differentiated_by, is_it)) differentiated_by_.push_back(i);
  }
}

void StatefulCapture::require_independent(const Tensors& operands) const {
  // The graph sees what a tensor that it closes over comes from, but not what an argument does.
  for (const int position : differentiated_by_) {
    const Tensor& input = operands[position];
    if (!input.node().recorded) continue;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const bool is_hidden = std::min<std::size_t>(i, position) < argument_types_.size();
      if (std::cmp_equal(i, position) || !is_hidden ||
          operands[i].node().sequence < input.node().sequence)
        continue;
      if (const Tensors one{operands[i]};
          History(one, input.node().sequence).position_of(input) < 0)
        continue;
      refuse(
          "compile: the function takes grad by a tensor that argument {} shares its history with, "
          "and cannot see that; "
          "compute the one from the other within the function, or pass it through detach",
          std::min<std::size_t>(i, position));
    }
  }
}

bool StatefulCapture::serves(const Tensors& arguments) const {
  const auto has_type = [](const Tensor& argument, const Type& type) {
    return argument.type() == type;
  };
  const auto is_unchanged = [](const auto& mode) { return *mode.first == mode.second; };
  const auto has_stayed = [](const Source& source) {
    return !source.cell || source.cell->value.device() == source.device;
  };
  return std::equal(arguments.begin(), arguments.end(), argument_types_.begin(),
                    argument_types_.end(), has_type) &&
         (passes_back_.empty() || passes_back_ == on_the_tape(arguments)) &&
         std::all_of(modes_.begin(), modes_.end(), is_unchanged) &&
         std::all_of(sources_.begin(), sources_.end(), has_stayed);
}

Tensors StatefulCapture::operands(Tensors arguments) const {
  for (const Source& source : sources_)
    arguments.push_back(source.cell ? source.cell->value : source.tensor);
  require_independent(arguments);
  return arguments;
}

Tensors StatefulCapture::commit(Tensors outputs, const Tensors& operands) const {
  std::size_t next = result_count_;
  for (const auto& cell : assigned_) cell->value = cell->adopted(outputs[next++]);
  Tensors passed_back(argument_slots_.size());
  for (const GradientSlot& slot : added_to_) {
    const Tensor gradient = detach(outputs[next++]);
    const auto argument = std::find(argument_slots_.begin(), argument_slots_.end(), slot);
    argument == argument_slots_.end()
        ? add_gradient(slot, gradient)
        : accumulate(passed_back[argument - argument_slots_.begin()], gradient);
  }
  const Mask passes = defined_among(passed_back);
  add_to_kept_gradients(picked(operands, passes), picked(passed_back, passes));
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
