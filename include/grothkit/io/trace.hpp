#pragma once

#include <fmt/core.h>

#include <chrono>
#include <grothkit/core/timer.hpp>
#include <nlohmann/json.hpp>
#include <set>
#include <string>

namespace grothkit {

/// Collects spans as a Chrome trace, which ui.perfetto.dev opens. Each host thread and each device gets a track.
class TraceSink {
 public:
  void record(const TimedSpan& span) {
    const bool on_device = span.device >= 0;
    const int process = span.device + 2;  // 1 is the host
    if (processes_.insert(process).second) {
      const std::string name = on_device ? fmt::format("device {}", span.device) : "host";
      add({{"name", "process_name"}, {"ph", "M"}, {"pid", process}, {"args", {{"name", name}}}});
    }
    using Microseconds = std::chrono::duration<double, std::micro>;
    add({{"name", span.path.empty() ? "" : span.path.back()},
         {"cat", on_device ? "device" : "host"},
         {"ph", "X"},
         {"ts", Microseconds{span.start}.count()},
         {"dur", Microseconds{span.duration}.count()},
         {"pid", process},
         {"tid", span.thread + 1}});
  }

  /// Read it once the timed work has ended.
  std::string json() const { return "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[" + events_ + "\n]}\n"; }

 private:
  void add(const nlohmann::json& event) {
    events_ += (events_.empty() ? "\n" : ",\n") + event.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }

  std::string events_;
  std::set<int> processes_;
};

}  // namespace grothkit
