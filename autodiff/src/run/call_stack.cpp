#include "run/call_stack.h"

namespace poynting::autodiff {
namespace {

const Control& control_at(const Node& node) { return static_cast<const Control&>(*node.compound); }

bool holds(const Array& predicate) {
  return predicate.is_on_gpu() ? *predicate.on(Device::cpu()).data<bool>()
                               : *predicate.data<bool>();
}

}  // namespace

CallStack::CallStack(Plans& plans, const Function& root, const Operands& arguments)
    : plans_(plans) {
  enter(root, arguments);
}

Values CallStack::values() { return {top().plan->graph, top().plan->slot_of, top().slots}; }

Arrays CallStack::results() {
  const Values own = values();
  Arrays results;
  results.reserve(own.graph.outputs.size());
  for (const int n : own.graph.outputs) results.push_back(own[n]);
  return results;
}

template <class Arguments>
void CallStack::enter(const Function& function, const Arguments& arguments) {
  if (height_++ == frames_.size()) frames_.emplace_back();
  Frame& frame = top();
  frame.plan = &plans_.at(&function);
  frame.step = -1;
  if (std::ssize(frame.slots) < frame.plan->slot_count) frame.slots.resize(frame.plan->slot_count);
  for (int i = 0; i < frame.plan->graph.input_count; ++i) frame.slots[i] = arguments[i];
}

Step* CallStack::next() {
  for (;;) {
    Frame& frame = top();
    std::vector<Step>& steps = frame.plan->steps;
    if (frame.step >= 0) {
      for (const int slot : steps[frame.step].freed) frame.slots[slot].memory.reset();
    }
    if (++frame.step < std::ssize(steps)) {
      if (steps[frame.step].form != Step::Form::control) return &steps[frame.step];
      begin_control(steps[frame.step]);
    } else if (height_ > 1) {
      return_to_caller();
    } else {
      return nullptr;
    }
  }
}

void CallStack::begin_control(const Step& step) {
  const Values own = values();
  const Node& node = own.graph.nodes[step.writes[0]];
  const Control& control = control_at(node);
  Operands operands;
  for (const int n : step.reads) operands.push_back(own[n]);
  const Function* body = control.bodies()[0].get();
  switch (control.form()) {
    case Control::Form::call:
      if (call_depth_++ > control.limit()) {
        throw std::runtime_error(fmt::format(
            "{}: the recursion is more than {} calls deep; if it is meant to be, raise max_depth",
            body->name, control.limit()));
      }
      break;
    case Control::Form::cond:
      if (!holds(own[step.reads.back()])) body = control.bodies()[1].get();
      break;
    case Control::Form::loop:
      top().operands.clear();
      for (const Array& operand : operands) top().operands.push_back(operand);
      top().iterations = 0;
      top().is_testing = true;
  }
  enter(*body, operands);
}

void CallStack::return_to_caller() {
  const Values callee = values();
  const int slot_count = top().plan->slot_count;
  const auto leave = [&] {
    for (int slot = 0; slot < slot_count; ++slot) callee.slots[slot].memory.reset();
    --height_;
  };
  Frame& caller = frames_[height_ - 2];
  const int n = caller.plan->steps[caller.step].writes[0];
  const Node& node = caller.plan->graph.nodes[n];
  const Control& control = control_at(node);
  Array& result = caller.slots[caller.plan->slot_of[n]];
  if (control.form() != Control::Form::loop) {
    call_depth_ -= control.form() == Control::Form::call ? 1 : 0;
    result = bundle(results());
    return leave();
  }
  const std::vector<int>& outputs = callee.graph.outputs;
  if (!caller.is_testing) {
    for (std::size_t i = 0; i < outputs.size(); ++i) caller.operands[i] = callee[outputs[i]];
  } else if (!holds(callee[outputs[0]])) {
    caller.operands.resize(control.result_types().size());
    result = bundle(std::move(caller.operands));
    return leave();
  } else if (caller.iterations++ >= control.limit()) {
    throw std::runtime_error(fmt::format(
        "{}while_loop: has not ended after {} iterations; if it needs more, raise max_iterations",
        node.origin.prefix(), control.limit()));
  }
  leave();
  caller.is_testing = !caller.is_testing;
  enter(*control.bodies()[caller.is_testing ? 0 : 1], caller.operands);
}

}  // namespace poynting::autodiff
