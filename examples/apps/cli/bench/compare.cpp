// bench compare: two runs' JSON lines, side by side.

#include <fmt/format.h>

#include <algorithm>
#include <grothkit/io/input_file.hpp>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "../commands.hpp"

namespace cli {
namespace {

struct Result {
  std::string subject, tuning, hardware;
  std::size_t runs = 0;
  double median = 0, least = 0, most = 0;
  std::size_t threads = 0;
};

/// The fields before the median say what was timed, and how it was tuned.
Result parse_result(const std::string& line) {
  const auto flat = [](int depth, nlohmann::json::parse_event_t, const auto&) {
    if (depth > 1) throw std::invalid_argument("nested");
    return true;
  };
  const auto object = nlohmann::ordered_json::parse(line, flat);
  Result result{"",
                "",
                object.at("hardware"),
                object.at("runs"),
                object.at("median_ms"),
                object.at("min_ms"),
                object.at("max_ms"),
                object.value("host_threads", std::size_t{0})};
  for (auto field = object.begin(); field.key() != "median_ms"; ++field) {
    const std::string& key = field.key();
    const bool tunes = key == "window" || key == "additions" || key == "precompute" || key == "memory_budget" ||
                       key == "host_budget" || key == "batch_wait_ms" || key == "form";
    (tunes ? result.tuning : result.subject) +=
        ' ' + grothkit::printable(field->is_string() ? field->get<std::string>() : key + '=' + field->dump());
  }
  return result;
}

std::vector<Result> read_results(const grothkit::InputFile& file) {
  std::istringstream lines{file.head(file.size())};
  std::vector<Result> results;
  std::size_t number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    if (line.find_first_not_of(" \t\r") == std::string::npos) continue;
    try {
      results.push_back(parse_result(line));
    } catch (const std::exception&) {
      file.fail(fmt::format("line {} is not a result of `grothkit bench --json`", number));
    }
  }
  if (results.empty()) file.fail("it has no results of `grothkit bench --json`");
  return results;
}

}  // namespace

void bench_compare(const std::string& old_path, const std::string& new_path) {
  const std::vector<Result> earlier = read_results(old_path);
  std::vector<Result> later = read_results(new_path);
  const auto row = [](const auto& old, const auto& now, const std::string& change, const char* verdict,
                      const std::string& name) {
    const auto time = []<class T>(const T& value) {
      if constexpr (std::is_same_v<T, double>)
        return fmt::format("{:.3f}", value);
      else
        return std::string{value};
    };
    fmt::print("{:>12} {:>12} {:>8}  {:<7}{}\n", time(old), time(now), change, verdict, name);
  };
  row("old ms", "new ms", "change", "", " benchmark");
  for (const Result& old : earlier) {
    // A result with another tuning is a match too, unless it has an exact one of its own.
    const auto same = [](const Result& a, const Result& b) { return a.subject == b.subject && a.tuning == b.tuning; };
    auto now = std::ranges::find_if(later, [&](const Result& one) { return same(one, old); });
    if (now == later.end()) {
      now = std::ranges::find_if(later, [&](const Result& one) {
        return one.subject == old.subject &&
               std::ranges::none_of(earlier, [&](const Result& other) { return same(one, other); });
      });
    }
    if (now == later.end()) {
      row(old.median, "-", "", "", old.subject + old.tuning);
      continue;
    }
    const bool has_spread = std::min(old.runs, now->runs) >= 3;
    const char* verdict = !has_spread ? "" : now->most < old.least ? "faster" : now->least > old.most ? "slower" : "";
    std::string name = old.subject + old.tuning;
    if (now->tuning != old.tuning) name += ", now" + (now->tuning.empty() ? " default" : now->tuning);
    if (now->hardware != old.hardware) name += " (on other hardware)";
    if (now->threads != old.threads) name += fmt::format(" (host threads: {}, now {})", old.threads, now->threads);
    row(old.median, now->median, fmt::format("{:+.1f}%", 100 * (now->median / old.median - 1)), verdict, name);
    later.erase(now);
  }
  for (const Result& now : later) row("-", now.median, "", "", now.subject + now.tuning);
}

}  // namespace cli
