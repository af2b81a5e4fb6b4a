// The steps that have not been reported yet. A GPU keeps their losses, so that the host can run
// ahead of it, and one copy brings them all at the next report.
#pragma once

#include <poynting/autodiff/tensor.h>

#include <deque>

namespace poynting::solvers {

/// The durations of the latest steps.
class StepTimes {
 public:
  void add(double seconds);

  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] double mean() const { return total_ / static_cast<double>(count_); }
  [[nodiscard]] double median() const;
  /// The mean of the latest so many, or of all if there are fewer.
  [[nodiscard]] double latest_mean(std::size_t count) const;

 private:
  static constexpr std::size_t capacity = 1 << 15;
  std::vector<double> recent_;
  std::size_t count_ = 0;
  double total_ = 0;
};

class Backlog {
 public:
  struct Step {
    /// The sum of the terms, and whether that and the loss itself are finite.
    [[nodiscard]] double total() const;
    [[nodiscard]] bool is_finite() const;

    /// The count of the steps before it.
    std::int64_t number;
    /// The loss and then its terms, and their values once they have been fetched.
    Tensor losses;
    double loss = 0;
    std::vector<double> terms{};
    /// The run's time at its end.
    double seconds = 0;
  };

  void add(std::int64_t number, Tensor losses) { steps_.push_back({number, std::move(losses)}); }
  /// Counts time that the host has spent on these steps, or in waiting for them.
  void spend(double seconds) { seconds_ += seconds; }
  /// Reads the losses of all the steps, with one wait.
  void fetch();
  /// Removes the oldest step, whose duration is taken to be the mean of all.
  Step take(StepTimes& times);

  [[nodiscard]] std::size_t size() const { return steps_.size(); }
  [[nodiscard]] const Step& oldest() const { return steps_.front(); }
  [[nodiscard]] Step& newest() { return steps_.back(); }

 private:
  std::deque<Step> steps_;
  double seconds_ = 0;
};

/// The most steps that fit into the time between reports. It divides 100, so that a run whose steps
/// are quick reports at the same steps on every machine.
std::int64_t steps_between_reports(double seconds_between_reports, double step_seconds);

}  // namespace poynting::solvers
