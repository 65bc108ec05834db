#include <cstdio>
#include <grothkit/core/timer_sinks.hpp>
#include <grothkit/core/workers.hpp>
#include <grothkit/io/trace.hpp>
#include <optional>

#include "support/test.hpp"

using namespace grothkit;
using namespace std::chrono_literals;
using Path = std::vector<std::string>;

namespace {

struct SpanLog {
  std::vector<TimedSpan> spans;
  void record(const TimedSpan& span) { spans.push_back(span); }
};

struct Thrower {
  static void record(const TimedSpan& /*span*/) { throw std::runtime_error("full"); }
};

}  // namespace

TEST_CASE("timers nest within their own timeline", "[core]") {
  SpanLog recorder;
  Timeline timeline, other;
  timeline.attach(recorder);
  {
    const ScopedTimer outer{timeline, "outer"};
    const ScopedTimer foreign{other, "foreign"};
    const ScopedTimer off{nullptr, "off"};
    const ScopedTimer inner{timeline, "inner"};
  }
  REQUIRE(recorder.spans.size() == 2);
  const TimedSpan &inner = recorder.spans[0], &outer = recorder.spans[1];
  CHECK(inner.path == Path{"outer", "inner"});
  CHECK((inner.leaf && !outer.leaf));
  CHECK(inner.start >= outer.start);
  CHECK(inner.start + inner.duration <= outer.start + outer.duration);
}

TEST_CASE("a timer may end before a later one", "[core]") {
  SpanLog recorder;
  Timeline timeline;
  timeline.attach(recorder);
  std::optional<ScopedTimer> first{std::in_place, timeline, "first"}, second{std::in_place, timeline, "second"};
  first.reset();
  second.reset();
  {
    const ScopedTimer third{timeline, "third"};
  }
  CHECK(recorder.spans.back().path == Path{"third"});
}

TEST_CASE("timers on many threads lose nothing, even when a sink throws", "[core]") {
  SpanLog recorder;
  Thrower thrower;
  Timeline timeline;
  timeline.attach(thrower);
  timeline.attach(recorder);
  Workers{8}.for_each(2000, [&](std::size_t i) {
    const ScopedTimer outer{timeline, std::to_string(i)};
    const ScopedTimer inner{timeline, std::to_string(i)};
  });
  CHECK(timeline.failures() == 4000);
  CHECK(std::count_if(recorder.spans.begin(), recorder.spans.end(),
                      [](const TimedSpan& span) { return span.path.front() == span.path.back(); }) == 4000);
}

TEST_CASE("the table adds up spans and shows what no leaf covers", "[core]") {
  TableSink table;
  table.record({.path = {"job", "a"}, .start = 10ms, .duration = 20ms});
  table.record({.path = {"job", "b"}, .start = 20ms, .duration = 30ms, .device = 0});  // overlaps a
  table.record({.path = {"job", "a"}, .start = 70ms, .duration = 10ms});
  table.record({.path = {"job"}, .start = 0ms, .duration = 90ms, .leaf = false});
  CHECK(table.uncovered(100ms) == 50ms);
  CHECK(table.table(100ms) ==
        "span                                     where   calls          ms   share\n"
        "job                                      host        1      90.000   90.0%\n"
        "  a                                      host        2      30.000   30.0%\n"
        "  b                                      device      1      30.000   30.0%\n"
        "not covered by a leaf span                                  50.000   50.0%\n"
        "wall                                                       100.000  100.0%\n");
}

TEST_CASE("a line is on disk at once, and a name cannot break it", "[core]") {
  const test::ScratchFolder folder;
  std::FILE* stream = std::fopen((folder / "log").c_str(), "w");
  REQUIRE(stream != nullptr);
  LineSink{stream}.record({.path = {"a\tb", "c\n{}"}, .start = 1500us, .duration = 2ms, .thread = 3});
  CHECK(test::read_file(folder / "log") == "1.500\t2.000\tthread:3\ta\\x09b\tc\\x0a{}\n");
  CHECK(std::fclose(stream) == 0);
}

TEST_CASE("the trace is JSON whatever the names", "[core]") {
  TraceSink trace;
  CHECK(nlohmann::json::parse(trace.json())["traceEvents"].empty());
  trace.record({.path = {"\"quoted\"\n\xff"}, .start = 1ms, .duration = 2ms, .device = 1});
  const auto events = nlohmann::json::parse(trace.json())["traceEvents"];
  CHECK(events[0]["args"]["name"] == "device 1");
  CHECK(events[1]["name"] == "\"quoted\"\n\xef\xbf\xbd");
  CHECK(events[1]["ph"] == "X");
  CHECK(events[1]["ts"] == 1000);
  CHECK(events[1]["dur"] == 2000);
}

TEST_CASE("the trace names each track once, and can be read again after more spans", "[core]") {
  TraceSink trace;
  trace.record({.path = {"outer", "inner"}, .start = 1500ns, .thread = 2});
  const std::string first = trace.json();
  CHECK(trace.json() == first);
  trace.record({.path = {}, .duration = 3us});
  CHECK(nlohmann::json::parse(trace.json())["traceEvents"] == nlohmann::json::parse(R"([
      {"name": "process_name", "ph": "M", "pid": 1, "args": {"name": "host"}},
      {"name": "inner", "cat": "host", "ph": "X", "ts": 1.5, "dur": 0, "pid": 1, "tid": 3},
      {"name": "", "cat": "host", "ph": "X", "ts": 0, "dur": 3, "pid": 1, "tid": 1}])"));
}
