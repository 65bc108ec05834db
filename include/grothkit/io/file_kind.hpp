#pragma once

// Tells what a file is from its first bytes, whatever its name.

#include <fmt/format.h>

#include <algorithm>
#include <grothkit/io/input_file.hpp>
#include <string>
#include <string_view>

namespace grothkit {

enum class FileKind {
  unknown,
  r1cs,
  wtns,
  zkey,
  json,
  bellman_parameters,
  bellman_verifying_key,
  bellman_proof,
  compiled_circuit,
  prepared_key,
  partial_key,
  ptau
};

constexpr bool is_proving_key(FileKind kind) {
  return kind == FileKind::zkey || kind == FileKind::bellman_parameters || kind == FileKind::prepared_key;
}

constexpr bool is_bellman(FileKind kind) {
  return kind == FileKind::bellman_parameters || kind == FileKind::bellman_verifying_key ||
         kind == FileKind::bellman_proof;
}

namespace detail {

/// The limit on a JSON file, which is enough for a verifying key with half a million public values.
inline constexpr std::size_t longest_json = 256_MiB;

/// bellman's files have no magic word. With 48-byte coordinates, the top three bits of each are flags or zero.
inline FileKind bellman_kind(std::string_view head, std::size_t size) {
  constexpr std::size_t coordinate = 48, fixed_points = 18 * coordinate;
  const auto byte = [&](std::size_t i) -> std::size_t { return static_cast<unsigned char>(head[i]); };
  if (size == 4 * coordinate && byte(0) >> 6 == 2 && byte(coordinate) >> 6 == 2 && byte(2 * coordinate) >> 5 == 0 &&
      byte(3 * coordinate) >> 6 == 2)
    return FileKind::bellman_proof;
  if (head.size() < fixed_points + 4) return FileKind::unknown;
  for (std::size_t i = 0; i < fixed_points; i += coordinate) {
    if (byte(i) >> 5 != 0) return FileKind::unknown;
  }
  std::size_t inputs = 0;
  for (std::size_t i = 0; i < 4; ++i) inputs = inputs << 8 | byte(fixed_points + i);
  // Big-endian UTF-16 passes that test too, but it has zeros where a key's first coordinate has hardly any.
  if (std::ranges::count(head.substr(0, coordinate), '\0') >= 12) return FileKind::unknown;
  const std::size_t key_size = fixed_points + 4 + 2 * coordinate * inputs;
  if (inputs == 0) return FileKind::unknown;
  return size > key_size ? FileKind::bellman_parameters : FileKind::bellman_verifying_key;
}

}  // namespace detail

/// What a file is, by its first bytes.
inline FileKind file_kind(const InputFile& file) {
  const std::string head = file.head(4096);
  if (head.starts_with("r1cs")) return FileKind::r1cs;
  if (head.starts_with("gkcc")) return FileKind::compiled_circuit;
  if (head.starts_with("gkpk")) return FileKind::prepared_key;
  if (head.starts_with("gkpp")) return FileKind::partial_key;
  if (head.starts_with("wtns")) return FileKind::wtns;
  if (head.starts_with("zkey")) return FileKind::zkey;
  if (head.starts_with("ptau")) return FileKind::ptau;
  if (const FileKind kind = detail::bellman_kind(head, file.size()); kind != FileKind::unknown) return kind;
  // Passes over white space, byte-order marks and the zero bytes of UTF-16.
  const std::size_t first = head.find_first_not_of(std::string_view{" \t\r\n\xef\xbb\xbf\xfe\xff\0", 10});
  const bool json =
      first != std::string::npos && (head[first] == '{' || head[first] == '[' || head.compare(first, 4, "null") == 0 ||
                                     head.compare(first, 7, std::string_view{"n\0u\0l\0l", 7}) == 0);
  return json ? FileKind::json : FileKind::unknown;
}

/// A phrase such as "a .wtns witness".
constexpr std::string_view name_of(FileKind kind) {
  constexpr std::string_view names[] = {"a file of an unknown kind",
                                        "an .r1cs circuit",
                                        "a .wtns witness",
                                        "a .zkey proving key",
                                        "JSON text",
                                        "a bellman Parameters file",
                                        "a bellman verifying key",
                                        "a bellman proof",
                                        "a compiled circuit",
                                        "a prepared proving key",
                                        "a partly prepared key",
                                        "a .ptau powers-of-tau file"};
  return names[static_cast<std::size_t>(kind)];
}

namespace detail {

/// Names the things that end up in place of a real file. Empty for anything else.
inline std::string_view impostor(const InputFile& file) {
  const std::string head = file.head(256);
  const std::size_t first = head.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  if (head.empty()) return "an empty file";
  if (head.starts_with("version https://git-lfs")) return "a Git LFS pointer (run `git lfs pull`)";
  if (head.starts_with("\x1f\x8b")) return "a gzip file (unpack it first)";
  if (head.starts_with("PK\x03\x04")) return "a zip archive (unpack it first)";
  if (head.starts_with(std::string_view{"\0asm", 4})) return "a WebAssembly module (run it to get the witness)";
  if (head.starts_with("```")) return "a Markdown code block (remove its first and last lines)";
  if (head.starts_with("//") || head.starts_with("/*") || head.starts_with("# "))
    return "text that starts with a comment";
  if (first != std::string::npos && head[first] == '<') return "an HTML or XML page (did a download fail?)";
  return {};
}

}  // namespace detail

/// Like `name_of`, but it also knows the things that end up in place of a real file. It quotes nothing, since a file
/// that was given by mistake may hold private inputs.
inline std::string describe_content(const InputFile& file) {
  if (const FileKind kind = file_kind(file); kind != FileKind::unknown) return std::string{name_of(kind)};
  if (const std::string_view known = detail::impostor(file); !known.empty()) return std::string{known};
  return std::string{name_of(FileKind::unknown)};
}

namespace detail {

inline void require_kind(const InputFile& file, FileKind kind, std::string_view expected) {
  if (file_kind(file) != kind) file.fail(fmt::format("expected {} but found {}", expected, describe_content(file)));
}

}  // namespace detail
}  // namespace grothkit
