// The processes of an MPI job, and what passes between them.
#pragma once

#include <poynting/autodiff/tensor.h>

#include <span>
#include <string>

namespace poynting::autodiff {

/// MPI is missing or has failed, or another rank does not answer.
class RankError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// How many processes a launcher has started, or 1 without a launcher. Where the launcher tells the
/// count only to MPI, it is a lower bound, or 0 if this process may be the only one.
int launched_rank_count();

/// A handle that is cheap to copy. All ranks must make the same calls in the same order, from one
/// thread. A call that waits for POYNTING_RANK_TIMEOUT seconds (300) throws RankError.
class Ranks {
 public:
  /// This process alone, for which every exchange is free. It needs no MPI.
  Ranks() = default;
  /// All of MPI_COMM_WORLD. It starts MPI unless the program has done so.
  static Ranks world();
  /// Ends the MPI that `world` started, and gives the highest of the ranks' statuses. A rank that
  /// has failed gives nothing unless the others come at once; it should then call `abort`.
  static std::optional<int> leave(int status, bool has_failed) noexcept;
  [[noreturn]] static void abort(int status) noexcept;

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] bool is_first() const { return rank_ == 0; }
  [[nodiscard]] bool is_alone() const { return count_ == 1; }

  /// Some rows of a batch. Over all ranks, each row's weights add up to 1.
  struct Shard {
    std::int64_t first, count;
    double weight;
    [[nodiscard]] Range rows() const { return {first, first + count}; }
  };
  /// This rank's shard: an even part or, as a batch needs two rows, all rows of a batch that is too
  /// small for that.
  [[nodiscard]] Shard shard_of(std::int64_t rows) const;

  /// From now on, sums on this GPU go through NCCL. If they cannot, they go through the host, and
  /// the result is the reason.
  [[nodiscard]] std::string connect(Device gpu) const;

  /// Sums tensors over all ranks, in one message. The tensors are real, and share a dtype and a
  /// device.
  [[nodiscard]] Tensors sum(const Tensors& own) const;
  void sum(std::span<double> values) const;
  /// Like `sum`, but only the first rank gets the result.
  [[nodiscard]] Tensors sum_on_first(const Tensors& own) const;
  /// Like `sum`, but the ranks get the parts in turn: part i is summed on rank i % count alone.
  void sum_in_turn(std::span<const std::span<double>> parts) const;
  /// Gives every rank the root's.
  void broadcast(std::span<double> values, int root = 0) const;
  [[nodiscard]] double of_first(double value) const {
    broadcast({&value, 1});
    return value;
  }
  /// Gathers every rank's text, in the ranks' order.
  [[nodiscard]] std::vector<std::string> gather(const std::string& own) const;

  /// Messages between two ranks are paired by their tags.
  struct Message {
    int rank, tag;
    std::span<std::byte> bytes;
  };
  /// Only the ranks that are named take part.
  void exchange(std::span<const Message> sent, std::span<const Message> received) const;

  /// What this rank has spent in the calls above, and has handed to them.
  struct Traffic {
    double seconds = 0, messages = 0, bytes = 0;
  };
  [[nodiscard]] Traffic traffic() const;

 private:
  struct State;

  int rank_ = 0, count_ = 1;
  State* state_ = nullptr;
};

}  // namespace poynting::autodiff
