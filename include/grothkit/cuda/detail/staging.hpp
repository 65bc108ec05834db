#pragma once

// The pinned arrays through which large uploads and the results of MSMs pass.

#include <cstddef>
#include <grothkit/cuda/detail/device_queue.hpp>
#include <grothkit/cuda/pinned.hpp>
#include <memory>
#include <span>

namespace grothkit::detail {

/// A pinned array for asynchronous copies. It goes back to its pool only when the last copy is done.
template <class T>
class Staging {
 public:
  Staging(const PinnedPool& pool, std::size_t size)
      : data_(static_cast<T*>(pool.allocate(checked_bytes<T>(size))), Release{pool}), size_(size) {}

  Staging(Staging&&) noexcept = default;
  Staging& operator=(Staging&&) = delete;

  ~Staging() {
    if (copied_) (void)wait_for(copied_);
  }

  /// The host's view, once the last copy is done.
  std::span<T> wait() const {
    if (copied_) check_cuda(wait_for(copied_), "waiting for the device");
    return {data_.get(), size_};
  }

  /// `stream` belongs to the current device.
  void send(cudaStream_t stream, T* to, std::size_t count) {
    check_cuda(cudaMemcpyAsync(to, data_.get(), count * sizeof(T), cudaMemcpyHostToDevice, stream), "copying memory");
    copied_ = record_event(stream);
  }

  void receive(const DeviceQueue& queue, const T* from, std::size_t offset, std::size_t count) {
    queue.copy(data_.get() + offset, from, count * sizeof(T), cudaMemcpyDeviceToHost);
    copied_ = queue.record();
  }

 private:
  struct Release {
    PinnedPool pool;
    void operator()(T* block) const noexcept { pool.deallocate(block); }
  };

  std::unique_ptr<T, Release> data_;
  std::size_t size_;
  OwnedEvent copied_;
};

}  // namespace grothkit::detail
