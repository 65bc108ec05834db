#pragma once

#include <fmt/core.h>

#include <grothkit/groth16/assemble.hpp>
#include <grothkit/groth16/prepared_key.hpp>
#include <grothkit/groth16/verifier.hpp>
#include <grothkit/r1cs/r1cs.hpp>
#include <optional>
#include <span>
#include <utility>
#include <variant>

namespace grothkit {

template <Prime F>
struct ProveOptions {
  /// By default it is drawn afresh from the operating system's generator.
  std::optional<Blinding<F>> blinding{};
  /// Without the check, a wrong witness, a damaged key or a device fault gives a proof that does not verify.
  bool verify = true;
};

/// Prepares a key once, then proves with it. `prove` is safe to call from many threads at once.
template <PairingCurve C, ProverBackend<C> B>
class Prover {
 public:
  using Fr = typename C::Fr;

  template <KeySource Source>
  Prover(B backend, const Source& source, const KeyOptions& options = {})
      : backend_(std::move(backend)),
        verifier_(prepare_verifier(backend_, source.header().verifying_key)),
        key_(backend_, source, options) {}

  const PreparedKey<C, B>& key() const noexcept { return key_; }
  const Verifier<C>& verifier() const noexcept { return verifier_; }

  /// The part of a witness that the verifier is given.
  std::span<const Fr> public_values(std::span<const Fr> witness) const {
    detail::require_witness_shape(witness, key_.header().wires, "the proving key");
    return witness.subspan(1, key_.header().public_count());
  }

  /// `witness` has a value for every wire, starting with the constant 1. Throws `UnsatisfiedError` if it is wrong.
  Proof<C> prove(std::span<const Fr> witness, const ProveOptions<Fr>& options = {}) const {
    const ScopedTimer timer{backend_.timeline(), "prove"};
    const std::span<const Fr> inputs = public_values(witness);
    const Blinding<Fr> blinding = options.blinding ? *options.blinding : Rerandomization<Fr>::random();
    const ProofSums<C> sums = compute_sums(witness, std::holds_alternative<ClassicBlinding<Fr>>(blinding));
    Proof<C> proof;
    {
      const ScopedTimer stage{backend_.timeline(), "assemble"};
      proof = assemble(key_.header(), sums, blinding);
    }
    if (options.verify) check(proof, inputs);
    return proof;
  }

 private:
  static Verifier<C> prepare_verifier(const B& backend, const VerifyingKey<C>& key) {
    const ScopedTimer timer{backend.timeline(), "prepare verifier"};
    return Verifier<C>{key, backend.workers()};
  }

  // Everything is queued before the first result is awaited, and G2 goes first, so the host finishes each sum while
  // the device works on the next.
  ProofSums<C> compute_sums(std::span<const Fr> witness, bool with_b_g1) const {
    const detail::Resident<B, Fr> resident{backend_, witness};
    auto wires = start("witness MSMs", resident.span(), key_.b_g2(), key_.a(), key_.l());
    auto h = [&] {
      Evaluations<Fr, B> values = key_.evaluate(backend_, resident.span());
      key_.qap().quotient(backend_, values);
      values.b = {};
      values.c = {};
      return start("quotient MSM", values.a, key_.h());
    }();
    ProofSums<C> sums;
    sums.b = std::get<0>(wires).get();
    sums.a = std::get<1>(wires).get();
    sums.l = std::get<2>(wires).get();
    sums.h = std::get<0>(h).get();
    if (with_b_g1 && !key_.b_g1().empty())
      sums.b_g1 = std::get<0>(start("B in G1 MSM", resident.span(), key_.b_g1())).get();
    return sums;
  }

  template <class... Bases>
  auto start(const char* name, SpanOf<B, const Fr> scalars, Bases... bases) const {
    const ScopedTimer timer{backend_, name};
    return backend_.start_msm(scalars, MsmOptions{}, bases...);
  }

  void check(const Proof<C>& proof, std::span<const Fr> inputs) const {
    const ScopedTimer timer{backend_.timeline(), "verify"};
    bool valid = false;
    try {
      valid = verifier_.verify(proof, inputs);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}; the proving key is damaged", error.what()));
    }
    if (!valid)
      throw UnsatisfiedError(
          "the proof does not verify: the witness does not satisfy the circuit that this key was made for");
  }

  B backend_;
  Verifier<C> verifier_;
  PreparedKey<C, B> key_;
};

template <class B, KeySource Source>
Prover(B, const Source&, const KeyOptions& = {}) -> Prover<typename Source::CurveType, B>;

}  // namespace grothkit
