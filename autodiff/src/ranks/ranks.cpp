#include <poynting/autodiff/internal/kernels.h>
#include <poynting/autodiff/ops.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <thread>

#include "gpu/context.h"
#include "ranks/transport.h"

namespace poynting::autodiff {
namespace {

using Clock = std::chrono::steady_clock;

/// How long a rank that has failed waits to hear that the others have too.
constexpr double seconds_to_agree = 3;

constexpr double max_trial_seconds = 60;

constexpr std::size_t longest_short_message = 4096;

double number_in(const char* variable) {
  const char* const text = std::getenv(variable);
  return text == nullptr ? 0 : std::strtod(text, nullptr);
}

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Waits, and gives false if the event has not happened in so many seconds. Seconds in which the
/// job was suspended do not count. A long message moves only while it is asked after, so it allows
/// no sleep.
bool wait_for(const std::function<bool()>& has_happened, double limit, bool may_sleep = true) {
  double waited = 0;
  for (Clock::time_point last = Clock::now(); !has_happened();) {
    waited += std::min(seconds_since(last), 0.5);
    last = Clock::now();
    if (waited > limit) return false;
    if (may_sleep && waited > 0.01) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    } else if (waited > 50e-6) {
      std::this_thread::yield();
    }
  }
  return true;
}

/// The tensors as one row, in memory of its own.
Tensor packed(const Tensors& tensors) {
  if (tensors.size() == 1) return flatten(own_copy(tensors[0], tensors[0].device()));
  Tensors rows;
  for (const Tensor& tensor : tensors) rows.push_back(flatten(tensor));
  return concatenate(rows, 0);
}

Tensors unpacked(const Tensor& row, const Tensors& models) {
  Tensors tensors;
  std::int64_t first = 0;
  for (const Tensor& model : models) {
    tensors.push_back(reshape(slice(row, 0, first, first + model.size()), model.shape()));
    first += model.size();
  }
  return tensors;
}

/// NCCL makes a link when it is first used, and has other links for long messages than for short
/// ones. Throws DeviceError unless both kinds give the right sum in time.
void try_sums(gpu::Communicator& nccl, Device gpu, const Ranks& ranks, double seconds) {
  const gpu::Timeout timeout{
      seconds, std::make_exception_ptr(DeviceError(fmt::format(
                   "a trial sum in NCCL has not ended after {} s; NCCL_DEBUG=INFO shows its links",
                   seconds)))};
  const double total = ranks.count() * (ranks.count() + 1.0) / 2;
  for (const std::int64_t length : {1, 1 << 20}) {
    const Tensor row = own_copy(contiguous(full({length}, ranks.rank() + 1.0)), gpu);
    nccl.sum(address_of(row), length, row.dtype(), timeout);
    if (!(max(abs(to(row, Device::cpu()) - total)).item() <= 1e-4 * total))
      throw DeviceError("a trial sum in NCCL is wrong; NCCL_DEBUG=INFO shows its links");
  }
}

}  // namespace

/// The state lasts until the process ends.
struct Ranks::State {
  static inline State* of_the_world = nullptr;

  [[nodiscard]] RankError silence() const {
    return RankError{
        fmt::format("another rank has not answered for {} s, and may be on a node that is down. If "
                    "it is only slow, raise POYNTING_RANK_TIMEOUT",
                    timeout)};
  }

  void count(std::size_t bytes, Clock::time_point start) {
    traffic.seconds += seconds_since(start);
    traffic.messages += 1;
    traffic.bytes += static_cast<double>(bytes);
  }

  void finish(std::size_t bytes, const std::function<void()>& begin) {
    const Clock::time_point start = Clock::now();
    begin();
    if (!wait_for([&] { return transport->has_finished(); }, timeout,
                  bytes > 0 && bytes < longest_short_message)) {
      nccl.reset();  // Its sums would block the stream, and so the unwinding.
      throw silence();
    }
    count(bytes, start);
  }

  Tensor sum(Tensor row, std::optional<int> root) {
    const Device device = row.device();
    const std::size_t bytes = row.size() * size_of(row.dtype());
    if (!root && nccl && device == nccl_device) {
      const Clock::time_point start = Clock::now();
      nccl->sum(address_of(row), row.size(), row.dtype(),
                {timeout, std::make_exception_ptr(silence())});
      count(bytes, start);
      return row;
    }
    row = to(row, Device::cpu());
    finish(bytes, [&] { transport->sum(address_of(row), row.size(), row.dtype(), root); });
    return to(row, device);
  }

  std::unique_ptr<Transport> transport = open_transport();
  double timeout = number_in("POYNTING_RANK_TIMEOUT") > 0 ? number_in("POYNTING_RANK_TIMEOUT")
                                                          : 300;
  Traffic traffic;
  std::unique_ptr<gpu::Communicator> nccl;
  Device nccl_device;
  /// MPI may still write the status when `leave` has given up.
  int status = 0;
};

int launched_rank_count() {
  // Only one of the tasks of `srun --pty` gets the terminal and the user's commands. What a
  // launcher starts from there reads from a pipe.
  if (std::getenv("SLURM_PTY_PORT") != nullptr && isatty(STDIN_FILENO) != 0) return 1;
  const auto as_count = [](double count) { return static_cast<int>(std::min(count, 1e9)); };
  // A job's step may run another launcher, whose variables then count before Slurm's.
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const double count = number_in(variable); count >= 1) return as_count(count);
  }
  const char* const job = std::getenv("PMIX_NAMESPACE");
  const bool is_from_srun = job == nullptr || std::string_view(job).starts_with("slurm.");
  if (const double count = number_in("SLURM_STEP_NUM_TASKS"); count >= 1 && is_from_srun)
    return as_count(count);
  // PMIx and HPE's PALS give a process its rank, and tell the count only to MPI.
  for (const char* rank : {"PMIX_RANK", "PALS_RANKID", "PMI_RANK"}) {
    if (std::getenv(rank) == nullptr) continue;
    const double at_least = std::max(number_in(rank) + 1, number_in("PALS_LOCAL_SIZE"));
    return at_least >= 2 ? as_count(at_least) : 0;
  }
  return 1;
}

Ranks Ranks::world() {
  if (State::of_the_world == nullptr) State::of_the_world = new State;
  Ranks ranks;
  ranks.state_ = State::of_the_world;
  ranks.rank_ = ranks.state_->transport->rank();
  ranks.count_ = ranks.state_->transport->count();
  return ranks;
}

std::optional<int> Ranks::leave(int status, bool has_failed) noexcept {
  State* const state = State::of_the_world;
  if (state == nullptr) return status;
  state->status = status;
  try {
    state->transport->compare_statuses(state->status);
    // The first rank alone scores a run and draws it, which may take long.
    if (!wait_for([&] { return state->transport->has_finished(); },
                  has_failed ? seconds_to_agree : std::numeric_limits<double>::infinity()))
      return std::nullopt;
  } catch (const std::exception&) {
    return std::nullopt;
  }
  state->nccl.reset();
  state->transport->close();
  return state->status;
}

void Ranks::abort(int status) noexcept {
  if (State::of_the_world != nullptr) State::of_the_world->transport->abort(status);
  std::_Exit(status);
}

Ranks::Shard Ranks::shard_of(std::int64_t rows) const {
  if (rows < 2 * count_) return {0, rows, 1.0 / count_};
  const std::int64_t first = rows * rank_ / count_;
  return {first, rows * (rank_ + 1) / count_ - first, 1};
}

std::string Ranks::connect(Device gpu) const {
  if (state_ == nullptr || (state_->nccl && state_->nccl_device == gpu)) return {};
  // No rank may go on to a step that another cannot take.
  const auto failure_of = [&](const std::function<void()>& step) {
    std::string failure;
    try {
      step();
    } catch (const DeviceError& error) {
      failure = error.what();
    }
    return std::ranges::max(gather(failure));
  };
  std::string id;
  std::string failure = failure_of([&] { id = gpu::new_communicator_id(is_first()); });
  if (!failure.empty()) return failure;
  id = gather(id)[0];
  failure =
      failure_of([&] { state_->nccl = gpu::Context::at(gpu).driver().join(id, rank_, count_); });
  // A rank whose trial has passed waits for the others, so theirs must give up before it does.
  const double seconds = std::min(state_->timeout / 2, max_trial_seconds);
  if (failure.empty()) failure = failure_of([&] { try_sums(*state_->nccl, gpu, *this, seconds); });
  if (!failure.empty()) state_->nccl.reset();
  state_->nccl_device = gpu;
  return failure;
}

Tensors Ranks::sum(const Tensors& own) const {
  if (state_ == nullptr || own.empty()) return own;
  return unpacked(state_->sum(packed(own), std::nullopt), own);
}

Tensors Ranks::sum_on_first(const Tensors& own) const {
  if (state_ == nullptr || own.empty()) return own;
  const Tensor row = state_->sum(packed(own), 0);
  return is_first() ? unpacked(row, own) : Tensors();
}

void Ranks::sum(std::span<double> values) const {
  if (state_ == nullptr) return;
  state_->finish(values.size_bytes(), [&] {
    state_->transport->sum(values.data(), std::ssize(values), DType::float64, std::nullopt);
  });
}

void Ranks::sum_in_turn(std::span<const std::span<double>> parts) const {
  if (state_ == nullptr) return;
  std::size_t bytes = 0;
  for (const std::span<double> part : parts) bytes += part.size_bytes();
  state_->finish(bytes, [&] {
    for (int i = 0; const std::span<double> part : parts)
      state_->transport->sum(part.data(), std::ssize(part), DType::float64, i++ % count_);
  });
}

void Ranks::broadcast(std::span<double> values, int root) const {
  if (state_ == nullptr) return;
  state_->finish(values.size_bytes(),
                 [&] { state_->transport->broadcast(std::as_writable_bytes(values), root); });
}

std::vector<std::string> Ranks::gather(const std::string& own) const {
  if (state_ == nullptr) return {own};
  std::vector<double> lengths(count_);
  lengths[rank_] = static_cast<double>(own.size());
  sum(lengths);
  const auto part = static_cast<std::size_t>(std::ranges::max(lengths)) + 1;
  std::string all(part * count_, '\0');
  all.replace(part * rank_, own.size(), own);
  state_->finish(part, [&] { state_->transport->gather(std::as_writable_bytes(std::span(all))); });
  std::vector<std::string> texts;
  for (const double length : lengths)
    texts.push_back(all.substr(part * texts.size(), static_cast<std::size_t>(length)));
  return texts;
}

void Ranks::exchange(std::span<const Message> sent, std::span<const Message> received) const {
  if (state_ == nullptr) return;
  std::size_t bytes = 0;
  for (const Message& message : sent) bytes += message.bytes.size();
  state_->finish(bytes, [&] {
    for (const Message& message : received) state_->transport->receive(message);
    for (const Message& message : sent) state_->transport->send(message);
  });
}

Ranks::Traffic Ranks::traffic() const { return state_ == nullptr ? Traffic() : state_->traffic; }

}  // namespace poynting::autodiff
