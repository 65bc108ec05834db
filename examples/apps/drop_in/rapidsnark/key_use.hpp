#pragma once

// The verifier behind rapidsnark's C function and its `verifier` program.

#include <fmt/format.h>

#include <cstdlib>
#include <grothkit/io/verification.hpp>
#include <string_view>

namespace drop_in {

/// rapidsnark's verifiers take no options, so the environment says whether a forgeable key may be used.
inline grothkit::Verifier<grothkit::Bn254> verifier_for(const grothkit::InputFile& key) {
  using namespace grothkit;
  const char* const text = std::getenv("GROTHKIT_DEVELOPMENT_KEY");
  const std::string_view setting = text != nullptr ? text : "0";
  if (setting != "0" && setting != "1") throw InputError("GROTHKIT_DEVELOPMENT_KEY must be 0 or 1");
  try {
    return {read_verifying_key<Bn254>(key), setting == "1" ? KeyUse::development : KeyUse::production};
  } catch (const ForgeableKeyError& error) {
    throw InputError(fmt::format("{}, or set GROTHKIT_DEVELOPMENT_KEY=1", error.what()));
  }
}

}  // namespace drop_in
