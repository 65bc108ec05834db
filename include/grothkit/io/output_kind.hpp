#pragma once

// Tells which kind of output an existing file is, which decides what may replace it. JSON is recognised by its outline
// and not parsed: only the layouts that provers write count as their outputs, and writers need no JSON library.

#include <algorithm>
#include <cstddef>
#include <grothkit/io/file_kind.hpp>
#include <string>
#include <string_view>

namespace grothkit {

enum class OutputKind {
  other,
  proof,
  public_values,
  verifying_key,
  proving_key,
  powers_of_tau,
  circuit,
  compiled_circuit,
  witness,
  trace,
  timing_log,
  sample_job,
  partial_key
};

/// A phrase such as "a proving key".
constexpr std::string_view name_of(OutputKind kind) {
  constexpr std::string_view names[] = {"other data",
                                        "a proof",
                                        "public values",
                                        "a verifying key",
                                        "a proving key",
                                        "powers of tau",
                                        "a circuit",
                                        "a compiled circuit",
                                        "a witness",
                                        "a trace",
                                        "a timing log",
                                        "a sample Filecoin job",
                                        "a partly prepared key"};
  return names[static_cast<std::size_t>(kind)];
}

namespace detail {

/// JSON without its digits, white space, padding and byte-order mark. Proofs then all look the same.
inline std::string json_outline(std::string text) {
  constexpr std::string_view marks{" \t\r\n\xef\xbb\xbf\xfe\xff\0", 10};
  std::erase_if(text, [&](char c) { return (c >= '0' && c <= '9') || marks.find(c) != std::string_view::npos; });
  return text;
}

inline bool is_proof_outline(std::string_view outline) {
  constexpr std::string_view start =
      R"({"pi_a":["","",""],"pi_b":[["",""],["",""],["",""]],"pi_c":["","",""],"protocol":"groth")";
  if (!outline.starts_with(start)) return false;
  outline.remove_prefix(start.size());
  return outline == "}" || (outline.starts_with(R"(,"curve":")") && std::ranges::count(outline, '"') == 4);
}

inline OutputKind json_output_kind(const InputFile& file) {
  constexpr std::size_t longest_proof = 16_KiB;
  const std::string start = json_outline(file.head(longest_proof));
  if (start.starts_with(R"({"displayTimeUnit":"ms","traceEvents":[)")) return OutputKind::trace;
  if (start.starts_with(R"({"requestId":"sample-)")) return OutputKind::sample_job;
  if (file.size() <= longest_proof && is_proof_outline(start)) return OutputKind::proof;
  for (const char* member : {R"("vk_alpha_":)", R"("vk_alfa_":)", R"("IC":)"}) {
    if (start.find(member) != std::string::npos) return OutputKind::verifying_key;
  }
  if (start.starts_with('{') || file.size() > longest_json) return OutputKind::other;
  const std::string whole = json_outline(file.head(file.size()));
  const bool list_of_strings = whole.starts_with(R"(["")") && whole.find_first_not_of(R"(",)", 1) == whole.size() - 1;
  return whole == "null" || whole == "[]" || list_of_strings ? OutputKind::public_values : OutputKind::other;
}

/// Whether the file is several bellman proofs in a row, as that of a Filecoin sector is.
inline bool is_proof_list(const InputFile& file) {
  constexpr std::size_t each = 192;
  if (file.size() == 0 || file.size() % each != 0 || file.size() > 16 * each) return false;
  const std::string bytes = file.head(file.size());
  for (std::size_t first = 0; first < bytes.size(); first += each) {
    if (bellman_kind(std::string_view{bytes}.substr(first, each), each) != FileKind::bellman_proof) return false;
  }
  return true;
}

/// The second line of every contract that `to_solidity_verifier` writes.
inline constexpr std::string_view solidity_mark = "// A Groth16 verifier for one circuit, written by grothkit.";

/// Whether the text starts as a line of `LineSink` does.
inline bool starts_timing_line(std::string text) {
  std::erase_if(text, [](char c) { return c >= '0' && c <= '9'; });
  if (text.starts_with('-')) text.erase(0, 1);
  return text.starts_with(".\t.\tthread:") || text.starts_with(".\t.\tdevice:");
}

}  // namespace detail

inline OutputKind output_kind(const InputFile& file) {
  switch (file_kind(file)) {
    case FileKind::r1cs:
      return OutputKind::circuit;
    case FileKind::compiled_circuit:
      return OutputKind::compiled_circuit;
    case FileKind::wtns:
      return OutputKind::witness;
    case FileKind::zkey:
    case FileKind::bellman_parameters:
    case FileKind::prepared_key:
      return OutputKind::proving_key;
    case FileKind::partial_key:
      return OutputKind::partial_key;
    case FileKind::bellman_verifying_key:
      return OutputKind::verifying_key;
    case FileKind::bellman_proof:
      return OutputKind::proof;
    case FileKind::ptau:
      return OutputKind::powers_of_tau;
    case FileKind::json:
      return detail::json_output_kind(file);
    case FileKind::unknown:
      break;
  }
  if (detail::is_proof_list(file)) return OutputKind::proof;
  const std::string head = file.head(128);
  if (head.find(detail::solidity_mark) != std::string::npos) return OutputKind::verifying_key;
  return detail::starts_timing_line(head) ? OutputKind::timing_log : OutputKind::other;
}

}  // namespace grothkit
