#pragma once

// The part of `grothkit verify` that takes many proofs.

#include <grothkit/groth16/verifier.hpp>
#include <span>
#include <string>

#include "commands.hpp"

namespace cli {

/// Prints a line for each proof that fails, and then a count. A proof is one file or two.
template <grothkit::PairingCurve C>
ExitStatus verify_batch(const grothkit::Verifier<C>& verifier, std::span<const std::string> paths,
                        const grothkit::Workers& workers);

}  // namespace cli
