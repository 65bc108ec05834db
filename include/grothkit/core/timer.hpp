#pragma once

// Timers for nested stretches of work, on the host or a device, and the timeline that collects them.

#include <atomic>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <unordered_map>
#include <utility>
#include <vector>

namespace grothkit {

/// A finished stretch of work.
struct TimedSpan {
  std::vector<std::string> path;        ///< the names of the enclosing spans, outermost first, then its own
  std::chrono::nanoseconds start{};     ///< since the timeline began
  std::chrono::nanoseconds duration{};  ///< on the device's clock if `device` is set
  bool leaf = true;                     ///< no span was opened inside it
  unsigned thread = 0;                  ///< the host thread that opened it, numbered from 0 as threads appear
  int device = -1;                      ///< the device that ran it, or -1 for the host
};

/// Receives each span once it is finished. Calls are serialised, so a sink needs no lock. A sink may also have
/// `begin(const TimedSpan&)`, which is called when a span opens.
template <class S>
concept TimerSink = requires(S& sink, const TimedSpan& span) { sink.record(span); };

class Timeline;

namespace detail {

/// Times work that is queued on a device. Neither call waits for the device.
class DeviceClock {
 public:
  DeviceClock() = default;
  DeviceClock(const DeviceClock&) = delete;
  DeviceClock& operator=(const DeviceClock&) = delete;
  virtual ~DeviceClock() = default;

  virtual std::shared_ptr<void> mark() = 0;
  /// Delivers `span` to the timeline once the device has run everything queued since `start` was marked.
  virtual void close(std::shared_ptr<void> start, TimedSpan span) = 0;
};

/// Mirrors spans into a profiler, on the thread that opens them.
struct RangeMarkers {
  void (*push)(const char* name);
  void (*pop)();
};

}  // namespace detail

/// Hands spans from any thread to its sinks. It must outlive the timers and backends that use it.
class Timeline {
 public:
  using Clock = std::chrono::steady_clock;

  /// Borrows `sink`, which must outlive the timers and backends that use this timeline.
  template <TimerSink Sink>
  void attach(Sink& sink) {
    const std::lock_guard lock{mutex_};
    on_record_.emplace_back([&sink](const TimedSpan& span) { sink.record(span); });
    if constexpr (requires(const TimedSpan& span) { sink.begin(span); })
      on_begin_.emplace_back([&sink](const TimedSpan& span) { sink.begin(span); });
  }

  /// The time since construction.
  std::chrono::nanoseconds elapsed() const noexcept { return Clock::now() - origin_; }

  /// Passes a span that was measured elsewhere to the sinks.
  void record(const TimedSpan& span) noexcept { notify(on_record_, span); }

  /// How often a span could not be measured or a sink threw. Timing never makes the timed work fail.
  std::size_t failures() const noexcept { return failures_; }

 private:
  friend class ScopedTimer;
  friend void enable_nvtx(Timeline& timeline) noexcept;
  using Listeners = std::vector<std::function<void(const TimedSpan&)>>;

  void notify(const Listeners& listeners, const TimedSpan& span) noexcept {
    const std::lock_guard lock{mutex_};
    for (const auto& listener : listeners) {
      try {
        listener(span);
      } catch (...) {
        ++failures_;
      }
    }
  }

  unsigned thread_number() {
    const std::lock_guard lock{mutex_};
    return threads_.try_emplace(std::this_thread::get_id(), static_cast<unsigned>(threads_.size())).first->second;
  }

  Clock::time_point origin_ = Clock::now();
  std::mutex mutex_;
  Listeners on_begin_, on_record_;
  std::unordered_map<std::thread::id, unsigned> threads_;
  std::atomic<const detail::RangeMarkers*> markers_{nullptr};
  std::atomic<std::size_t> failures_{0};
};

/// Something that knows a timeline, as every backend does. Null means that timing is off.
template <class T>
concept Timed = requires(const T& source) {
  { source.timeline() } -> std::same_as<Timeline*>;
};

using detail::DeviceClock;

/// Optional for a backend that queues its work: `device_clock()` times that work. Without it, timers use the host's
/// clock.
template <class T>
concept DeviceTimed = requires(const T& source) {
  { source.device_clock() } -> std::convertible_to<DeviceClock*>;
};

/// Times its own scope. Timers nest per thread and per timeline.
class ScopedTimer {
 public:
  /// Times the host. With a null timeline it costs one branch at each end.
  ScopedTimer(Timeline* timeline, std::string_view name) {
    if (timeline != nullptr) open(*timeline, nullptr, name);
  }

  ScopedTimer(Timeline& timeline, std::string_view name) : ScopedTimer(&timeline, name) {}

  /// Times the work that the scope gives to `backend`. On a device that is measured with events, so the scope ends at
  /// once and the span reaches the sinks later, at the latest when the backend is synchronised or destroyed.
  template <Timed Backend>
  ScopedTimer(const Backend& backend, std::string_view name) {
    if (backend.timeline() == nullptr) return;
    detail::DeviceClock* clock = nullptr;
    if constexpr (DeviceTimed<Backend>) clock = backend.device_clock();
    open(*backend.timeline(), clock, name);
  }

  ScopedTimer(const ScopedTimer&) = delete;
  ScopedTimer& operator=(const ScopedTimer&) = delete;

  ~ScopedTimer() {
    if (state_) close();
  }

 private:
  struct State {
    Timeline* timeline = nullptr;
    detail::DeviceClock* clock = nullptr;
    const detail::RangeMarkers* markers = nullptr;
    State* outer = nullptr;
    std::shared_ptr<void> device_start;
    TimedSpan span;
  };

  static State*& innermost() noexcept {
    thread_local State* state = nullptr;
    return state;
  }

  void open(Timeline& timeline, detail::DeviceClock* clock, std::string_view name) {
    auto state = std::make_unique<State>();
    state->span.start = timeline.elapsed();
    state->timeline = &timeline;
    state->clock = clock;
    state->outer = innermost();
    State* parent = state->outer;
    while (parent != nullptr && parent->timeline != &timeline) parent = parent->outer;
    if (parent != nullptr) {
      parent->span.leaf = false;
      state->span.path = parent->span.path;
    }
    state->span.path.emplace_back(name);
    state->span.thread = parent != nullptr ? parent->span.thread : timeline.thread_number();
    if (clock != nullptr) state->device_start = clock->mark();
    timeline.notify(timeline.on_begin_, state->span);
    state->markers = timeline.markers_;
    if (state->markers != nullptr) state->markers->push(state->span.path.back().c_str());
    innermost() = state.get();
    state_ = std::move(state);
  }

  void close() noexcept {
    State& state = *state_;
    // A timer held in an optional may end before the ones opened after it.
    State** link = &innermost();
    while (*link != nullptr && *link != &state) link = &(*link)->outer;
    if (*link != nullptr) *link = state.outer;
    if (state.markers != nullptr) state.markers->pop();
    if (state.clock == nullptr) {
      state.span.duration = state.timeline->elapsed() - state.span.start;
      state.timeline->record(state.span);
      return;
    }
    try {
      state.clock->close(std::move(state.device_start), std::move(state.span));
    } catch (...) {
      ++state.timeline->failures_;
    }
  }

  std::unique_ptr<State> state_;
};

}  // namespace grothkit
