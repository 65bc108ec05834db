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

double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

void Bench::report(const Fields& subject, const std::vector<double>& times, const Fields& measured) const {
  const grothkit::ScopedTimer timer{run_.timeline(), "print result"};
  nlohmann::ordered_json object{{"benchmark", name_}, {"backend", backend_}};
  std::string line = fmt::format("{} on {}", name_, backend_);
  const auto add = [&](const Fields& fields) {
    for (const auto& field : fields) {
      std::visit(
          [&]<class T>(const T& value) {
            object[field.first] = value;
            line += fmt::format(std::is_same_v<T, double> ? fmt::runtime(", {} {:.4g}") : fmt::runtime(", {} {}"),
                                field.first, value);
          },
          field.second);
    }
  };
  add(subject);
  const auto [least, most] = std::ranges::minmax(times);
  const double median = median_of(times);
  object.update({{"median_ms", median}, {"min_ms", least}, {"max_ms", most}, {"runs", times.size()}});
  line += fmt::format(": {:.3f} ms (median of {}, {:.3f} to {:.3f})", median, times.size(), least, most);
  add(measured);
  // `measure` lets only right results through.
  object.update({{"checked", true}, {"hardware", hardware_}, {"host_threads", threads_}});
  line += fmt::format(", checked, {}, {} host threads", hardware_, threads_);
  run_.result(arguments_.json ? object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) : line);
  announce();
}

}  // namespace cli
