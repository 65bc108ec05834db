#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <grothkit/core/error.hpp>
#include <string>
#include <system_error>
#include <vector>

namespace cli {

/// Where a new file would appear, which for a dangling link is its target. Empty if that cannot be told.
inline std::filesystem::path place_of(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  fs::path place = fs::absolute(path, ignored);
  for (int links = 0; links < 40 && fs::is_symlink(place, ignored); ++links)
    place = place.parent_path() / fs::read_symlink(place, ignored);
  return fs::weakly_canonical(place, ignored);
}

inline bool same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (fs::exists(a, ignored)) return fs::is_regular_file(a, ignored) && fs::equivalent(a, b, ignored);
  const fs::path place = place_of(a);
  return !place.empty() && place == place_of(b);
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
