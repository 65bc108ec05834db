#pragma once

// The options and the shared state of a `Cuda` backend.

#include <cstddef>
#include <grothkit/core/backend.hpp>
#include <grothkit/cuda/detail/event_clock.hpp>
#include <grothkit/cuda/device_buffer.hpp>
#include <grothkit/cuda/nvtx.hpp>
#include <grothkit/cuda/pinned.hpp>
#include <grothkit/cuda/tuning.hpp>
#include <grothkit/poly/detail/twiddle_cache.hpp>
#include <limits>
#include <memory>
#include <optional>

namespace grothkit {

struct CudaOptions {
  int device = 0;
  /// The caller's stream on that device, which must outlive the backend and its buffers. By default it has its own.
  std::optional<cudaStream_t> stream{};
  /// Threads for the host's share of loading and setup; 0 means `default_thread_count()`.
  unsigned threads = 0;
  Timeline* timeline = nullptr;
  CudaTuning tuning{};
  /// The caller's pool on that device, for all device memory. It must outlive the backend and its buffers, and the
  /// backend neither configures nor trims it. By default it has pools of its own.
  cudaMemPool_t memory_pool = nullptr;
  /// A cap for a pool of its own: `synchronize()` leaves it holding no more than this, or than its buffers need if that
  /// is more. By default freed memory is kept until `release_memory()`.
  std::optional<std::size_t> kept_memory{};
};

namespace detail {

/// What the copies of a `Cuda` backend share.
class CudaContext {
 public:
  explicit CudaContext(const CudaOptions& options)
      : tuning(options.tuning),
        workers(options.threads),
        queue(std::make_shared<const DeviceQueue>(options.device, options.stream, options.memory_pool,
                                                  options.kept_memory)),
        timeline_(options.timeline) {
    const DeviceScope scope{queue->context()};
    copy_stream = make_stream();
    if (timeline_ == nullptr) return;
    enable_nvtx(*timeline_);
    clock_ = std::make_unique<EventClock>(*timeline_, queue);
  }

  template <class T>
  DeviceBuffer<T> allocate(std::size_t size) const {
    return {queue, size};
  }

  /// Delivers the timed spans that the device has finished.
  void collect_spans() const noexcept {
    if (clock_) clock_->collect();
  }

  Timeline* timeline() const noexcept { return timeline_; }
  DeviceClock* device_clock() const noexcept { return clock_.get(); }

  CudaTuning tuning;
  Workers workers;
  std::shared_ptr<const DeviceQueue> queue;
  OwnedStream copy_stream;
  PinnedPool staging{std::numeric_limits<std::size_t>::max()};  // bounded by its users: a few chunks for each call
  mutable TwiddleCache twiddles;

 private:
  Timeline* timeline_;
  std::unique_ptr<EventClock> clock_;
};

}  // namespace detail
}  // namespace grothkit
