#include "debug/profile.h"

#include <poynting/autodiff/debug.h>

#include <chrono>
#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "core/array.h"

namespace poynting::autodiff {

struct Profile {
  struct Event {
    std::string_view name;
    std::int64_t start, nanoseconds;
    std::size_t thread;
  };
  static constexpr std::size_t max_events = 100'000;

  void add(const Tally& tally, bool is_fused) {
    Tally& total = tallies[{tally.name, is_fused}];
    total = {tally.name, total.calls + tally.calls, total.nanoseconds + tally.nanoseconds};
  }

  std::int64_t start = profile_clock();
  std::vector<Event> events;
  std::map<std::thread::id, std::size_t> threads;
  std::map<std::pair<std::string_view, bool>, Tally> tallies;
};

namespace {

std::mutex profile_mutex;
Profile* running = nullptr;
constinit thread_local int untimed_depth = 0;

std::string json_text(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    const bool is_plain = c != '"' && c != '\\' && static_cast<unsigned char>(c) >= 0x20;
    result += is_plain ? std::string(1, c) : fmt::format("\\u{:04x}", static_cast<int>(c));
  }
  return result + '"';
}

}  // namespace

std::atomic<bool> profiler_is_running{false};

std::string_view lasting(const std::string& name) {
  static std::mutex mutex;
  static auto& names = *new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return *names.insert(name).first;
}

std::int64_t profile_clock() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Untimed::Untimed() { ++untimed_depth; }
Untimed::~Untimed() { --untimed_depth; }

void Timed::report() const noexcept {
  if (untimed_depth > 0) return;
  const std::int64_t nanoseconds = profile_clock() - start_;
  const std::scoped_lock lock(profile_mutex);
  if (running == nullptr) return;
  if (shown_ == Shown::everywhere) running->add({name_, 1, nanoseconds}, false);
  if (running->events.size() == Profile::max_events) return;
  const std::size_t thread =
      running->threads.try_emplace(std::this_thread::get_id(), running->threads.size())
          .first->second;
  running->events.push_back({name_, start_ - running->start, nanoseconds, thread});
}

void add_fused_tallies(std::span<const Tally> tallies) {
  const std::scoped_lock lock(profile_mutex);
  if (running == nullptr) return;
  for (const Tally& tally : tallies) running->add(tally, true);
}

}  // namespace poynting::autodiff

namespace poynting {

using namespace autodiff;

Profiler::Profiler() : profile_(std::make_unique<Profile>()) {
  const std::scoped_lock lock(profile_mutex);
  if (running != nullptr) refuse("another Profiler is running");
  running = profile_.get();
  profiler_is_running = true;
}

Profiler::~Profiler() {
  const std::scoped_lock lock(profile_mutex);
  running = nullptr;
  profiler_is_running = false;
}

std::string Profiler::table() const {
  const std::scoped_lock lock(profile_mutex);
  std::multimap<std::int64_t, std::pair<std::string, std::int64_t>, std::greater<>> rows;
  double total = 0;
  for (const auto& [key, tally] : profile_->tallies) {
    rows.emplace(
        tally.nanoseconds,
        std::pair(fmt::format("{}{}", tally.name, key.second ? " (fused)" : ""), tally.calls));
    total += static_cast<double>(tally.nanoseconds);
  }
  std::string text = fmt::format("{:<32}{:>12}{:>14}{:>9}{:>12}\n", "operation", "calls",
                                 "thread ms", "share", "us a call");
  for (const auto& [nanoseconds, row] : rows) {
    const auto time = static_cast<double>(nanoseconds);
    text +=
        fmt::format("{:<32}{:>12}{:>14.3f}{:>8.1f}%{:>12.3f}\n", row.first, row.second, time / 1e6,
                    100 * time / total, time / 1e3 / static_cast<double>(row.second));
  }
  return text;
}

std::string Profiler::chrome_trace() const {
  const std::scoped_lock lock(profile_mutex);
  std::string text = "{\"traceEvents\": [";
  for (const char* separator = "\n"; const Profile::Event& event : profile_->events) {
    text += fmt::format(
        R"({}{{"name": {}, "ph": "X", "ts": {:.3f}, "dur": {:.3f}, "pid": 0, "tid": {}}})",
        separator, json_text(event.name), static_cast<double>(event.start) / 1e3,
        static_cast<double>(event.nanoseconds) / 1e3, event.thread);
    separator = ",\n";
  }
  return text + "\n]}\n";
}

}  // namespace poynting
