#include "tape.h"

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <unordered_set>

namespace poynting::autodiff {
namespace {

std::atomic<std::uint64_t> next_sequence{0};

}  // namespace

TapeNode::TapeNode(Array array, bool is_recorded)
    : value(std::move(array)),
      recorded(is_recorded),
      sequence(next_sequence.fetch_add(1, std::memory_order_relaxed)) {}

// Unlinks the history in a loop, since a long tape would overflow the stack by recursion.
TapeNode::~TapeNode() {
  while (!inputs.empty()) {
    const Tensor last = std::move(inputs.back());
    inputs.pop_back();
    if (last.node_.use_count() != 1) continue;
    for (Tensor& input : last.node_->inputs) inputs.push_back(std::move(input));
    last.node_->inputs.clear();
  }
}

Tensor constant(Array value) { return Tensor(std::make_shared<TapeNode>(std::move(value))); }

Tensor placeholder(Type type) {
  Shape strides = row_major_strides(type.shape);
  return Tensor(std::make_shared<TapeNode>(Array{std::move(type), std::move(strides), {}}, true));
}

const Array& array_of(const Tensor& tensor) {
  if (!tensor.node().has_values()) {
    throw std::invalid_argument("a tensor has no values while its function is being compiled");
  }
  return tensor.node().value;
}

Tensors recorded_history(const Tensors& outputs, std::uint64_t first_sequence) {
  Tensors history;
  std::unordered_set<const TapeNode*> seen;
  const auto visit = [&](const Tensor& tensor) {
    const TapeNode& node = tensor.node();
    if (node.recorded && node.sequence >= first_sequence && seen.insert(&node).second) {
      history.push_back(tensor);
    }
  };
  std::for_each(outputs.begin(), outputs.end(), visit);
  for (std::size_t next = 0; next < history.size();) {
    const Tensors& inputs = history[next++].node().inputs;
    std::for_each(inputs.begin(), inputs.end(), visit);
  }
  std::sort(history.begin(), history.end(),
            [](const Tensor& a, const Tensor& b) { return a.node().sequence < b.node().sequence; });
  return history;
}

}  // namespace poynting::autodiff
