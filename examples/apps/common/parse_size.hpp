#pragma once

// Sizes such as 1.5GiB. CLI11's `AsSizeValue` takes no fractions, and its `AsNumberWithUnit` rounds them to six digits.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>

namespace apps {

inline constexpr const char* size_examples = "a size such as 15GiB, 1.5MiB or 4096";

/// A number of at least 0, then one of the units. Empty for any other text, and from `limit` on.
inline std::optional<double> parse_quantity(std::string_view text,
                                            std::initializer_list<std::pair<std::string_view, double>> units,
                                            double limit) {
  const auto trimmed = [](std::string_view part) {
    part.remove_prefix(std::min(part.find_first_not_of(' '), part.size()));
    return part.substr(0, part.find_last_not_of(' ') + 1);
  };
  text = trimmed(text);
  double amount = 0;
  const char *const begin = text.data(), *const end = begin + text.size();
  const std::from_chars_result number = std::from_chars(begin, end, amount, std::chars_format::fixed);
  for (const auto& [unit, factor] : units) {
    if (number.ec == std::errc{} && trimmed({number.ptr, end}) == unit && amount >= 0 && amount * factor < limit)
      return amount * factor;
  }
  return std::nullopt;
}

inline std::optional<std::size_t> parse_bytes(std::string_view text) {
  const std::optional<double> bytes = parse_quantity(text,
                                                     {{"", 1},
                                                      {"B", 1},
                                                      {"KiB", 0x1p10},
                                                      {"MiB", 0x1p20},
                                                      {"GiB", 0x1p30},
                                                      {"TiB", 0x1p40},
                                                      {"MB", 1e6},
                                                      {"GB", 1e9},
                                                      {"TB", 1e12}},
                                                     1e18);
  return bytes ? std::optional{static_cast<std::size_t>(*bytes)} : std::nullopt;
}

/// The same, but empty for less than one byte.
inline std::optional<std::size_t> parse_size(std::string_view text) {
  const std::optional<std::size_t> bytes = parse_bytes(text);
  return bytes == 0U ? std::nullopt : bytes;
}

}  // namespace apps
