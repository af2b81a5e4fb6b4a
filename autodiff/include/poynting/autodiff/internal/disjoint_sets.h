#pragma once

#include <numeric>
#include <vector>

namespace poynting::autodiff {

/// Sets of the numbers below `size`, which start apart and can be joined.
template <class Number>
class DisjointSets {
 public:
  explicit DisjointSets(Number size) : parent_(size) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }
  Number find(Number x) {
    while (parent_[x] != x) x = parent_[x] = parent_[parent_[x]];
    return x;
  }
  void join(Number a, Number b) { parent_[find(a)] = find(b); }

 private:
  std::vector<Number> parent_;
};

}  // namespace poynting::autodiff
