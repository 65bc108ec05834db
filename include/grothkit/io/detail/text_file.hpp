#pragma once

// The text of a JSON file, however an editor or a shell has saved it.

#include <fmt/format.h>

#include <cstddef>
#include <grothkit/io/input_file.hpp>
#include <string>

namespace grothkit::detail {

/// Turns UTF-16, as a PowerShell redirect writes it, into UTF-8. Other text comes back as it is.
inline std::string as_utf8(std::string text) {
  if (text.size() < 2 || text.size() % 2 != 0) return text;
  const bool little = text.starts_with("\xff\xfe") || (text[0] != 0 && text[1] == 0);
  if (!little && !text.starts_with("\xfe\xff") && text[0] != 0) return text;
  std::string result;
  for (std::size_t i = 0; i < text.size(); i += 2) {
    const unsigned unit = static_cast<unsigned char>(text[little ? i : i + 1]) +
                          256U * static_cast<unsigned char>(text[little ? i + 1 : i]);
    if (unit < 0x80) {
      result += static_cast<char>(unit);
    } else if (i != 0 || unit != 0xfeff) {
      result += fmt::format("\\u{:04x}", unit);  // only strings may hold such a unit, and there this is its escape
    }
  }
  return result;
}

/// In UTF-8, with no byte-order mark.
inline std::string read_text(const InputFile& file) {
  std::string text = as_utf8(file.head(file.size()));
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  return text;
}

}  // namespace grothkit::detail
