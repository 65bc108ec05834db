#pragma once

#include <fmt/core.h>

#include <concepts>
#include <grothkit/groth16/assemble.hpp>
#include <grothkit/groth16/prepared_key.hpp>
#include <grothkit/groth16/verifier.hpp>
#include <grothkit/r1cs/proving_assignment.hpp>
#include <grothkit/r1cs/r1cs.hpp>
#include <grothkit/r1cs/witness.hpp>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

namespace grothkit {

template <Prime F>
struct ProveOptions {
  /// By default it is drawn afresh from the operating system's generator.
  std::optional<Blinding<F>> blinding{};
  /// Without the check, a wrong witness, a damaged key or a device fault gives a proof that does not verify.
  bool verify = true;
};

/// All that a verifier is sent.
template <PairingCurve C>
struct ProvedStatement {
  Proof<C> proof{};
  std::vector<typename C::Fr> public_values{};
};

/// Prepares a key once, then proves with it, from many threads at once if need be. A proof throws `UnsatisfiedError`
/// for wrong values and `InputError` for a circuit that is not the key's, and leaves the prover as it was.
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

  /// `witness` has a value for every wire, starting with the constant 1. The key must have its matrices.
  Proof<C> prove(std::span<const Fr> witness, const ProveOptions<Fr>& options = {}) const {
    const ScopedTimer timer{backend_.timeline(), "prove"};
    const std::span<const Fr> inputs = public_values(witness);
    const detail::Resident<B, Fr> resident{backend_, witness};
    return prove_resident({resident.span(), detail::estimate_wide_scalars(backend_, witness)}, inputs, options);
  }

  /// The same, from `WitnessOnly`.
  template <std::same_as<Witness<Fr>> Packed>
  Proof<C> prove(const Packed& witness, const ProveOptions<Fr>& options = {}) const {
    const ScopedTimer timer{backend_.timeline(), "prove"};
    key_.header().require_wires(witness.public_values().size(), witness.size());
    const BufferOf<B, Fr> values = upload(witness);
    return prove_resident({values, witness.wide_count()}, witness.public_values(), options);
  }

  /// From the constraints' values, so the key needs no matrices.
  template <class Allocator, class Storage>
  Proof<C> prove(const ProvingAssignment<Fr, Allocator, Storage>& assignment,
                 const ProveOptions<Fr>& options = {}) const {
    const ScopedTimer timer{backend_.timeline(), "prove"};
    const detail::WaitOnError<B> guard{backend_};
    const UploadedAssignment<Fr, B> uploaded = key_.upload(backend_, assignment);
    const Proof<C> proof = finish({uploaded.witness, detail::estimate_wide_scalars(backend_, assignment.aux)},
                                  uploaded.densities, options, [&] { return key_.evaluations(backend_, assignment); });
    if (!options.verify || holds(proof, assignment.public_values())) return proof;
    const auto row = detail::first_failing(assignment.a.size(), backend_.workers(), [&](std::size_t i) {
      return assignment.a[i] * assignment.b[i] == assignment.c[i];
    });
    if (row) throw UnsatisfiedError(detail::unsatisfied_message(*row, assignment.a.size()));
    throw InputError("the assignment satisfies its constraints, but they are not those that the key was made for");
  }

  /// Runs a circuit, a function of any `ConstraintSystem`, and proves it. If the key has its matrices, only the
  /// witness is computed.
  template <class Circuit>
    requires std::invocable<Circuit&, WitnessOnly<Fr>&> && std::invocable<Circuit&, ProvingAssignment<Fr>&>
  ProvedStatement<C> prove_circuit(Circuit&& circuit, const ProveOptions<Fr>& options = {}) const {
    const auto run = [&](auto& cs, const auto& values) -> ProvedStatement<C> {
      {
        const ScopedTimer timer{backend_.timeline(), "synthesize"};
        synthesize(cs, circuit);
      }
      return {prove(values, options), {values.public_values().begin(), values.public_values().end()}};
    };
    if (WitnessOnly<Fr> cs; key_.has_matrices()) return run(cs, cs.witness);
    ProvingAssignment<Fr> cs;
    cs.reserve({key_.header().domain_size, key_.header().public_count() + 1, key_.header().wires});
    return run(cs, cs);
  }

 private:
  using Scalars = SpanOf<B, const Fr>;

  struct ResidentWitness {
    Scalars values;
    std::optional<std::size_t> wide;  // about how many are not bits
  };

  static Verifier<C> prepare_verifier(const B& backend, const VerifyingKey<C>& key) {
    const ScopedTimer timer{backend.timeline(), "prepare verifier"};
    return Verifier<C>{key, backend.workers()};
  }

  BufferOf<B, Fr> upload(const Witness<Fr>& witness) const {
    const ScopedTimer timer{backend_.timeline(), "unpack witness"};
    auto values = backend_.template allocate<Fr>(witness.size());
    backend_.template fill<Fr>(values, [&](std::size_t offset, std::span<Fr> chunk) {
      backend_.workers().for_ranges(chunk.size(), 16384, [&](std::size_t begin, std::size_t end) {
        witness.unpack(offset + begin, chunk.subspan(begin, end - begin));
      });
    });
    return values;
  }

  Proof<C> prove_resident(const ResidentWitness& witness, std::span<const Fr> inputs,
                          const ProveOptions<Fr>& options) const {
    const Proof<C> proof =
        finish(witness, key_.densities(), options, [&] { return key_.evaluate(backend_, witness.values); });
    if (!options.verify || holds(proof, inputs)) return proof;
    throw UnsatisfiedError(
        "the proof does not verify: the witness does not satisfy the circuit that this key was made for");
  }

  // Everything is queued before the first result is awaited, and G2 goes first, so the host finishes each sum while
  // the device works on the next.
  template <class Evaluate>
  Proof<C> finish(const ResidentWitness& witness, const std::optional<Densities<B>>& densities,
                  const ProveOptions<Fr>& options, Evaluate evaluate) const {
    const Blinding<Fr> blinding = options.blinding ? *options.blinding : Rerandomization<Fr>::random();
    // `density` is null where the bases have a point for every wire.
    const auto start = [&](const char* name, const Density<B>* density, auto... bases) {
      const ScopedTimer timer{backend_, name};
      const MsmOptions hint{.wide_scalars = witness.wide};
      if (density == nullptr) return start_msm(backend_, witness.values, hint, bases...);
      return start_msm(backend_, density->template select<Fr>(backend_, witness.values), hint, bases...);
    };
    auto wires = [&] {
      if (!densities) return start("witness MSMs", nullptr, key_.b_g2(), key_.a(), key_.l());
      auto b = start("B MSM", &densities->b, key_.b_g2());
      auto a = start("A MSM", &densities->a, key_.a());
      return std::tuple_cat(std::move(b), std::move(a), start("L MSM", nullptr, key_.l()));
    }();
    auto h = [&] {
      Evaluations<Fr, B> values = evaluate();
      key_.qap().quotient(backend_, values);
      values.b = {};
      values.c = {};
      const ScopedTimer timer{backend_, "quotient MSM"};
      return start_msm(backend_, values.a, {}, key_.h());
    }();
    ProofSums<C> sums;
    sums.b = std::get<0>(wires).get();
    sums.a = std::get<1>(wires).get();
    sums.l = std::get<2>(wires).get();
    sums.h = std::get<0>(h).get();
    if (std::holds_alternative<ClassicBlinding<Fr>>(blinding) && key_.has_b_g1())
      sums.b_g1 = std::get<0>(start("B in G1 MSM", densities ? &densities->b : nullptr, key_.b_g1())).get();
    const ScopedTimer timer{backend_.timeline(), "assemble"};
    return assemble(key_.header(), sums, blinding);
  }

  bool holds(const Proof<C>& proof, std::span<const Fr> inputs) const {
    const ScopedTimer timer{backend_.timeline(), "verify"};
    try {
      return verifier_.verify(proof, inputs);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}; the proving key is damaged", error.what()));
    }
  }

  B backend_;
  Verifier<C> verifier_;
  PreparedKey<C, B> key_;
};

template <class B, KeySource Source>
Prover(B, const Source&, const KeyOptions& = {}) -> Prover<typename Source::CurveType, B>;

}  // namespace grothkit
