#pragma once

// Groth16's prover [Gro16], from top to bottom. docs/groth16.md has the notation and the papers.
//
// For a witness w, with a(x) = sum of w_i a_i(x), b and c likewise, and h = (ab - c) / (x^n - 1), a proof is
//
//   A = [alpha + a(tau)]_1
//   B = [beta + b(tau)]_2
//   C = [(sum over the private wires of w_i (beta a_i + alpha b_i + c_i)(tau) + h(tau) (tau^n - 1)) / delta]_1
//
// and is then blinded. The key's lists A, B, L and H hold those terms as points, so each part is one MSM.

#include <grothkit/groth16/assemble.hpp>
#include <grothkit/groth16/detail/own_check.hpp>
#include <grothkit/groth16/proof_stages.hpp>
#include <grothkit/groth16/verifier.hpp>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace grothkit {

/// The backend's half of a batch of proofs. It queues all the work and returns. `classic` adds the sum that a
/// `ClassicBlinding` needs.
template <PairingCurve C, ProverBackend<C> B>
PendingSums<C, B> start_proofs(const B& backend, const PreparedKey<C, B>& key,
                               std::vector<UploadedWitness<C, B>> witnesses, bool classic = false) {
  PendingSums<C, B> sums;

  // [b(tau)]_2, [a(tau)]_1 and the private wires' part of C. G2 goes first, since the host takes longest to finish it.
  std::tie(sums.b, sums.a, sums.l) = start_sums<KeyList::b_g2, KeyList::a, KeyList::l>(backend, key, witnesses);
  if (classic) sums.b_g1 = std::get<0>(start_sums<KeyList::b_g1>(backend, key, witnesses));

  // a, b and c on the domain, from them h, and [h(tau) (tau^n - 1) / delta]_1.
  Evaluations<typename C::Fr, B> values = key.evaluate(backend, std::move(witnesses));
  key.qap().quotient(backend, values);
  sums.h = start_h_sum(backend, key, std::move(values));
  return sums;
}

/// The host's half of one proof. Throws `UnsatisfiedError` if it does not verify.
template <PairingCurve C>
Proof<C> finish_proof(const KeyHeader<C>& key, const Verifier<C>& verifier, const ProofSums<C>& sums,
                      std::span<const typename C::Fr> public_values, const ProveOptions<typename C::Fr>& options = {},
                      const Workers& workers = Workers{1}, Timeline* timeline = nullptr) {
  // Add alpha and beta, and blind.
  const Proof<C> proof = [&] {
    const ScopedTimer timer{timeline, "assemble"};
    return assemble(key, sums, options.blinding_or_random(), workers);
  }();
  if (!options.verify) return proof;

  // e(A, B) = e(alpha, beta) e(sum over the public wires of w_i IC_i, gamma) e(C, delta)
  const ScopedTimer timer{timeline, "verify"};
  detail::require_verified([&] { return verifier.verify(proof, public_values, workers); });
  return proof;
}

}  // namespace grothkit
