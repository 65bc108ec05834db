#pragma once

// Makes text from outside safe to put in a message.

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace grothkit::detail {

/// Spells out control characters and backslashes, so that a user's text cannot break a line or drive a terminal.
inline std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < 0x20 || byte == 0x7f) {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result.append(c == '\\' ? 2 : 1, c);
    }
  }
  return result;
}

/// The start of a text of any length, in quotes, for an error message.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  return fmt::format("\"{}{}\"", printable(text.substr(0, longest)), text.size() > longest ? "..." : "");
}

}  // namespace grothkit::detail

namespace grothkit {

using detail::printable;

}  // namespace grothkit
