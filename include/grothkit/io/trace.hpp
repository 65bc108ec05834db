#pragma once

// A sink for timers that writes a Chrome trace.

#include <fmt/format.h>

#include <chrono>
#include <deque>
#include <grothkit/core/timer.hpp>
#include <nlohmann/json.hpp>
#include <set>
#include <string>

namespace grothkit {

/// Collects spans as a Chrome trace, which ui.perfetto.dev opens. Each host thread and each device gets a track.
class TraceSink {
 public:
  /// Formatting is left to `json`, because this runs amid the timed work and under the timeline's lock.
  void record(const TimedSpan& span) {
    events_.push_back({span.path.empty() ? "" : span.path.back(), span.start, span.duration, span.thread, span.device});
  }

  /// Read it once the timed work has ended. As a template, it is compiled only where it is called.
  template <class Json = nlohmann::json>
  std::string json() const {
    std::string text = R"({"displayTimeUnit":"ms","traceEvents":[)";
    const char* separator = "\n";
    const auto add = [&](const Json& entry) {
      text += separator + entry.dump(-1, ' ', false, Json::error_handler_t::replace);
      separator = ",\n";
    };
    std::set<int> processes;
    for (const Event& event : events_) {
      const bool on_device = event.device >= 0;
      const int process = event.device + 2;  // 1 is the host
      if (processes.insert(process).second) {
        const std::string name = on_device ? fmt::format("device {}", event.device) : "host";
        add({{"name", "process_name"}, {"ph", "M"}, {"pid", process}, {"args", {{"name", name}}}});
      }
      add({{"name", event.name},
           {"cat", on_device ? "device" : "host"},
           {"ph", "X"},
           {"ts", event.start.count()},
           {"dur", event.duration.count()},
           {"pid", process},
           {"tid", event.thread + 1}});
    }
    return text + "\n]}\n";
  }

 private:
  struct Event {
    std::string name;
    std::chrono::duration<double, std::micro> start, duration;
    unsigned thread;
    int device;
  };

  std::deque<Event> events_;  // growing it never moves the earlier ones
};

}  // namespace grothkit
