#include "harness.hpp"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

namespace cli {

std::string processor_name() {
  std::ifstream cpuinfo{"/proc/cpuinfo"};
  for (std::string line; std::getline(cpuinfo, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "unknown processor";
}

void Bench::report(const Fields& subject, std::vector<double> times, const char* rate, double amount) const {
  std::sort(times.begin(), times.end());
  const double median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  nlohmann::ordered_json object{{"benchmark", name_}, {"backend", backend_}};
  std::string line = fmt::format("{} on {}", name_, backend_);
  for (const auto& field : subject) {
    const auto add = [&](const auto& value) {
      object[field.first] = value;
      line += fmt::format(", {} {}", field.first, value);
    };
    std::visit(add, field.second);
  }
  object.update({{"median_ms", median}, {"min_ms", times.front()}, {"max_ms", times.back()}, {"runs", times.size()}});
  line +=
      fmt::format(": {:.3f} ms (median of {}, {:.3f} to {:.3f})", median, times.size(), times.front(), times.back());
  if (rate != nullptr) {
    object[rate] = 1000 * amount / median;
    line += fmt::format(", {:.4g} {}", 1000 * amount / median, rate);
  }
  // `measure` lets only right results through.
  object.update({{"checked", true}, {"hardware", hardware_}, {"host_threads", threads_}});
  line += fmt::format(", checked, {}, {} host threads", hardware_, threads_);
  run_.result(arguments_.json ? object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) : line);
}

}  // namespace cli
