#pragma once

// Streams the parts of a key that do not fit a device.

#include <cstddef>
#include <grothkit/core/memory_need.hpp>
#include <grothkit/cuda/detail/context.hpp>
#include <memory>
#include <span>
#include <utility>

namespace grothkit::detail {

/// Pinned memory that a device streams from. It waits for the device before it is freed.
template <class T>
class PinnedArray {
 public:
  PinnedArray() = default;

  PinnedArray(std::shared_ptr<const DeviceQueue> queue, std::size_t size) : size_(size) {
    const DeviceScope scope{queue->context()};
    if (size != 0)
      data_ = {static_cast<T*>(PinnedPages::acquire(checked_bytes<T>(size))),
               Release{std::move(queue), size * sizeof(T)}};
  }

  T* data() noexcept { return data_.get(); }
  const T* data() const noexcept { return data_.get(); }
  std::size_t size() const noexcept { return data_ ? size_ : 0; }
  T* begin() noexcept { return data(); }
  T* end() noexcept { return data() + size(); }
  const T* begin() const noexcept { return data(); }
  const T* end() const noexcept { return data() + size(); }

 private:
  struct Release {
    std::shared_ptr<const DeviceQueue> queue;
    std::size_t bytes;

    void operator()(T* memory) const noexcept {
      const DeviceScope scope{queue->context()};
      (void)cudaStreamSynchronize(queue->stream());
      PinnedPages::release(memory, bytes);
    }
  };

  std::unique_ptr<T, Release> data_;
  std::size_t size_ = 0;
};

/// Brings chunks of pinned memory to two device buffers in turn, on a second stream, so that each copy runs under the
/// work on the chunk before it. The two streams wait for each other, and the host waits for neither.
template <class T>
class UploadStream {
  static_assert(stream_slots == 2, "a plan must leave room for both buffers");

 public:
  UploadStream(std::shared_ptr<const CudaContext> context, std::size_t capacity)
      : context_(std::move(context)),
        slots_(context_->allocate<T>(2 * capacity)),
        slot_free_(context_->queue->record()) {}

  /// The span is good for work that is queued before the next call.
  DeviceSpan<const T> next(std::span<const T> chunk) {
    const DeviceQueue& queue = *context_->queue;
    const DeviceScope scope{queue.context()};
    const std::size_t capacity = slots_.size() / 2;
    const DeviceSpan<T> slot = slots_.span().subspan(turn_++ % 2 * capacity, capacity).first(chunk.size());
    cudaStream_t copies = context_->copy_stream.get();
    check_cuda(cudaStreamWaitEvent(copies, slot_free_.get()), "ordering an upload");
    slot_free_ = queue.record();  // all work on the other slot is queued by now
    check_cuda(cudaMemcpyAsync(slot.data(), chunk.data(), chunk.size_bytes(), cudaMemcpyHostToDevice, copies),
               "streaming a key");
    check_cuda(cudaStreamWaitEvent(queue.stream(), record_event(copies).get()), "ordering an upload");
    return slot;
  }

 private:
  std::shared_ptr<const CudaContext> context_;
  DeviceBuffer<T> slots_;
  OwnedEvent slot_free_;
  std::size_t turn_ = 0;
};

}  // namespace grothkit::detail
