#pragma once

#include <fmt/core.h>

#include <concepts>
#include <grothkit/groth16/assemble.hpp>
#include <grothkit/groth16/prepared_key.hpp>
#include <grothkit/groth16/verifier.hpp>
#include <grothkit/r1cs/backend_witness.hpp>
#include <grothkit/r1cs/proving_assignment.hpp>
#include <grothkit/r1cs/r1cs.hpp>
#include <grothkit/r1cs/witness.hpp>
#include <memory>
#include <mutex>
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
        key_(backend_, source, options) {
    if (options.memory_budget || backend_.available_memory()) queueing_ = std::make_unique<std::mutex>();
  }

  const PreparedKey<C, B>& key() const noexcept { return key_; }
  const Verifier<C>& verifier() const noexcept { return verifier_; }

  /// The part of a witness that the verifier is given.
  std::span<const Fr> public_values(std::span<const Fr> witness) const {
    detail::require_witness_shape(witness, key_.header().wires, "the proving key");
    return witness.subspan(1, key_.header().public_count());
  }

  /// `witness` has a value for every wire, starting with the constant 1. The key must have its matrices. A
  /// witness that is mostly bits is packed before it goes to a device.
  Proof<C> prove(std::span<const Fr> witness, const ProveOptions<Fr>& options = {}) const {
    const ScopedTimer timer{backend_.timeline(), "prove"};
    const std::span<const Fr> inputs = public_values(witness);
    const std::optional<std::size_t> wide = detail::estimate_wide_scalars(backend_, witness);
    if (ResidentArray<std::span<const Fr>, B> || !wide || *wide > witness.size() / 8)
      return prove_witness({witness.data(), witness.size()}, 0, wide, inputs, options);
    const Witness<Fr> packed = [&] {
      const ScopedTimer stage{backend_.timeline(), "pack witness"};
      return Witness<Fr>::pack(witness, inputs.size(), backend_.workers());
    }();
    return prove_witness(packed.view(), packed.wide_count(), packed.wide_count(), inputs, options);
  }

  /// The same, from `WitnessOnly`.
  template <std::same_as<Witness<Fr>> Packed>
  Proof<C> prove(const Packed& witness, const ProveOptions<Fr>& options = {}) const {
    const ScopedTimer timer{backend_.timeline(), "prove"};
    key_.header().require_wires(witness.public_values().size(), witness.size());
    return prove_witness(witness.view(), witness.wide_count(), witness.wide_count(), witness.public_values(), options);
  }

  /// From the constraints' values, so the key needs no matrices.
  template <class Allocator, class Storage>
  Proof<C> prove(const ProvingAssignment<Fr, Allocator, Storage>& assignment,
                 const ProveOptions<Fr>& options = {}) const {
    const ScopedTimer timer{backend_.timeline(), "prove"};
    const Proof<C> proof = finish(options, [&](Sums& sums) {
      {
        const UploadedAssignment<Fr, B> uploaded = key_.upload(backend_, assignment);
        start_wire_sums(sums, {uploaded.witness.data(), uploaded.witness.size()}, uploaded.densities,
                        detail::estimate_wide_scalars(backend_, assignment.aux));
      }
      return key_.evaluations(backend_, assignment);
    });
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
      key_.require_size(cs.size());
      return {prove(values, options), {values.public_values().begin(), values.public_values().end()}};
    };
    if (WitnessOnly<Fr> cs; key_.has_matrices()) return run(cs, cs.witness);
    ProvingAssignment<Fr> cs;
    cs.reserve({key_.header().domain_size, key_.header().public_count() + 1, key_.header().wires});
    return run(cs, cs);
  }

 private:
  struct Sums {
    bool with_b_g1 = false;
    detail::PendingTotal<G1Group<C>, B> a{}, b_g1{}, l{}, h{};
    detail::PendingTotal<G2Group<C>, B> b{};
  };

  static Verifier<C> prepare_verifier(const B& backend, const VerifyingKey<C>& key) {
    const ScopedTimer timer{backend.timeline(), "prepare verifier"};
    return Verifier<C>{key, backend.workers()};
  }

  Proof<C> prove_witness(const WitnessView<Fr>& host, std::size_t wide_values, std::optional<std::size_t> wide_estimate,
                         std::span<const Fr> inputs, const ProveOptions<Fr>& options) const {
    const Proof<C> proof = finish(options, [&](Sums& sums) {
      auto witness = std::make_unique<detail::BackendWitness<Fr, B>>(backend_, host, wide_values);
      start_wire_sums(sums, witness->view(), key_.densities(), wide_estimate);
      return key_.evaluate(backend_, witness->view(), [&] { witness.reset(); });
    });
    if (!options.verify || holds(proof, inputs)) return proof;
    throw UnsatisfiedError(
        "the proof does not verify: the witness does not satisfy the circuit that this key was made for");
  }

  // G2 goes first, so the host finishes each sum while the device works on the next.
  void start_wire_sums(Sums& sums, const WitnessView<Fr>& witness, const std::optional<Densities<B>>& densities,
                       std::optional<std::size_t> wide) const {
    const MemoryPlan& plan = key_.plan();
    const MsmOptions options{.wide_scalars = wide, .workspace = plan.wire_workspace};
    // `density` is null where the lists have a point for every wire.
    const auto start = [&](const char* name, const Density<B>* density, const auto&... lists) {
      const ScopedTimer timer{backend_, name};
      BufferOf<B, Fr> gathered;
      const auto scalars = [&](std::size_t first, std::size_t count) -> SpanOf<B, const Fr> {
        if (density == nullptr && witness.whole_count == witness.size)
          return SpanOf<B, const Fr>{witness.whole + first, count};
        const ScopedTimer stage{backend_, "gather scalars"};
        gathered = {};
        gathered = backend_.template allocate<Fr>(
            density == nullptr ? count : density->count_before(first + count) - density->count_before(first));
        backend_.gather(
            GatherJob<Fr>{witness, density == nullptr ? nullptr : density->words(), first, count, gathered.data()});
        return gathered;
      };
      return detail::start_in_steps(backend_, witness.size, plan.wire_chunk, options, scalars, lists...);
    };
    if (densities) {
      std::tie(sums.b) = start("B MSM", &densities->b, key_.b_g2_);
      std::tie(sums.a) = start("A MSM", &densities->a, key_.a_);
      std::tie(sums.l) = start("L MSM", nullptr, key_.l_);
    } else {
      std::tie(sums.b, sums.a, sums.l) = start("witness MSMs", nullptr, key_.b_g2_, key_.a_, key_.l_);
    }
    if (sums.with_b_g1) std::tie(sums.b_g1) = start("B in G1 MSM", densities ? &densities->b : nullptr, key_.b_g1_);
  }

  void start_quotient_sum(Sums& sums, Evaluations<Fr, B> values) const {
    key_.qap().quotient(backend_, values);
    values.b = {};
    values.c = {};
    const ScopedTimer timer{backend_, "quotient MSM"};
    const auto scalars = [&](std::size_t first, std::size_t count) {
      return SpanOf<B, const Fr>{values.a.data() + first, count};
    };
    std::tie(sums.h) = detail::start_in_steps(backend_, values.a.size(), key_.plan().h_chunk,
                                              {.workspace = key_.plan().h_workspace}, scalars, key_.h_);
  }

  /// `begin(sums)` starts the sums over the wires and returns the rows' values. Nothing is awaited until all is queued.
  template <class Begin>
  Proof<C> finish(const ProveOptions<Fr>& options, Begin begin) const {
    const Blinding<Fr> blinding = options.blinding ? *options.blinding : Rerandomization<Fr>::random();
    const detail::WaitOnError<B> guard{backend_};
    Sums pending{std::holds_alternative<ClassicBlinding<Fr>>(blinding) &&
                 key_.plan().of(KeyList::b_g1) != Placement::absent};
    {
      std::unique_lock<std::mutex> turn;
      if (queueing_) turn = std::unique_lock{*queueing_};
      start_quotient_sum(pending, begin(pending));
    }
    ProofSums<C> sums;
    sums.b = pending.b.get();
    sums.a = pending.a.get();
    sums.l = pending.l.get();
    if (pending.with_b_g1) sums.b_g1 = pending.b_g1.get();
    sums.h = pending.h.get();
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
  detail::MemoryReturn<B> memory_return_{backend_};  // before the key, so that it acts after the key is freed
  Verifier<C> verifier_;
  PreparedKey<C, B> key_;
  std::unique_ptr<std::mutex> queueing_;  // where memory is limited, proofs take turns, since the plan is for one
};

template <class B, KeySource Source>
Prover(B, const Source&, const KeyOptions& = {}) -> Prover<typename Source::CurveType, B>;

}  // namespace grothkit
