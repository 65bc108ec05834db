#pragma once

// Records the stages of an engine's jobs, for a trace or a summary of where their time went.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <deque>
#include <grothkit/core/timer_sinks.hpp>
#include <grothkit/pipeline/options.hpp>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <utility>

namespace grothkit {

/// The timeline of an engine's jobs: give it `std::ref(log)` as its observer. Safe to read while that runs.
class JobLog {
 public:
  /// Keeps the latest `capacity` stages.
  explicit JobLog(std::size_t capacity = 100'000) : capacity_(capacity) {}

  void operator()(const StageRecord& record) {
    const std::lock_guard lock{mutex_};
    records_.push_back(record);
    if (records_.size() > capacity_) records_.pop_front();
  }

  void clear() {
    const std::lock_guard lock{mutex_};
    records_.clear();
  }

  std::deque<StageRecord> records() const {
    const std::lock_guard lock{mutex_};
    return records_;
  }

  /// For ui.perfetto.dev, with a track for each partition of each job, and tracks for each device.
  std::string chrome_trace() const {
    using Microseconds = std::chrono::duration<double, std::micro>;
    std::string events;
    const auto add = [&](const nlohmann::json& event) {
      events += (events.empty() ? "\n" : ",\n") + event.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    };
    std::map<std::string, std::size_t> tracks;
    const auto add_span = [&](const StageRecord& record, int process, const std::string& track, std::string_view name) {
      const auto [place, fresh] = tracks.try_emplace(track, tracks.size() + 1);
      if (fresh)
        add({{"name", "thread_name"},
             {"ph", "M"},
             {"pid", process},
             {"tid", place->second},
             {"args", {{"name", track}}}});
      add({{"name", name},
           {"ph", "X"},
           {"ts", Microseconds{record.start}.count()},
           {"dur", Microseconds{record.end - record.start}.count()},
           {"pid", process},
           {"tid", place->second},
           {"args", {{"key", record.key}, {"job", record.job}}}});
    };
    for (const int process : {1, 2})
      add({{"name", "process_name"},
           {"ph", "M"},
           {"pid", process},
           {"args", {{"name", process == 1 ? "devices" : "jobs"}}}});
    std::set<std::pair<std::size_t, std::chrono::nanoseconds>> batches;
    for (const StageRecord& record : records()) {
      if (record.job != 0)
        add_span(record, 2, fmt::format("job {}, partition {}", record.job, record.partition), name_of(record.stage));
      if (!record.device) continue;
      if (record.stage == Stage::key_load || record.stage == Stage::key_move)
        add_span(record, 1, fmt::format("device {}, loads", *record.device), record.key);
      if (record.stage == Stage::device && batches.emplace(*record.device, record.start).second)
        add_span(record, 1, fmt::format("device {}", *record.device), record.key);
    }
    return "{\"displayTimeUnit\":\"ms\",\"traceEvents\":[" + events + "\n]}\n";
  }

  /// The time in each stage, and for each device its busy share and gaps between its first and last proof.
  std::string summary() const {
    using detail::milliseconds;
    struct Times {
      std::size_t count = 0;
      std::chrono::nanoseconds total{}, longest{};

      void add(std::chrono::nanoseconds time) {
        ++count;
        total += time;
        longest = std::max(longest, time);
      }
    };
    std::map<Stage, Times> stages;
    std::map<std::size_t, std::map<std::chrono::nanoseconds, std::chrono::nanoseconds>> batches;
    for (const StageRecord& record : records()) {
      stages[record.stage].add(record.end - record.start);
      if (record.stage == Stage::device && record.device) batches[*record.device][record.start] = record.end;
    }
    std::string text = fmt::format("{:<10} {:>8} {:>12} {:>12}\n", "stage", "count", "mean ms", "longest ms");
    for (const auto& [stage, times] : stages)
      text += fmt::format("{:<10} {:>8} {:>12.3f} {:>12.3f}\n", name_of(stage), times.count,
                          milliseconds(times.total) / static_cast<double>(times.count), milliseconds(times.longest));
    for (const auto& [device, spans] : batches) {
      Times gaps;
      for (auto next = spans.begin(), last = next++; next != spans.end(); last = next++)
        gaps.add(next->first - last->second);
      const double wall = milliseconds(spans.rbegin()->second - spans.begin()->first);
      text +=
          fmt::format("device {}: {} batches, busy {:.1f}% of {:.3f} ms, gaps {:.3f} ms in all and {:.3f} ms at most\n",
                      device, spans.size(), wall > 0 ? 100 - 100 * milliseconds(gaps.total) / wall : 100, wall,
                      milliseconds(gaps.total), milliseconds(gaps.longest));
    }
    return text;
  }

 private:
  std::size_t capacity_;
  mutable std::mutex mutex_;
  std::deque<StageRecord> records_;
};

}  // namespace grothkit
