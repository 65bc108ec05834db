#pragma once

// Both services' metrics, in Prometheus's text format.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <string_view>

namespace apps {

struct Histogram {
  /// The buckets' upper bounds in seconds, from a small proof to a long wait for a large one. A last bucket has none.
  static constexpr std::array bounds{0.005, 0.01, 0.025, 0.05, 0.1,  0.25,  0.5,   1.0,
                                     2.5,   5.0,  10.0,  30.0, 60.0, 300.0, 1800.0};

  void add(double seconds) {
    ++counts[static_cast<std::size_t>(std::ranges::lower_bound(bounds, seconds) - bounds.begin())];
    sum += seconds;
  }

  std::array<std::size_t, bounds.size() + 1> counts{};
  double sum = 0;
};

class Metrics {
 public:
  /// `prefix` goes before every name.
  explicit Metrics(std::string_view prefix) : prefix_(prefix) {}

  /// name="value", for a value that may be a user's text.
  static std::string label(std::string_view name, std::string_view value) {
    std::string escaped;
    for (const char c : value)
      escaped += c == '\n' ? "\\n" : c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
    return fmt::format("{}=\"{}\"", name, escaped);
  }

  void begin(std::string_view name, std::string_view type, std::string_view help) {
    name_ = fmt::format("{}_{}", prefix_, name);
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help, type);
  }

  /// A counter if its name ends in _total, and else a gauge.
  void begin(std::string_view name, std::string_view help) {
    begin(name, name.ends_with("_total") ? "counter" : "gauge", help);
  }

  /// `labels` are joined by commas.
  template <class Value>
  void add(std::string_view labels, Value value, std::string_view suffix = "") {
    text += fmt::format("{}{}{} {}\n", name_, suffix, labels.empty() ? "" : fmt::format("{{{}}}", labels), value);
  }

  /// It needs at least one label.
  void add_histogram(std::string_view labels, const Histogram& times) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < times.counts.size(); ++i) {
      const std::string bound = i < Histogram::bounds.size() ? fmt::to_string(Histogram::bounds[i]) : "+Inf";
      add(fmt::format("{},{}", labels, label("le", bound)), count += times.counts[i], "_bucket");
    }
    add(labels, times.sum, "_sum");
    add(labels, count, "_count");
  }

  std::string text;

 private:
  std::string prefix_, name_;
};

}  // namespace apps
