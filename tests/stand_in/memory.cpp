#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <map>

#include "stand_in/stand_in.h"

namespace stand_in {
namespace {

constexpr std::size_t max_devices = 2;
constexpr std::size_t span = std::size_t{16} << 30;
constexpr std::size_t granule = 256;
constexpr std::size_t page = 64 << 10;
/// A larger allocation starts as zeros, which cost nothing.
constexpr std::size_t largest_poisoned = 16 << 20;

template <class T>
T* reserve(std::size_t count, int protection) {
  void* const memory = mmap(nullptr, count * sizeof(T), protection,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) fault("there is no address space for device memory");
  return static_cast<T*>(memory);
}

std::byte* const arena = reserve<std::byte>(max_devices * span, PROT_NONE);
/// How many of each granule's bytes are allocated.
std::uint16_t* const valid =
    reserve<std::uint16_t>(max_devices * span / granule, PROT_READ | PROT_WRITE);
Stamps* const word_stamps = reserve<Stamps>(max_devices * span / 4, PROT_READ | PROT_WRITE);
Stamps* const byte_stamps = reserve<Stamps>(max_devices * span, PROT_READ | PROT_WRITE);

std::array<std::size_t, max_devices> next_offset{}, in_use{};
auto& sizes = *new std::map<const std::byte*, std::size_t>;
struct sigaction earlier_action {};

void on_segmentation_fault(int /*signal*/, siginfo_t* info, void* /*context*/) {
  if (static_cast<std::size_t>(static_cast<std::byte*>(info->si_addr) - arena) <
      max_devices * span) {
    constexpr std::string_view message = "stand-in: host code touches device memory\n";
    std::ignore = write(STDERR_FILENO, message.data(), message.size());
    std::abort();
  }
  sigaction(SIGSEGV, &earlier_action, nullptr);
}

void protect(int protection) {
  for (std::size_t device = 0; device < max_devices; ++device) {
    if (next_offset[device] > 0)
      mprotect(arena + device * span, (next_offset[device] / page + 1) * page, protection);
  }
}

void mark(const std::byte* memory, std::size_t bytes, bool is_valid) {
  for (std::size_t done = 0; done < bytes; done += granule)
    valid[(memory - arena + done) / granule] = is_valid ? std::min(granule, bytes - done) : 0;
}

}  // namespace

std::byte* allocate(int device, std::size_t bytes) {
  [[maybe_unused]] static const int watching = [] {
    struct sigaction action {};
    action.sa_sigaction = on_segmentation_fault;
    action.sa_flags = SA_SIGINFO;
    return sigaction(SIGSEGV, &action, &earlier_action);
  }();
  if (in_use.at(device) + bytes > std::size_t{1 << 20} * settings().memory_mib) return nullptr;
  // A granule on either side belongs to nobody.
  std::byte* const memory = arena + device * span + next_offset[device] + granule;
  next_offset[device] += (bytes / granule + 2) * granule;
  if (next_offset[device] + page > span) fault("its addresses for device memory are used up");
  in_use[device] += sizes[memory] = bytes;
  mark(memory, bytes, true);
  if (only_counts || bytes > largest_poisoned) return memory;
  const Access access;
  std::memset(memory, 0xFF, bytes);
  return memory;
}

bool release(const void* memory) {
  const auto found = sizes.extract(static_cast<const std::byte*>(memory));
  if (found.empty()) return false;
  mark(found.key(), found.mapped(), false);
  in_use[(found.key() - arena) / span] -= found.mapped();
  return true;
}

std::size_t allocated_bytes(int device) { return in_use.at(device); }

bool is_allocated(int device, const void* first, std::size_t bytes) {
  const auto* const start = static_cast<const std::byte*>(first);
  auto found = sizes.upper_bound(start);
  if (found == sizes.begin()) return false;
  --found;
  return start + bytes <= found->first + found->second &&
         (start - arena) / span == static_cast<std::size_t>(device);
}

Access::Access() { protect(PROT_READ | PROT_WRITE); }
Access::~Access() { protect(PROT_NONE); }

Stamps* stamps_of(int device, std::uintptr_t address, std::size_t bytes) {
  const std::size_t offset = address - reinterpret_cast<std::uintptr_t>(arena);
  const std::size_t last = offset + bytes - 1;
  if (offset / span != static_cast<std::size_t>(device) || valid[offset / granule] == 0 ||
      last % granule >= valid[last / granule])
    return nullptr;
  return bytes < 4 ? byte_stamps + offset : word_stamps + offset / 4;
}

}  // namespace stand_in
