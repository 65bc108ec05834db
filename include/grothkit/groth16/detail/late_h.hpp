#pragma once

// The host's half of a large proof. H is only added to C, so A and B are blinded and paired while the backend sums it.

#include <functional>
#include <grothkit/groth16/protocol.hpp>
#include <span>

namespace grothkit::detail {

/// `finish_proof` for `sums` that lack H.
template <PairingCurve C>
Proof<C> finish_with_late_h(const KeyHeader<C>& key, const Verifier<C>& verifier, const ProofSums<C>& sums,
                            const LateSum<C>& wait_for_h, std::span<const typename C::Fr> public_values,
                            const ProveOptions<typename C::Fr>& options, const Workers& workers, Timeline* timeline) {
  Proof<C> proof = finish_proof(key, verifier, sums, public_values, {options.blinding, false}, workers, timeline);
  std::function<bool(const G1Affine<C>&)> holds_with;
  if (options.verify) {
    const ScopedTimer timer{timeline, "verify"};
    holds_with = blaming_the_key([&] { return verifier.awaiting_c(proof.a, proof.b, public_values, workers); });
  }
  proof.c = (wait_for_h() + proof.c).to_affine();
  if (options.verify) {
    const ScopedTimer timer{timeline, "verify"};
    require_verified([&] { return holds_with(proof.c); });
  }
  return proof;
}

}  // namespace grothkit::detail
