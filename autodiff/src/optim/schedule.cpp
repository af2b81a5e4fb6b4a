#include <poynting/autodiff/internal/schedule.h>

#include <algorithm>
#include <cmath>

namespace poynting::optim {

double Schedule::at(std::int64_t step, double progress) const {
  double value = rate * std::pow(std::clamp(1 - progress, 0.0, 1.0), power);
  if (step < warmup_steps)
    value *= static_cast<double>(step + 1) / static_cast<double>(warmup_steps);
  for (const std::int64_t milestone : milestones) {
    if (step >= milestone) value *= milestone_factor;
  }
  const auto parts = static_cast<double>(intervals);
  return value *
         std::pow(milestone_factor, std::clamp(std::floor(progress * parts), 0.0, parts - 1));
}

}  // namespace poynting::optim
