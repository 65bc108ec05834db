#pragma once

// Times work on a device without waiting for it.

#include <chrono>
#include <deque>
#include <grothkit/core/timer.hpp>
#include <grothkit/cuda/detail/device_queue.hpp>
#include <memory>
#include <mutex>
#include <utility>

namespace grothkit::detail {

/// Times spans with a pair of events each, and reads them once they have passed.
class EventClock final : public DeviceClock {
 public:
  EventClock(Timeline& timeline, std::shared_ptr<const DeviceQueue> queue)
      : timeline_(timeline), queue_(std::move(queue)) {
    // One event with a known host time ties the two clocks together. A stream of its own keeps it from waiting for
    // whatever the caller has queued.
    const DeviceScope scope{queue_->context()};
    const OwnedStream idle = make_stream();
    anchor_ = record_event(idle.get(), cudaEventDefault);
    check_cuda(wait_for(anchor_), "starting the device's clock");
    anchor_time_ = timeline.elapsed();
  }

  EventClock(const EventClock&) = delete;
  EventClock& operator=(const EventClock&) = delete;

  ~EventClock() override {
    for (const Pending& pending : pending_) (void)wait_for(pending.end);
    collect();
  }

  std::shared_ptr<void> mark() override { return queue_->record(cudaEventDefault); }

  void close(std::shared_ptr<void> start, TimedSpan span) override {
    span.device = queue_->device();
    {
      const std::lock_guard lock{mutex_};
      pending_.push_back({std::move(start), queue_->record(cudaEventDefault), std::move(span)});
    }
    collect();
  }

  /// Delivers the spans that the device has finished.
  void collect() noexcept {
    const DeviceScope scope{queue_->context()};
    const std::lock_guard lock{mutex_};
    for (; !pending_.empty() && cudaEventQuery(pending_.front().end.get()) == cudaSuccess; pending_.pop_front()) {
      Pending& done = pending_.front();
      const std::chrono::nanoseconds since_anchor = between(anchor_.get(), done.end.get());
      done.span.duration = between(static_cast<cudaEvent_t>(done.start.get()), done.end.get());
      done.span.start = anchor_time_ + since_anchor - done.span.duration;
      timeline_.record(done.span);
      if (since_anchor > std::chrono::seconds{4}) {  // event times are floats, good to 0.5 us only up to here
        anchor_time_ += since_anchor;
        anchor_ = std::move(done.end);
      }
    }
  }

 private:
  struct Pending {
    std::shared_ptr<void> start;
    OwnedEvent end;
    TimedSpan span;
  };

  static std::chrono::nanoseconds between(cudaEvent_t from, cudaEvent_t to) noexcept {
    float milliseconds = 0;
    (void)cudaEventElapsedTime(&milliseconds, from, to);
    return std::chrono::duration_cast<std::chrono::nanoseconds>(
        std::chrono::duration<double, std::milli>{milliseconds});
  }

  Timeline& timeline_;
  std::shared_ptr<const DeviceQueue> queue_;
  std::mutex mutex_;
  std::deque<Pending> pending_;
  OwnedEvent anchor_;
  std::chrono::nanoseconds anchor_time_{};
};

}  // namespace grothkit::detail
