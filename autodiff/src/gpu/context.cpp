#include "gpu/context.h"

#include <cstring>

#include "debug/self_check.h"

namespace poynting::autodiff::gpu {
namespace {

/// This holds a pool of collocation points, so that uploading one does not wait.
constexpr std::int64_t staging_bytes = 32 << 20;
constexpr std::int64_t staging_alignment = 64;

struct OpenContext {
  Context* context = nullptr;
  std::exception_ptr failure;
};

}  // namespace

Context& Context::at(Device device) {
  // A thread that holds a context's lock has been here before, so it never waits for another's
  // opening.
  constinit thread_local std::pair<int, Context*> last{0, nullptr};
  if (last.second != nullptr && last.first == device.index) return *last.second;
  // The self-check comes here too, while other threads wait for its end.
  static auto& mutex = *new std::recursive_mutex;
  static auto& contexts = *new std::map<int, OpenContext>;
  const std::scoped_lock lock(mutex);
  OpenContext& open = contexts[device.index];
  if (open.failure) std::rethrow_exception(open.failure);
  if (open.context == nullptr) {
    open.context = new Context(device.index);
    try {
      check_operations(device);
    } catch (...) {
      open.failure = std::current_exception();
      last = {};
      throw;
    }
  }
  last = {device.index, open.context};
  return *open.context;
}

Context::Context(int index)
    : driver_(open_driver(index)),
      pool_(*driver_),
      module_(driver_->load_built_in()),
      staging_(driver_->allocate_pinned(staging_bytes)),
      fault_(pool_.allocate(sizeof(IndexFault))) {
  clear_index_fault();
}

Kernel Context::built_in(const std::string& name) {
  const auto lock = driver_->lock();
  Kernel& kernel = kernels_[name];
  if (kernel == nullptr) kernel = module_->kernel(name);
  return kernel;
}

void Context::upload(const Copy& copy) {
  const auto lock = driver_->lock();
  for (std::int64_t done = 0; done < copy.bytes;) {
    if (staged_ == staging_bytes) {
      driver_->synchronize();
      staged_ = 0;
    }
    const std::int64_t bytes = std::min(copy.bytes - done, staging_bytes - staged_);
    std::memcpy(staging_ + staged_, copy.from + done, bytes);
    driver_->upload(copy.to + done, staging_ + staged_, bytes);
    staged_ = round_up(staged_ + bytes, staging_alignment);
    done += bytes;
  }
}

void Context::download(std::span<const Copy> copies) {
  const auto lock = driver_->lock();
  std::vector<Copy> arriving;
  const auto deliver = [&] {
    driver_->synchronize();
    for (const Copy& copy : arriving) std::memcpy(copy.to, copy.from, copy.bytes);
    arriving.clear();
    staged_ = 0;
  };
  for (const Copy& copy : copies) {
    for (std::int64_t done = 0; done < copy.bytes;) {
      if (staged_ == staging_bytes) deliver();
      const std::int64_t bytes = std::min(copy.bytes - done, staging_bytes - staged_);
      driver_->download(staging_ + staged_, copy.from + done, bytes);
      arriving.push_back({copy.to + done, staging_ + staged_, bytes});
      staged_ = round_up(staged_ + bytes, staging_alignment);
      done += bytes;
    }
  }
  if (!arriving.empty()) deliver();
}

Context::Capture Context::capture(const std::function<void()>& work) {
  const auto lock = driver_->lock();
  Capture captured;
  captured.buffers = pool_.holding_all([&] { captured.replay = driver_->capture(work); });
  return captured;
}

bool Context::is_capturing() {
  const auto lock = driver_->lock();
  return pool_.is_holding();
}

void Context::count(const GpuWorkload& more) {
  const auto lock = driver_->lock();
  workload_.operations += more.operations;
  workload_.bytes += more.bytes;
}

GpuWorkload Context::workload() {
  const auto lock = driver_->lock();
  return workload_;
}

std::optional<IndexFault> Context::take_index_fault() {
  IndexFault fault{};
  download({{{reinterpret_cast<std::byte*>(&fault), fault_.get(), sizeof fault}}});
  if (fault.is_set == 0) return {};
  clear_index_fault();
  return fault;
}

void Context::clear_index_fault() {
  const std::array<std::byte, sizeof(IndexFault)> zeros{};
  upload({fault_.get(), zeros.data(), sizeof zeros});
}

}  // namespace poynting::autodiff::gpu
