#pragma once

// From a proof's sums to its three points, with the blinding that hides the witness.

#include <grothkit/core/error.hpp>
#include <grothkit/core/random.hpp>
#include <grothkit/groth16/keys.hpp>
#include <optional>
#include <variant>

namespace grothkit {

/// Blinds a proof made with rho = sigma = 0 as (A, B, C) -> (A / t, t B + t u delta, C + u A), which needs no B in G1.
/// For uniform t != 0 and u, the result is distributed like a classic proof [BKSV21].
template <Prime F>
struct Rerandomization {
  F t{}, u{};

  static Rerandomization random() {
    SecureRandom words;
    return {F::random_nonzero(words), F::random(words)};
  }
};

/// The blinding of Groth's paper [Gro16], which bellman calls r and s. It needs B in G1.
template <Prime F>
struct ClassicBlinding {
  F rho{}, sigma{};
};

/// Fixed values are for tests and for callers who draw their own: reusing them, or revealing them, leaks the witness.
template <Prime F>
using Blinding = std::variant<Rerandomization<F>, ClassicBlinding<F>>;

template <Prime F>
struct ProveOptions {
  /// By default it is drawn afresh from the operating system's generator.
  std::optional<Blinding<F>> blinding{};
  /// Without the check, a wrong witness, a damaged key or a device fault gives a proof that does not verify.
  bool verify = true;

  bool is_classic() const noexcept { return blinding && std::holds_alternative<ClassicBlinding<F>>(*blinding); }
  Blinding<F> blinding_or_random() const { return blinding ? *blinding : Rerandomization<F>::random(); }
};

/// The results of a proof's MSMs. They depend on the witness and are not blinded: keep them secret.
template <PairingCurve C>
struct ProofSums {
  G1<C> a{}, l{}, h{};
  G2<C> b{};
  std::optional<G1<C>> b_g1{};

  /// Adds the sums of another shard.
  ProofSums& operator+=(const ProofSums& other) {
    a += other.a;
    l += other.l;
    h += other.h;
    b += other.b;
    if (other.b_g1) b_g1 = b_g1.value_or(G1<C>{}) + *other.b_g1;
    return *this;
  }
};

/// Adds alpha and beta to the sums and blinds them, on up to four of the host's threads. It does not check the proof.
template <PairingCurve C>
Proof<C> assemble(const KeyHeader<C>& key, const ProofSums<C>& sums,
                  const Blinding<typename C::Fr>& blinding = Rerandomization<typename C::Fr>::random(),
                  const Workers& workers = Workers{1}) {
  using Fr = typename C::Fr;
  const G2<C> delta{key.verifying_key.delta};
  G1<C> a = sums.a + key.verifying_key.alpha, c = sums.l + sums.h, more_c;
  G2<C> b = sums.b + key.verifying_key.beta, more_b;
  if (const auto* classic = std::get_if<ClassicBlinding<Fr>>(&blinding)) {
    if (!sums.b_g1) throw InputError("blinding with rho and sigma needs B in G1; prepare the key with keep_b_g1");
    // The two rho sigma delta terms of C cancel.
    detail::in_parallel(
        workers, [&] { more_b = delta * classic->sigma; },
        [&] { c += (a += G1<C>{key.delta_g1} * classic->rho) * classic->sigma; },
        [&] { more_c = (*sums.b_g1 + key.beta_g1) * classic->rho; });
  } else {
    const auto& fresh = std::get<Rerandomization<Fr>>(blinding);
    if (fresh.t.is_zero()) throw InputError("the blinding factor t must not be zero");
    if (a.is_infinity() || delta.is_infinity())
      throw InputError("this key gives a proof that cannot be blinded: A or delta is the point at infinity");
    detail::in_parallel(
        workers, [&] { b = b * fresh.t; }, [&] { more_b = delta * (fresh.t * fresh.u); },
        [&, plain = a] { more_c = plain * fresh.u; }, [&] { a = a * fresh.t.inverse(); });
  }
  return {a.to_affine(), (b + more_b).to_affine(), (c + more_c).to_affine()};
}

}  // namespace grothkit
