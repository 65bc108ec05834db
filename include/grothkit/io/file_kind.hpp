#pragma once

#include <fmt/core.h>

#include <grothkit/io/input_file.hpp>
#include <string>
#include <string_view>

namespace grothkit {

enum class FileKind { unknown, r1cs, wtns, zkey, json };

/// What a file is, by its first bytes.
inline FileKind file_kind(const InputFile& file) {
  const std::string head = file.head(4096);
  if (head.starts_with("r1cs")) return FileKind::r1cs;
  if (head.starts_with("wtns")) return FileKind::wtns;
  if (head.starts_with("zkey")) return FileKind::zkey;
  // Passes over white space, byte-order marks and the zero bytes of UTF-16.
  const std::size_t first = head.find_first_not_of(std::string_view{" \t\r\n\xef\xbb\xbf\xfe\xff\0", 10});
  const bool json =
      first != std::string::npos && (head[first] == '{' || head[first] == '[' || head.compare(first, 4, "null") == 0 ||
                                     head.compare(first, 7, std::string_view{"n\0u\0l\0l", 7}) == 0);
  return json ? FileKind::json : FileKind::unknown;
}

/// A phrase such as "a .wtns witness".
constexpr std::string_view name_of(FileKind kind) {
  constexpr std::string_view names[] = {"a file of an unknown kind", "an .r1cs circuit", "a .wtns witness",
                                        "a .zkey proving key", "JSON text"};
  return names[static_cast<std::size_t>(kind)];
}

/// Like `name_of`, but it also knows the things that end up in place of a real file.
inline std::string describe_content(const InputFile& file) {
  if (const FileKind kind = file_kind(file); kind != FileKind::unknown) return std::string{name_of(kind)};
  const std::string head = file.head(256);
  const std::size_t first = head.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  if (head.empty()) return "an empty file";
  if (head.starts_with("ptau")) return "a .ptau powers-of-tau file";
  if (head.starts_with("version https://git-lfs")) return "a Git LFS pointer (run `git lfs pull`)";
  if (head.starts_with("\x1f\x8b")) return "a gzip file (unpack it first)";
  if (head.starts_with("PK\x03\x04")) return "a zip archive (unpack it first)";
  if (head.starts_with(std::string_view{"\0asm", 4})) return "a WebAssembly module (run it to get the witness)";
  if (first != std::string::npos && head[first] == '<') return "an HTML or XML page (did a download fail?)";
  std::string start = head.substr(0, 16);
  for (char& c : start) c = c >= ' ' && c <= '~' ? c : '.';
  return fmt::format("{} that starts with {}", name_of(FileKind::unknown), detail::excerpt(start));
}

namespace detail {

inline void require_kind(const InputFile& file, FileKind kind, std::string_view expected) {
  if (file_kind(file) != kind) file.fail(fmt::format("expected {} but found {}", expected, describe_content(file)));
}

}  // namespace detail
}  // namespace grothkit
