#pragma once

// Which proofs of a batch do not hold.

#include <cstddef>
#include <grothkit/groth16/verifier.hpp>
#include <span>
#include <type_traits>
#include <vector>

namespace grothkit {

/// The indices of the false claims, in order. Like `verify_batch`, it throws `InputError` for a malformed one.
template <PairingCurve C>
std::vector<std::size_t> false_claims(const Verifier<C>& verifier,
                                      std::type_identity_t<std::span<const Claim<C>>> claims,
                                      const Workers& workers = Workers{1}) {
  std::vector<std::size_t> found;
  if (claims.empty() || verifier.verify_batch(claims, workers)) return found;
  // Groups, and not halves: however many claims are false, each is then checked three times at most.
  constexpr std::size_t group = 16;
  std::vector<char> is_false(claims.size());
  workers.for_ranges(claims.size(), group, [&](std::size_t begin, std::size_t end) {
    if (claims.size() > group && verifier.verify_batch(claims.subspan(begin, end - begin))) return;
    for (std::size_t i = begin; i < end; ++i) is_false[i] = verifier.verify(claims[i].proof, claims[i].inputs) ? 0 : 1;
  });
  for (std::size_t i = 0; i < claims.size(); ++i) {
    if (is_false[i] != 0) found.push_back(i);
  }
  return found;
}

}  // namespace grothkit
