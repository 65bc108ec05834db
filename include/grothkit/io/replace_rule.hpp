#pragma once

// The rule for which existing files an output may replace.

#include <fmt/format.h>

#include <cstddef>
#include <grothkit/core/error.hpp>
#include <grothkit/io/output_kind.hpp>
#include <string_view>

namespace grothkit {

/// What an output may take the place of.
enum class Replace {
  own_kind,  ///< an empty file, or an earlier output of the same kind unless that is a key
  anything
};

/// An output would have destroyed a file that `Replace::own_kind` protects.
class ProtectedFileError : public InputError {
 public:
  ProtectedFileError(std::string_view file, std::string_view holds)
      : InputError(fmt::format("{}: it holds {}, which would be lost; choose another path or remove it", file, holds)) {
  }
};

/// Throws `ProtectedFileError` unless `earlier` is empty or is itself an output of that kind, but not a proving key or
/// powers of tau. A verifying key passes here, and `OutputFile` then lets only the same bytes replace it.
inline void require_own_kind(const InputFile& earlier, OutputKind kind) {
  if (earlier.size() == 0) return;
  const OutputKind found = output_kind(earlier);
  if (found == OutputKind::proving_key || found == OutputKind::powers_of_tau)
    throw ProtectedFileError(earlier.name(), name_of(found));
  if (found != kind)
    throw ProtectedFileError(earlier.name(), found == OutputKind::other
                                                 ? fmt::format("something other than {}", name_of(kind))
                                                 : std::string{name_of(found)});
}

}  // namespace grothkit
