#pragma once

// How the command and rapidsnark's `prover` keep their outputs from harming other files.

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <grothkit/io/output_file.hpp>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "process.hpp"

namespace apps {

/// For every `OutputFile` of the process. `--force` sets it before any subcommand runs.
inline grothkit::Replace replace_rule = grothkit::Replace::own_kind;

/// Where a new file would appear, which for a dangling link is its target. Empty if that cannot be told.
inline std::filesystem::path place_of(const std::filesystem::path& path) {
  std::error_code ignored;
  return std::filesystem::weakly_canonical(grothkit::detail::follow_links(path, ignored), ignored);
}

inline bool same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  if (fs::exists(a, ignored)) return fs::is_regular_file(a, ignored) && fs::equivalent(a, b, ignored);
  const fs::path place = place_of(a);
  return !place.empty() && place == place_of(b);
}

/// The number in a path such as /dev/fd/3, if it leads to a descriptor.
inline std::optional<int> descriptor_of(const std::filesystem::path& path) {
  std::error_code ignored;
  return grothkit::detail::own_descriptor(grothkit::detail::follow_links(path, ignored));
}

/// Throws `InputError` if an output path is also an input or another output, even with `--force`. Empty paths stand for
/// options that were not given. Call it before opening any file, because it also refuses a descriptor that is not open,
/// whose number the next file would get.
inline void require_distinct(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs) {
  using grothkit::printable;
  std::vector<std::string> taken = inputs;
  for (const std::string& output : outputs) {
    if (output.empty()) continue;
    if (const std::optional<int> number = descriptor_of(output)) {
      const int flags = ::fcntl(*number, F_GETFL);
      if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY)
        throw grothkit::InputError(fmt::format("{}: cannot write it: it is not open for writing", printable(output)));
    }
    for (const std::string& other : taken) {
      if (!other.empty() && same_file(output, other))
        throw grothkit::InputError(fmt::format("the output {} is the same file as {}; choose another path",
                                               printable(output), printable(other)));
    }
    taken.push_back(output);
  }
}

/// A proof's file and that of its public values, which change together.
struct ProofFiles {
  grothkit::OutputFile proof, public_values;

  ProofFiles(const std::string& proof_path, const std::string& public_path, std::size_t wires)
      : proof(proof_path, grothkit::OutputKind::proof, replace_rule),
        public_values(public_path, grothkit::OutputKind::public_values, replace_rule) {
    if (replace_rule != grothkit::Replace::anything && is_json_witness(public_path, wires))
      throw grothkit::ProtectedFileError(grothkit::printable(public_path), "a witness in JSON");
  }

  void commit() {
    take_stop_signals_on_this_thread();
    grothkit::OutputFile::commit_together({proof, public_values});
  }

 private:
  /// `snarkjs wtns export json` writes a list just like that of public values. It starts with the constant and has a
  /// value for every wire, so only one who knows the circuit can tell the two apart.
  static bool is_json_witness(const std::string& path, std::size_t wires) try {
    std::error_code ignored;
    if (descriptor_of(path) || !std::filesystem::is_regular_file(path, ignored)) return false;
    const grothkit::InputFile file{path};
    const std::string text = file.head(file.size());
    const std::size_t first = text.find('"');
    return first != std::string::npos && text.compare(first, 3, "\"1\"") == 0 &&
           static_cast<std::size_t>(std::ranges::count(text, ',')) + 1 == wires;
  } catch (const grothkit::InputError&) {
    return false;  // it could be read a moment ago, so another run is replacing it
  }
};

}  // namespace apps
