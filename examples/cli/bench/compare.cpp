// bench compare: two runs' JSON lines, side by side.

#include <fmt/core.h>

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
  std::string subject, hardware;
  double median = 0, least = 0, most = 0;
};

/// The fields before the median say what was timed.
Result parse_result(const std::string& line) {
  const auto flat = [](int depth, nlohmann::json::parse_event_t, const auto&) {
    if (depth > 1) throw std::invalid_argument("nested");
    return true;
  };
  const auto object = nlohmann::ordered_json::parse(line, flat);
  Result result{"", object.at("hardware"), object.at("median_ms"), object.at("min_ms"), object.at("max_ms")};
  for (auto field = object.begin(); field.key() != "median_ms"; ++field) {
    result.subject += result.subject.empty() ? "" : " ";
    result.subject += field->is_string() ? field->get<std::string>() : field.key() + '=' + field->dump();
  }
  result.subject = grothkit::detail::printable(result.subject);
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
  fmt::print("{:>12} {:>12} {:>8}  {:<7} {}\n", "old ms", "new ms", "change", "", "benchmark");
  for (const Result& old : earlier) {
    const auto now = std::ranges::find(later, old.subject, &Result::subject);
    if (now == later.end()) {
      fmt::print("{:>12.3f} {:>12} {:>8}  {:<7} {}\n", old.median, "-", "", "", old.subject);
      continue;
    }
    const char* verdict = now->most < old.least ? "faster" : now->least > old.most ? "slower" : "";
    fmt::print("{:>12.3f} {:>12.3f} {:>+7.1f}%  {:<7} {}{}\n", old.median, now->median,
               100 * (now->median / old.median - 1), verdict, old.subject,
               now->hardware == old.hardware ? "" : " (on other hardware)");
    later.erase(now);
  }
  for (const Result& now : later)
    fmt::print("{:>12} {:>12.3f} {:>8}  {:<7} {}\n", "-", now.median, "", "", now.subject);
}

}  // namespace cli
