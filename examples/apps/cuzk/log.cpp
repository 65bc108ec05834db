#include "log.hpp"

#include <spdlog/async.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <boost/algorithm/string/predicate.hpp>
#include <cstddef>
#include <grothkit/core/error.hpp>

namespace cuzk {
namespace {

spdlog::level::level_enum library_level(Level level) {
  using namespace spdlog::level;
  constexpr level_enum levels[] = {debug, info, warn, err, off};
  return levels[static_cast<std::size_t>(level)];
}

}  // namespace

Level level_called(std::string_view name) {
  constexpr std::pair<std::string_view, Level> levels[] = {{"trace", Level::debug}, {"debug", Level::debug},
                                                           {"info", Level::info},   {"warn", Level::warn},
                                                           {"error", Level::error}, {"off", Level::off}};
  for (const auto& [known, level] : levels) {
    if (boost::algorithm::iequals(known, name)) return level;
  }
  throw grothkit::InputError("the level must be trace, debug, info, warn, error or off");
}

Logging::Logging(Level least) {
  spdlog::set_default_logger(spdlog::create_async_nb<spdlog::sinks::stderr_sink_mt>("grothkit-cuzk"));
  spdlog::set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l: %v", spdlog::pattern_time_type::utc);
  spdlog::set_level(library_level(least));
}

Logging::~Logging() { spdlog::shutdown(); }

void log_line(Level level, std::string_view line) {
  spdlog::default_logger_raw()->log(library_level(level), spdlog::string_view_t{line.data(), line.size()});
}

}  // namespace cuzk
