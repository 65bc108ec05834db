#pragma once

// Follows an output's path through symbolic links, to the file or the open descriptor that would be written.

#include <charconv>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>

namespace grothkit::detail {

/// The number of the descriptor that a path in /proc/self/fd names, or -1 if it names none. Empty for any other path.
inline std::optional<int> own_descriptor(const std::filesystem::path& place) {
  std::error_code ignored;
  if (!std::filesystem::equivalent(place.parent_path(), "/proc/self/fd", ignored)) return std::nullopt;
  const std::string digits = place.filename().string();
  int number = -1;
  const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  return result.ptr == digits.data() + digits.size() ? number : -1;
}

/// Where a write would go, even if nothing is there yet. It stops at a descriptor, as /dev/stdout leads to.
inline std::filesystem::path follow_links(const std::filesystem::path& path, std::error_code& error) {
  std::filesystem::path place = std::filesystem::absolute(path, error);
  std::error_code ignored;
  for (int links = 0; links < 40 && !error && !own_descriptor(place) && is_symlink(place, ignored); ++links)
    place = place.parent_path() / read_symlink(place, error);
  return place;
}

}  // namespace grothkit::detail
