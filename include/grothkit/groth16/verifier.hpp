#pragma once

// Groth16's verifier [Gro16], for one proof or, with random weights [BGR98], for many.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <grothkit/core/random.hpp>
#include <grothkit/core/workers.hpp>
#include <grothkit/curve/detail/affine_miller.hpp>
#include <grothkit/curve/detail/short_weight.hpp>
#include <grothkit/curve/pairing.hpp>
#include <grothkit/groth16/detail/input_sum.hpp>
#include <grothkit/groth16/keys.hpp>
#include <mutex>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace grothkit {

/// A proof and the public values that it is about, which it borrows.
template <PairingCurve C>
struct Claim {
  Proof<C> proof{};
  std::span<const typename C::Fr> inputs{};
};

/// Anyone can forge proofs for a key that has a `weakness()`, so only development may use one.
enum class KeyUse { production, development };

/// A verifying key, checked and prepared once. Safe to use from many threads.
///
/// A claim that is well formed but untrue gives `false`. One that is malformed throws `InputError`: the wrong number of
/// inputs, a value that is not canonical, or a point off the curve or outside the subgroup.
template <PairingCurve C>
class Verifier {
 public:
  using Fr = typename C::Fr;

  /// Throws `InputError` for a malformed key, and `ForgeableKeyError` for a weak one.
  explicit Verifier(VerifyingKey<C> key, const Workers& workers = Workers{1})
      : Verifier(std::move(key), KeyUse::production, workers) {}

  Verifier(VerifyingKey<C> key, KeyUse use, const Workers& workers = Workers{1});

  const VerifyingKey<C>& key() const noexcept { return key_; }

  /// With several threads, on a BN or BLS12 curve, the three Miller loops and the subgroup checks run side by side.
  [[nodiscard]] bool verify(const Proof<C>& proof, std::span<const Fr> inputs,
                            const Workers& workers = Workers{1}) const;

  /// Does all of `verify` that needs no point C, and returns the rest, which borrows this verifier.
  [[nodiscard]] std::function<bool(const G1Affine<C>&)> awaiting_c(const G1Affine<C>& a, const G2Affine<C>& b,
                                                                   std::span<const Fr> inputs,
                                                                   const Workers& workers = Workers{1}) const;

  /// Whether all claims hold, by one equation with secret weights: a false claim passes with probability 2^-128.
  [[nodiscard]] bool verify_batch(std::span<const Claim<C>> claims, const Workers& workers = Workers{1}) const;

 private:
  /// Weighted sums over some claims. `inputs` starts with the constant's, which is the sum of the weights.
  struct Batch {
    explicit Batch(std::size_t input_count) : inputs(input_count) {}

    void add(const Fr& weight, std::span<const Fr> values) {
      inputs[0] += weight;
      for (std::size_t j = 0; j < values.size(); ++j) inputs[j + 1] += weight * values[j];
    }

    Gt<C> miller = Gt<C>::one();
    G1<C> c;
    std::vector<Fr> inputs;
  };

  /// For any pairing: every point is checked first, and the weights are plain numbers of 128 bits.
  Batch weigh(std::span<const Claim<C>> claims, std::size_t first) const
    requires(!detail::HasSplitPairing<C>)
  {
    validate_claims(claims, first);
    const SecureRandom random;
    Batch batch{key_.ic.size()};
    std::vector<PreparedG2<C>> b(claims.size());
    std::vector<PairingTerm<C>> terms(claims.size());
    for (std::size_t i = 0; i < claims.size(); ++i) {
      const Proof<C>& proof = claims[i].proof;
      const Fr weight = (Fr{~std::uint64_t{0}} + 1) * random() + random();
      b[i] = PreparedG2<C>{proof.b};
      terms[i] = {(G1<C>{proof.a} * weight).to_affine(), &b[i]};
      batch.c += G1<C>{proof.c} * weight;
      batch.add(weight, claims[i].inputs);
    }
    batch.miller = miller_loop<C>(terms);
    return batch;
  }

  /// With the endomorphisms of a BN or BLS12 curve, and Miller loops that check the points B.
  Batch weigh(std::span<const Claim<C>> claims, std::size_t first) const
    requires detail::HasSplitPairing<C>
  {
    const SecureRandom random;
    Batch batch{key_.ic.size()};
    std::vector<detail::ShortWeight<C>> weights;
    std::vector<G1<C>> a;
    std::vector<G2Affine<C>> b;
    std::vector<G1Affine<C>> c;
    for (const auto& [proof, inputs] : claims) {
      if (inputs.size() != key_.public_count() || !std::ranges::all_of(inputs, &Fr::is_canonical) ||
          !is_sound_but_for_b(proof))
        validate_claims(claims, first);
      weights.push_back({random(), random()});
      a.push_back(detail::weighted_sum<C>({&proof.a, 1}, {&weights.back(), 1}));
      b.push_back(proof.b);
      c.push_back(proof.c);
      batch.add(weights.back().value(), inputs);
    }
    const detail::AffineMiller<C> miller{a, b};
    if (!miller.vouches()) validate_claims(claims, first);
    batch.miller = miller.value();
    batch.c = detail::weighted_sum<C>(c, weights);
    return batch;
  }

  /// Everything that `validate_points` checks except the subgroup of B, which the Miller loop of B checks at no cost.
  static bool is_sound_but_for_b(const Proof<C>& proof) {
    return detail::point_fault(proof.a, PointCheck::subgroup) == nullptr &&
           detail::point_fault(proof.b, PointCheck::curve) == nullptr &&
           detail::point_fault(proof.c, PointCheck::subgroup) == nullptr;
  }

  void validate_claims(std::span<const Claim<C>> claims, std::size_t first) const {
    for (std::size_t i = 0; i < claims.size(); ++i) {
      const std::string name = fmt::format("proof {} of the batch", first + i);
      validate_inputs(claims[i].inputs, name);
      validate_points(claims[i].proof, name);
    }
  }

  void validate_inputs(std::span<const Fr> inputs, const std::string& name) const {
    if (inputs.size() != key_.public_count())
      throw InputError(fmt::format("{} comes with {} public values but the key expects {}", name, inputs.size(),
                                   key_.public_count()));
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (!inputs[i].is_canonical())
        throw InputError(fmt::format("public value {} of {} is not below the group order", i, name));
    }
  }

  static void validate_points(const Proof<C>& proof, const std::string& name) {
    validate(proof.a, "point A of " + name);
    validate(proof.b, "point B of " + name);
    validate(proof.c, "point C of " + name);
  }

  /// The sum of inputs[i] * ic[i + 1].
  G1<C> input_sum(std::span<const Fr> inputs, const Workers& workers) const {
    return detail::input_sum<G1Group<C>>(std::span{key_.ic}.subspan(1), inputs, workers);
  }

  PairingTerm<C> inputs_term(std::span<const Fr> inputs, const Workers& workers) const {
    return {(input_sum(inputs, workers) + key_.ic[0]).to_affine(), &minus_gamma_};
  }

  VerifyingKey<C> key_;
  Gt<C> alpha_beta_;
  PreparedG2<C> minus_gamma_, minus_delta_;
};

template <PairingCurve C>
Verifier<C>::Verifier(VerifyingKey<C> key, KeyUse use, const Workers& workers) : key_(std::move(key)) {
  key_.validate(workers);
  alpha_beta_ = pairing<C>(key_.alpha, key_.beta);
  if constexpr (detail::HasOwnPairing<C>) {
    if (alpha_beta_ == Gt<C>::one())  // every proof would verify
      throw InputError(
          fmt::format("the pairing of the curve {} is degenerate: it gives one for finite points", C::name));
  }
  if (use != KeyUse::development) key_.refuse_if_forgeable();
  minus_gamma_ = PreparedG2<C>{-key_.gamma};
  minus_delta_ = PreparedG2<C>{-key_.delta};
}

template <PairingCurve C>
bool Verifier<C>::verify(const Proof<C>& proof, std::span<const Fr> inputs, const Workers& workers) const {
  validate_inputs(inputs, "the proof");
  if (!detail::HasSplitPairing<C> || workers.threads() == 1) {
    const PreparedG2<C> b{proof.b};
    if (!b.known_in_subgroup() || !is_sound_but_for_b(proof)) validate_points(proof, "the proof");
    const PairingTerm<C> terms[] = {{proof.a, &b}, inputs_term(inputs, workers), {proof.c, &minus_delta_}};
    return final_exponentiation<C>(miller_loop<C>(terms)) == alpha_beta_;
  }
  // A loop over a malformed point only gives a value that the check's exception discards.
  const auto loop = [](const PairingTerm<C>& term) { return miller_loop<C>({&term, 1}); };
  Gt<C> parts[3];
  bool sound_b = false, sound_rest = false;
  detail::in_parallel(
      workers,
      [&] {
        const PreparedG2<C> b{proof.b};
        parts[0] = loop({proof.a, &b});
        sound_b = b.known_in_subgroup();
      },
      [&] { parts[1] = loop(inputs_term(inputs, workers)); }, [&] { parts[2] = loop({proof.c, &minus_delta_}); },
      [&] { sound_rest = is_sound_but_for_b(proof); });
  if (!sound_b || !sound_rest) validate_points(proof, "the proof");
  return final_exponentiation<C>(parts[0] * parts[1] * parts[2]) == alpha_beta_;
}

template <PairingCurve C>
std::function<bool(const G1Affine<C>&)> Verifier<C>::awaiting_c(const G1Affine<C>& a, const G2Affine<C>& b,
                                                                std::span<const Fr> inputs,
                                                                const Workers& workers) const {
  validate_inputs(inputs, "the proof");
  validate(a, "point A of the proof");
  validate(b, "point B of the proof");
  const PreparedG2<C> prepared{b};
  const PairingTerm<C> early[] = {{a, &prepared}, inputs_term(inputs, workers)};
  return [this, begun = miller_loop<C>(early)](const G1Affine<C>& c) {
    validate(c, "point C of the proof");
    const PairingTerm<C> late[] = {{c, &minus_delta_}};
    return final_exponentiation<C>(begun * miller_loop<C>(late)) == alpha_beta_;
  };
}

template <PairingCurve C>
bool Verifier<C>::verify_batch(std::span<const Claim<C>> claims, const Workers& workers) const {
  Batch total{key_.ic.size()};
  std::mutex mutex;
  const std::size_t rounds = detail::ceil_div(claims.size(), std::size_t{128} * workers.threads());
  const std::size_t grain = detail::ceil_div(claims.size(), std::max<std::size_t>(rounds, 1) * workers.threads());
  workers.for_ranges(claims.size(), std::max<std::size_t>(grain, 4), [&](std::size_t begin, std::size_t end) {
    const Batch part = weigh(claims.subspan(begin, end - begin), begin);
    const std::lock_guard lock{mutex};
    total.miller = total.miller * part.miller;
    total.c += part.c;
    for (std::size_t i = 0; i < total.inputs.size(); ++i) total.inputs[i] += part.inputs[i];
  });
  const G1<C> inputs = input_sum(std::span{total.inputs}.subspan(1), workers) + G1<C>{key_.ic[0]} * total.inputs[0];
  const PairingTerm<C> terms[] = {{inputs.to_affine(), &minus_gamma_}, {total.c.to_affine(), &minus_delta_}};
  const Gt<C> product = final_exponentiation<C>(total.miller * miller_loop<C>(terms));
  if constexpr (detail::HasOwnPairing<C>) {
    return product == pairing<C>((G1<C>{key_.alpha} * total.inputs[0]).to_affine(), key_.beta);
  } else {
    return product == pow(alpha_beta_, total.inputs[0].to_int());
  }
}

}  // namespace grothkit
