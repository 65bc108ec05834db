#pragma once

// Sizes such as 1.5GiB. CLI11's `AsSizeValue` takes no fractions, and its `AsNumberWithUnit` rounds them to six digits.

#include <charconv>
#include <cstddef>
#include <optional>
#include <string_view>

namespace apps {

inline constexpr const char* size_examples = "a size such as 15GiB, 1.5MiB or 4096";

/// Empty unless the text is like one of `size_examples`.
inline std::optional<std::size_t> parse_size(std::string_view text) {
  double amount = 0;
  const char *const begin = text.data(), *const end = begin + text.size();
  const char* const rest = std::from_chars(begin, end, amount, std::chars_format::fixed).ptr;
  const std::string_view unit = std::string_view{rest, end}.substr(rest != end && *rest == ' ' ? 1 : 0);
  for (const char* known : {"", "KiB", "MiB", "GiB", "TiB"}) {
    if ((unit == known || (unit == "B" && *known == 0)) && amount >= 1 && amount < 1e18)
      return static_cast<std::size_t>(amount);
    amount *= 1024;
  }
  return std::nullopt;
}

}  // namespace apps
