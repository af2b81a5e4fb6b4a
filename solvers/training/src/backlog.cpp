#include "backlog.h"

#include <poynting/autodiff/ops.h>
#include <poynting/solvers/internal/stopwatch.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace poynting::solvers {

void StepTimes::add(double seconds) {
  recent_.resize(std::min(count_ + 1, capacity));
  recent_[count_++ % capacity] = seconds;
  total_ += seconds;
}

double StepTimes::median() const {
  std::vector<double> sorted = recent_;
  const auto middle = sorted.begin() + std::ssize(sorted) / 2;
  std::nth_element(sorted.begin(), middle, sorted.end());
  return *middle;
}

double StepTimes::latest_mean(std::size_t count) const {
  count = std::min(count, recent_.size());
  double total = 0;
  for (std::size_t i = count_ - count; i < count_; ++i) total += recent_[i % capacity];
  return total / static_cast<double>(count);
}

double Backlog::Step::total() const { return std::accumulate(terms.begin(), terms.end(), 0.0); }
bool Backlog::Step::is_finite() const { return std::isfinite(total() + loss); }

void Backlog::fetch() {
  if (steps_.empty()) return;
  const Stopwatch waiting;
  Tensors all;
  for (const Step& step : steps_) all.push_back(step.losses);
  const std::vector<double> values = (all.size() == 1 ? all[0] : concatenate(all, 0)).values();
  for (auto first = values.begin(); Step & step : steps_) {
    step.loss = *first;
    step.terms.assign(first + 1, first + step.losses.size());
    first += step.losses.size();
  }
  spend(waiting.seconds());
}

Backlog::Step Backlog::take(StepTimes& times) {
  const double seconds = seconds_ / static_cast<double>(steps_.size());
  times.add(seconds);
  seconds_ -= seconds;
  Step step = std::move(steps_.front());
  steps_.pop_front();
  return step;
}

std::int64_t steps_between_reports(double seconds_between_reports, double step_seconds) {
  for (const int steps : {100, 50, 20, 10, 5, 2}) {
    if (steps * step_seconds <= seconds_between_reports) return steps;
  }
  return 1;
}

}  // namespace poynting::solvers
