#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <grothkit/core/error.hpp>
#include <string>
#include <system_error>
#include <vector>

namespace cli {

inline bool same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (fs::exists(a, ignored)) return fs::is_regular_file(a, ignored) && fs::equivalent(a, b, ignored);
  const fs::path full = fs::weakly_canonical(fs::absolute(a, ignored), ignored);
  return !full.empty() && full == fs::weakly_canonical(fs::absolute(b, ignored), ignored);
}

/// Throws `InputError` if an output path is also an input or another output. Empty paths are left out.
inline void require_distinct(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs) {
  std::vector<std::string> taken = inputs;
  for (const std::string& output : outputs) {
    if (output.empty()) continue;
    for (const std::string& other : taken) {
      if (!other.empty() && same_file(output, other))
        throw grothkit::InputError(
            fmt::format("the output {} is the same file as {}; choose another path", output, other));
    }
    taken.push_back(output);
  }
}

}  // namespace cli
