#include "cuda/watchdog.h"

#include <utility>

namespace poynting::autodiff::cuda {

Watchdog::Watchdog(const Calls& calls, std::function<void()> rescue)
    : thread_([this, &calls, rescue = std::move(rescue)] {
        if (watch(calls)) rescue();
      }) {}

Watchdog::~Watchdog() {
  {
    const std::scoped_lock lock(mutex_);
    must_end_ = true;
  }
  woken_.notify_one();
  thread_.join();
}

bool Watchdog::watch(const Calls& calls) {
  constexpr std::chrono::duration<double> tick(0.05);
  std::unique_lock lock(mutex_);
  std::uint64_t ended = calls.ended;
  double blocked = 0;
  while (!woken_.wait_for(lock, tick, [&] { return must_end_; })) {
    const double limit = limit_;
    const std::uint64_t before = std::exchange(ended, calls.ended.load());
    blocked = limit > 0 && calls.open > 0 && ended == before ? blocked + tick.count() : 0;
    if (blocked > limit) return true;
  }
  return false;
}

}  // namespace poynting::autodiff::cuda
