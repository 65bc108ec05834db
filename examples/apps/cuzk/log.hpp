#pragma once

// The daemon's log, on standard error. A reader that falls behind loses the oldest lines, and holds up no job.

#include <fmt/format.h>

#include <string_view>
#include <utility>

namespace cuzk {

enum class Level { debug, info, warn, error, off };

/// Takes cuzk's names of levels, in either case. Throws `InputError` for any other text.
Level level_called(std::string_view name);

/// Lines are logged while one of these lives. Its end writes out those that are left.
class Logging {
 public:
  explicit Logging(Level least);
  Logging(const Logging&) = delete;
  Logging& operator=(const Logging&) = delete;
  ~Logging();
};

void log_line(Level level, std::string_view line);

template <class... Arguments>
void log(Level level, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  log_line(level, fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace cuzk
