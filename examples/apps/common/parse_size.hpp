#pragma once

// Sizes such as 1.5GiB and times such as 5m, in options, settings and the environment.

#include <chrono>
#include <cstddef>
#include <optional>
#include <string_view>

namespace apps {

inline constexpr const char* size_examples = "a size such as 15GiB, 1.5MiB or 4096";

/// Empty for text that is no size, and from 10^18 bytes on. A GB is 10^9 bytes.
std::optional<std::size_t> parse_bytes(std::string_view text);

/// The same, but empty for no bytes.
std::optional<std::size_t> parse_size(std::string_view text);

/// Seconds, or a number with s, m or h, rounded up. Empty for any other text, and from 10^9 seconds on.
std::optional<std::chrono::seconds> parse_time(std::string_view text);

}  // namespace apps
