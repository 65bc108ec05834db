#pragma once

// Two ways to show a timeline: a table of totals, and a line for each span.

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <grothkit/core/error.hpp>
#include <grothkit/core/text.hpp>
#include <grothkit/core/timer.hpp>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace grothkit {
namespace detail {

inline double milliseconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

}  // namespace detail

/// Adds spans up by path. Read it once the timed work has ended.
class TableSink {
 public:
  void begin(const TimedSpan& span) { row_order(span.path); }

  void record(const TimedSpan& span) {
    Row& row = rows_[row_order(span.path)];
    row.name = span.path.empty() ? "" : span.path.back();
    row.on_device = span.device >= 0;
    row.total += span.duration;
    ++row.calls;
    if (span.leaf) leaves_.emplace_back(span.start, span.start + span.duration);
  }

  /// The part of [0, wall) in which no leaf span ran, on any thread or device.
  std::chrono::nanoseconds uncovered(std::chrono::nanoseconds wall) const {
    auto leaves = leaves_;
    std::sort(leaves.begin(), leaves.end());
    std::chrono::nanoseconds gaps{}, reached{};
    for (const auto& [start, end] : leaves) {
      gaps += std::clamp(start, reached, wall) - reached;
      reached = std::clamp(end, reached, wall);
    }
    return gaps + wall - reached;
  }

  /// The table, with shares of `wall`, which is usually `timeline.elapsed()`. Host and device spans overlap, so shares
  /// can add up to more than 100%.
  std::string table(std::chrono::nanoseconds wall) const {
    std::string text = fmt::format("{:<40} {:<6} {:>6} {:>11} {:>7}\n", "span", "where", "calls", "ms", "share");
    const auto add = [&](const std::string& name, const char* where, const std::string& calls,
                         std::chrono::nanoseconds time) {
      const double share = wall.count() > 0 ? 100 * detail::milliseconds(time) / detail::milliseconds(wall) : 0;
      text += fmt::format("{:<40} {:<6} {:>6} {:>11.3f} {:>6.1f}%\n", name, where, calls, detail::milliseconds(time),
                          share);
    };
    for (const auto& [order, row] : rows_) {
      add(std::string(2 * std::max<std::size_t>(order.size(), 1) - 2, ' ') + detail::printable(row.name),
          row.on_device ? "device" : "host", std::to_string(row.calls), row.total);
    }
    add("not covered by a leaf span", "", "", uncovered(wall));
    add("wall", "", "", wall);
    return text;
  }

 private:
  struct Row {
    std::string name;
    bool on_device = false;
    std::size_t calls = 0;
    std::chrono::nanoseconds total{};
  };

  /// A key that sorts children under their parent, and siblings as they first began.
  std::vector<std::size_t> row_order(const std::vector<std::string>& path) {
    std::vector<std::size_t> order;
    order.reserve(path.size());
    for (const std::string& name : path) {
      const std::size_t parent = order.empty() ? 0 : order.back();
      order.push_back(ids_.try_emplace({parent, name}, ids_.size() + 1).first->second);
    }
    return order;
  }

  std::map<std::pair<std::size_t, std::string>, std::size_t> ids_;
  std::map<std::vector<std::size_t>, Row> rows_;
  std::vector<std::pair<std::chrono::nanoseconds, std::chrono::nanoseconds>> leaves_;
};

/// Writes one line per span and flushes it at once, so timings survive a pipe or a crash. The fields are separated by
/// tabs: start in ms, duration in ms, `thread:N` or `device:N`, then each name of the path.
class LineSink {
 public:
  /// Borrows `stream`.
  explicit LineSink(std::FILE* stream) : stream_(stream) {}

  void record(const TimedSpan& span) {
    std::string line = fmt::format("{:.3f}\t{:.3f}\t", detail::milliseconds(span.start),  //
                                   detail::milliseconds(span.duration));
    line += span.device >= 0 ? fmt::format("device:{}", span.device) : fmt::format("thread:{}", span.thread);
    for (const std::string& name : span.path) line += '\t' + detail::printable(name);
    line += '\n';
    if (std::fwrite(line.data(), 1, line.size(), stream_) != line.size() || std::fflush(stream_) != 0)
      throw ResourceError("cannot write a line of timings");
  }

 private:
  std::FILE* stream_;
};

}  // namespace grothkit
