#pragma once

// The text of a JSON file, however an editor or a shell has saved it.

#include <iconv.h>

#include <cstddef>
#include <cstdint>
#include <grothkit/io/input_file.hpp>
#include <string>
#include <utility>

namespace grothkit::detail {

/// `encoding` is one of iconv's names for UTF-16.
inline std::string utf8_from(const char* encoding, std::string text, const InputFile& file) {
  std::string result(text.size() / 2 * 3, '\0');  // a unit of two bytes takes at most three
  char *in = text.data(), *out = result.data();
  std::size_t in_left = text.size(), out_left = result.size();
  auto* const converter = ::iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    file.fail("it is in UTF-16, which this system cannot convert; save it as UTF-8");
  ::iconv(converter, &in, &in_left, &out, &out_left);
  ::iconv_close(converter);
  if (in_left != 0) file.fail("it is not valid JSON: it starts as UTF-16 but does not go on so");
  result.resize(result.size() - out_left);
  return result;
}

/// The file in UTF-8, with no byte-order mark. A PowerShell redirect writes UTF-16. JSON starts with an ASCII
/// character, so UTF-16 that has no mark has a zero in one of its first two bytes.
inline std::string read_text(const InputFile& file) {
  std::string text = file.head(file.size());
  const std::size_t zero = text.substr(0, 2).find('\0');
  if (text.starts_with("\xff\xfe") || zero == 1) {
    text = utf8_from("UTF-16LE", std::move(text), file);
  } else if (text.starts_with("\xfe\xff") || zero == 0) {
    text = utf8_from("UTF-16BE", std::move(text), file);
  }
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  return text;
}

}  // namespace grothkit::detail
