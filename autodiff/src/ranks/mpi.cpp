// The Transport, on the nonblocking calls of MPI 3.
#include <fmt/format.h>
#include <mpi.h>

#include <array>

#include "ranks/transport.h"

namespace poynting::autodiff {
namespace {

/// MPI counts in an int.
constexpr std::int64_t longest_piece = 1 << 27;

void check(int status, std::string_view call) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING + 1> reason{};
  int length = 0;
  MPI_Error_string(status, reason.data(), &length);
  throw RankError(fmt::format("{} failed: {}", call, reason.data()));
}

#define POYNTING_CALL(function, ...) check(function(__VA_ARGS__), #function)

template <class Begin>
void in_pieces(void* first, std::int64_t count, std::int64_t element_bytes, Begin begin) {
  for (std::int64_t done = 0; done < count; done += longest_piece) {
    begin(static_cast<std::byte*>(first) + done * element_bytes,
          static_cast<int>(std::min(longest_piece, count - done)));
  }
}

class Mpi : public Transport {
 public:
  Mpi() {
    int is_started = 0, granted = 0;
    POYNTING_CALL(MPI_Initialized, &is_started);
    has_started_it_ = is_started == 0;
    if (has_started_it_)
      POYNTING_CALL(MPI_Init_thread, nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
    // Copies, so that the program's own messages cannot be taken for these.
    for (MPI_Comm* copy : {&work_, &statuses_}) {
      POYNTING_CALL(MPI_Comm_dup, MPI_COMM_WORLD, copy);
      POYNTING_CALL(MPI_Comm_set_errhandler, *copy, MPI_ERRORS_RETURN);
    }
    POYNTING_CALL(MPI_Comm_rank, work_, &rank_);
    POYNTING_CALL(MPI_Comm_size, work_, &count_);
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int count() const override { return count_; }

  void sum(void* values, std::int64_t count, DType dtype, std::optional<int> root) override {
    const bool is_single = dtype == DType::float32;
    MPI_Datatype type = is_single ? MPI_FLOAT : MPI_DOUBLE;
    in_pieces(values, count, is_single ? 4 : 8, [&](void* piece, int length) {
      if (!root) {
        POYNTING_CALL(MPI_Iallreduce, MPI_IN_PLACE, piece, length, type, MPI_SUM, work_, next());
      } else {
        POYNTING_CALL(MPI_Ireduce, rank_ == root ? MPI_IN_PLACE : piece,
                      rank_ == root ? piece : nullptr, length, type, MPI_SUM, *root, work_, next());
      }
    });
  }

  void broadcast(std::span<std::byte> bytes, int root) override {
    in_pieces(bytes.data(), std::ssize(bytes), 1, [&](void* piece, int length) {
      POYNTING_CALL(MPI_Ibcast, piece, length, MPI_BYTE, root, work_, next());
    });
  }

  void gather(std::span<std::byte> all) override {
    POYNTING_CALL(MPI_Iallgather, MPI_IN_PLACE, 0, MPI_BYTE, all.data(),
                  static_cast<int>(all.size() / count_), MPI_BYTE, work_, next());
  }

  void send(const Ranks::Message& message) override {
    in_pieces(message.bytes.data(), std::ssize(message.bytes), 1, [&](void* piece, int length) {
      POYNTING_CALL(MPI_Isend, piece, length, MPI_BYTE, message.rank, message.tag, work_, next());
    });
  }

  void receive(const Ranks::Message& message) override {
    in_pieces(message.bytes.data(), std::ssize(message.bytes), 1, [&](void* piece, int length) {
      POYNTING_CALL(MPI_Irecv, piece, length, MPI_BYTE, message.rank, message.tag, work_, next());
    });
  }

  void compare_statuses(int& status) override {
    requests_.clear();
    POYNTING_CALL(MPI_Iallreduce, MPI_IN_PLACE, &status, 1, MPI_INT, MPI_MAX, statuses_, next());
  }

  bool has_finished() override {
    int is_done = 0;
    POYNTING_CALL(MPI_Testall, static_cast<int>(requests_.size()), requests_.data(), &is_done,
                  MPI_STATUSES_IGNORE);
    if (is_done != 0) requests_.clear();
    return is_done != 0;
  }

  void close() override {
    if (has_started_it_) MPI_Finalize();
  }
  void abort(int status) override { MPI_Abort(MPI_COMM_WORLD, status); }

 private:
  MPI_Request* next() { return &requests_.emplace_back(MPI_REQUEST_NULL); }

  bool has_started_it_ = false;
  MPI_Comm work_ = MPI_COMM_NULL, statuses_ = MPI_COMM_NULL;
  int rank_ = 0, count_ = 1;
  std::vector<MPI_Request> requests_;
};

}  // namespace

std::unique_ptr<Transport> open_transport() { return std::make_unique<Mpi>(); }

}  // namespace poynting::autodiff
