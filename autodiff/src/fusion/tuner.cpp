#include "fusion/tuner.h"

#include <poynting/autodiff/internal/processor.h>

#include <chrono>

#include "core/hash.h"

namespace poynting::autodiff {
namespace {

/// The blocks in a tile. The first candidate is the default.
constexpr std::array candidates{1, 2, 4};
constexpr std::int64_t timed_blocks_for_each_thread = 8;
constexpr double seconds_for_a_region = 0.05;
constexpr int min_rounds = 2;
constexpr int max_rounds = 10;
/// A smaller gain over the default may well be noise.
constexpr double min_gain = 0.02;

std::string text_of(int choice) { return fmt::format("blocks={}", choice); }

/// Names all that the speed depends on but the processor, with the program as a hash.
std::string key_of(const Region& region, const TileProgram& program) {
  Hash hash;
  for (const Instruction& instruction : program.instructions) {
    hash.mix(static_cast<int>(instruction.code));
    hash.mix(instruction.out.width);
    if (instruction.code == Instruction::Code::map) hash.mix(instruction.index);
    for (const cpu::TileLink& link : instruction.links) hash.mix(static_cast<int>(link.kernel));
    for (const Slot& slot : instruction.in) hash.mix(slot.width);
  }
  return fmt::format("{}-{}threads-{}-{}points-{:016x}", instruction_set(), thread_count(),
                     name_of(region.dtype), region.points, hash.value());
}

}  // namespace

int tune(const Region& region, CompileCache& cache, const cpu::KernelSet& kernels,
         Workspaces& workspaces, const Values& values) {
  std::vector<TileProgram> programs{
      lower(values.graph, region, candidates[0], kernels.lanes(region.dtype))};
  const std::string key = key_of(region, programs[0]);
  const std::optional<std::string> stored = cache.find(key);
  for (const int choice : candidates) {
    if (stored == text_of(choice)) return choice;
  }
  for (const int choice : std::span(candidates).subspan(1)) {
    programs.push_back(lower(values.graph, region, choice, kernels.lanes(region.dtype)));
  }

  // The candidates take turns, and each one's best time counts, so that a busy spell misleads
  // least.
  const std::int64_t points =
      std::min(region.points, timed_blocks_for_each_thread * thread_count() * programs[0].tile);
  std::vector<double> seconds(candidates.size(), std::numeric_limits<double>::infinity());
  double total = 0;
  for (int round = 0; round < min_rounds || (round < max_rounds && total < seconds_for_a_region);
       ++round) {
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const auto start = std::chrono::steady_clock::now();
      sweep(region, programs[i], points, kernels, workspaces, values);
      const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
      seconds[i] = std::min(seconds[i], taken.count());
      total += taken.count();
    }
  }
  seconds[0] *= 1 - min_gain;
  const int best = candidates[std::min_element(seconds.begin(), seconds.end()) - seconds.begin()];
  cache.store(key, text_of(best));
  return best;
}

}  // namespace poynting::autodiff
