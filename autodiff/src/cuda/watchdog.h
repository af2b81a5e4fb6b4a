// A sum that another rank never joins blocks its stream for good, and with it any call into CUDA: a
// wait, a launch into a full queue, a release. Only another thread can end that.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

namespace poynting::autodiff::cuda {

/// The calls into CUDA that are under way, and how many have ended.
struct Calls {
  std::atomic<int> open = 0;
  std::atomic<std::uint64_t> ended = 0;
};

/// One call, for as long as this lives.
class OpenCall {
 public:
  explicit OpenCall(Calls& calls) : calls_(calls) { ++calls_.open; }
  OpenCall(const OpenCall&) = delete;
  OpenCall& operator=(const OpenCall&) = delete;
  ~OpenCall() {
    ++calls_.ended;
    --calls_.open;
  }

 private:
  Calls& calls_;
};

class Watchdog {
 public:
  /// `rescue` runs at most once, on the watchdog's own thread.
  Watchdog(const Calls& calls, std::function<void()> rescue);
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog();

  /// From now on a call may block for so many seconds. Those in which the job was suspended do not
  /// count.
  void arm(double seconds) { limit_ = seconds; }
  void disarm() { limit_ = 0; }

 private:
  /// Gives true when a call has blocked for too long, and false when the watchdog ends.
  bool watch(const Calls& calls);

  std::atomic<double> limit_ = 0;
  std::mutex mutex_;
  std::condition_variable woken_;
  bool must_end_ = false;
  std::thread thread_;
};

}  // namespace poynting::autodiff::cuda
