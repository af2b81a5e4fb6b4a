// All that the ranks ask of MPI. mpi.cpp answers it, and alone sees MPI's header.
#pragma once

#include <poynting/autodiff/internal/ranks.h>

#include <functional>

namespace poynting::autodiff {

/// Each call begins an exchange, which goes on for as long as `has_finished` is asked. Every
/// failure throws RankError.
class Transport {
 public:
  virtual ~Transport() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int count() const = 0;

  /// Sums over the ranks, in place. Given a root, only its values change.
  virtual void sum(void* values, std::int64_t count, DType dtype, std::optional<int> root) = 0;
  virtual void broadcast(std::span<std::byte> bytes, int root) = 0;
  /// `all` has an equal part for each rank, of which this one's is filled.
  virtual void gather(std::span<std::byte> all) = 0;
  virtual void send(const Ranks::Message& message) = 0;
  virtual void receive(const Ranks::Message& message) = 0;
  /// Finds the highest status of all ranks. This is apart from the exchanges above, and abandons
  /// them.
  virtual void compare_statuses(int& status) = 0;
  /// Whether all that has begun has ended.
  virtual bool has_finished() = 0;

  /// Ends MPI, if it was started here.
  virtual void close() = 0;
  virtual void abort(int status) = 0;
};

std::unique_ptr<Transport> open_transport();

}  // namespace poynting::autodiff
