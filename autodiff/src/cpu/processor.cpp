#include <fmt/ranges.h>
#include <omp.h>
#include <poynting/autodiff/internal/processor.h>

#include <algorithm>
#include <atomic>

#include "cpu/kernels.h"

namespace poynting::autodiff {
namespace {

const std::vector<cpu::InstructionSet>& supported() {
  static const std::vector<cpu::InstructionSet> sets = cpu::supported_instruction_sets();
  return sets;
}

std::atomic<std::size_t> chosen{0};

}  // namespace

const cpu::KernelSet& cpu::current_kernels() { return *supported()[chosen].kernels; }

std::vector<std::string> available_instruction_sets() {
  std::vector<std::string> names;
  for (const cpu::InstructionSet& set : supported()) names.emplace_back(set.name);
  return names;
}

std::string instruction_set() { return supported()[chosen].name; }

void use_instruction_set(const std::string& name) {
  const std::vector<std::string> names = available_instruction_sets();
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) {
    refuse("this processor has no instruction set \"{}\"; it has {}", name, fmt::join(names, ", "));
  }
  chosen = found - names.begin();
}

int thread_count() { return omp_get_max_threads(); }
void use_one_thread() { omp_set_num_threads(1); }

}  // namespace poynting::autodiff
