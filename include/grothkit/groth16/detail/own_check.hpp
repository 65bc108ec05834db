#pragma once

// What a prover reports when a proof of its own fails the verifier.

#include <fmt/format.h>

#include <concepts>
#include <grothkit/core/error.hpp>

namespace grothkit::detail {

/// Returns `check()`. Whatever the witness, only a damaged key gives a proof that is malformed.
template <std::invocable Check>
auto blaming_the_key(Check check) {
  try {
    return check();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}; the proving key is damaged", error.what()));
  }
}

/// Throws `UnsatisfiedError` unless `holds()`.
template <std::predicate Holds>
void require_verified(Holds holds) {
  if (blaming_the_key(holds)) return;
  throw UnsatisfiedError(
      "the proof does not verify: either the witness does not satisfy the circuit that this key was made for, or the "
      "key is damaged");
}

}  // namespace grothkit::detail
