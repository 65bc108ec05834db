#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <grothkit/core/random.hpp>
#include <grothkit/core/workers.hpp>
#include <grothkit/curve/pairing.hpp>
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

/// A verifying key, checked and prepared once. Safe to use from many threads.
///
/// A claim that is well formed but untrue gives `false`. One that is malformed throws `InputError`: the wrong number of
/// inputs, a value that is not canonical, or a point off the curve or outside the subgroup.
template <PairingCurve C>
class Verifier {
 public:
  using Fr = typename C::Fr;

  explicit Verifier(VerifyingKey<C> key, const Workers& workers = Workers{1}) : key_(std::move(key)) {
    key_.validate(workers);
    alpha_beta_ = pairing<C>(key_.alpha, key_.beta);
    minus_gamma_ = PreparedG2<C>{-key_.gamma};
    minus_delta_ = PreparedG2<C>{-key_.delta};
  }

  const VerifyingKey<C>& key() const noexcept { return key_; }

  [[nodiscard]] bool verify(const Proof<C>& proof, std::span<const Fr> inputs) const {
    validate_claim({proof, inputs}, "the proof");
    const PreparedG2<C> b{proof.b};
    const PairingTerm<C> terms[] = {
        {proof.a, &b}, {(input_sum(inputs) + key_.ic[0]).to_affine(), &minus_gamma_}, {proof.c, &minus_delta_}};
    return final_exponentiation(miller_loop<C>(terms)) == alpha_beta_;
  }

  /// Whether all claims hold, by one equation with secret 128-bit weights: a false claim passes with probability
  /// 2^-128.
  [[nodiscard]] bool verify_batch(std::span<const Claim<C>> claims, const Workers& workers = Workers{1}) const {
    Batch total{key_.ic.size()};
    std::mutex mutex;
    workers.for_ranges(claims.size(), 16, [&](std::size_t begin, std::size_t end) {
      const Batch part = weigh(claims.subspan(begin, end - begin), begin);
      const std::lock_guard lock{mutex};
      total.miller *= part.miller;
      total.c += part.c;
      for (std::size_t i = 0; i < total.inputs.size(); ++i) total.inputs[i] += part.inputs[i];
    });
    const G1<C> inputs = input_sum(std::span{total.inputs}.subspan(1)) + G1<C>{key_.ic[0]} * total.inputs[0];
    const PairingTerm<C> terms[] = {{inputs.to_affine(), &minus_gamma_}, {total.c.to_affine(), &minus_delta_}};
    return final_exponentiation(total.miller * miller_loop<C>(terms)) == pow(alpha_beta_, total.inputs[0].to_int());
  }

 private:
  /// Weighted sums over some claims. `inputs` starts with the constant's, which is the sum of the weights.
  struct Batch {
    explicit Batch(std::size_t input_count) : inputs(input_count) {}
    Fq12<C> miller = Fq12<C>::one();
    G1<C> c;
    std::vector<Fr> inputs;
  };

  Batch weigh(std::span<const Claim<C>> claims, std::size_t first) const {
    const SecureRandom random;
    Batch batch{key_.ic.size()};
    std::vector<PreparedG2<C>> prepared(claims.size());
    std::vector<PairingTerm<C>> terms(claims.size());
    for (std::size_t i = 0; i < claims.size(); ++i) {
      const Claim<C>& claim = claims[i];
      validate_claim(claim, fmt::format("proof {} of the batch", first + i));
      const Fr weight{BigInt<2>{{random(), random()}}};
      prepared[i] = PreparedG2<C>{claim.proof.b};
      terms[i] = {(G1<C>{claim.proof.a} * weight).to_affine(), &prepared[i]};
      batch.c += G1<C>{claim.proof.c} * weight;
      batch.inputs[0] += weight;
      for (std::size_t j = 0; j < claim.inputs.size(); ++j) batch.inputs[j + 1] += weight * claim.inputs[j];
    }
    batch.miller = miller_loop<C>(terms);
    return batch;
  }

  void validate_claim(const Claim<C>& claim, const std::string& name) const {
    if (claim.inputs.size() != key_.public_count())
      throw InputError(fmt::format("{} comes with {} public values but the key expects {}", name, claim.inputs.size(),
                                   key_.public_count()));
    for (std::size_t i = 0; i < claim.inputs.size(); ++i) {
      if (!claim.inputs[i].is_canonical())
        throw InputError(fmt::format("public value {} of {} is not below the group order", i, name));
    }
    validate(claim.proof.a, "point A of " + name);
    validate(claim.proof.b, "point B of " + name);
    validate(claim.proof.c, "point C of " + name);
  }

  /// The sum of inputs[i] * ic[i + 1], with one chain of doublings for all of them.
  G1<C> input_sum(std::span<const Fr> inputs) const {
    std::vector<typename Fr::Int> values;
    values.reserve(inputs.size());
    for (const Fr& input : inputs) values.push_back(input.to_int());
    G1<C> sum;
    for (unsigned bit = Fr::bits; bit-- > 0;) {
      if (!sum.is_infinity()) sum = sum.doubled();
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (values[i].bit(bit)) sum += key_.ic[i + 1];
      }
    }
    return sum;
  }

  VerifyingKey<C> key_;
  Fq12<C> alpha_beta_;
  PreparedG2<C> minus_gamma_, minus_delta_;
};

}  // namespace grothkit
