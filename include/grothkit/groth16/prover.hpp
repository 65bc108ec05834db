#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <concepts>
#include <grothkit/groth16/assemble.hpp>
#include <grothkit/groth16/prepared_key.hpp>
#include <grothkit/groth16/proof_stages.hpp>
#include <grothkit/groth16/verifier.hpp>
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

  bool is_classic() const noexcept { return blinding && std::holds_alternative<ClassicBlinding<F>>(*blinding); }
};

/// When `Prover::upload` copies a witness, and so into which memory.
enum class Upload {
  ahead,   ///< beside the proof in progress, into memory that the plan does not count
  in_turn  ///< after it, into the room that the plan has for the witnesses of one batch
};

/// All that a verifier is sent.
template <PairingCurve C>
struct ProvedStatement {
  Proof<C> proof{};
  std::vector<typename C::Fr> public_values{};
};

namespace detail {

/// Throws the reason why the proof of an assignment does not verify.
template <class Assignment>
[[noreturn]] void explain_failure(const Assignment& assignment, const Workers& workers) {
  const auto row = first_failing(assignment.a.size(), workers,
                                 [&](std::size_t i) { return assignment.a[i] * assignment.b[i] == assignment.c[i]; });
  if (row) throw UnsatisfiedError(unsatisfied_message(*row, assignment.a.size()));
  throw InputError(
      "the assignment satisfies its constraints, so they are not those that the key was made for, or the key is "
      "damaged");
}

/// Runs a circuit under the system that `prover`'s key needs, within `guarded(work)`, and proves it.
template <PairingCurve C, class P, class Circuit, class Guarded>
ProvedStatement<C> prove_circuit(const P& prover, Timeline* timeline, Circuit& circuit,
                                 const ProveOptions<typename C::Fr>& options, Guarded guarded) {
  using Fr = typename C::Fr;
  const KeyHeader<C>& header = prover.key().header();
  const auto fill = [&](auto& cs) {
    const ScopedTimer timer{timeline, "synthesize"};
    cs.reserve({header.domain_size, header.public_count() + 1, header.wires});
    synthesize(cs, circuit);
    prover.key().require_size(cs.size());
  };
  const auto run = [&](auto& cs, const auto& values) -> ProvedStatement<C> {
    guarded([&] { fill(cs); });
    return {prover.prove(values, options), {values.public_values().begin(), values.public_values().end()}};
  };
  ProvingAssignment<Fr> rows;
  if (!prover.key().has_matrices()) return run(rows, rows);
  WitnessOnly<Fr> cs;
  try {
    return run(cs, cs.witness);
  } catch (const UnsatisfiedError&) {
    // Only the constraints can tell a wrong witness from a damaged key, so the circuit runs again with them. One that
    // fails now, or gives other values, tells nothing about the first run.
    guarded([&] {
      try {
        fill(rows);
      } catch (const std::exception&) {
        return;
      }
      const WitnessView<Fr> first = cs.witness.view();
      std::size_t wire = 0;
      const auto is_as_before = [&](const Fr& value) {
        const std::size_t own = wire++;
        return own < first.size && value == first[own];
      };
      if (std::ranges::all_of(rows.inputs, is_as_before) && std::ranges::all_of(rows.aux, is_as_before))
        explain_failure(rows, Workers{1});
    });
    throw;
  }
}

}  // namespace detail

/// A key has no C matrix, so when `prove(witness)` throws `UnsatisfiedError`, the key may be at fault too. With the
/// circuit this settles it: it throws `UnsatisfiedError` for the first constraint that fails, or else `InputError`.
template <Prime F, class Values>
  requires requires(const R1cs<F>& r1cs, const Values& witness) { check_witness(r1cs, witness); }
[[noreturn]] void explain_failed_proof(const R1cs<F>& r1cs, const Values& witness,
                                       const Workers& workers = Workers{1}) {
  check_witness(r1cs, witness, workers);
  throw InputError("the witness satisfies the circuit, so the key is damaged or was made for another circuit");
}

/// Prepares a key once, then proves with it, from many threads at once if need be. A proof throws `UnsatisfiedError`
/// for wrong values and `InputError` for a circuit that is not the key's, and leaves the prover as it was.
template <PairingCurve C, ProverBackend<C> B>
class Prover {
 public:
  using Fr = typename C::Fr;
  using Uploaded = UploadedWitness<C, B>;
  using Started = StartedProofs<C, B>;

  template <KeySource Source>
  Prover(B backend, const Source& source, const KeyOptions& options = {}, const LoadHooks& hooks = {})
      : backend_(std::move(backend)),
        verifier_(prepare_verifier(backend_, source.header().verifying_key)),
        key_(backend_, source, options, hooks) {
    if (options.memory_budget || backend_.available_memory()) queueing_ = std::make_unique<std::mutex>();
  }

  const PreparedKey<C, B>& key() const noexcept { return key_; }

  /// Throws `ForgeableKeyError` for a key that can prove but that no verifier should trust.
  const Verifier<C>& verifier() const {
    if (!*known_sound_) verifier_.key().refuse_if_forgeable();
    *known_sound_ = true;
    return verifier_;
  }

  /// The part of a witness that the verifier is given.
  std::span<const Fr> public_values(std::span<const Fr> witness) const {
    detail::require_witness_shape(witness, key_.header().wires, "the proving key");
    return witness.subspan(1, key_.header().public_count());
  }

  /// `witness` has a value for every wire, starting with the constant 1. The key must have its matrices. A
  /// witness that is mostly bits is packed before it goes to a device.
  Proof<C> prove(std::span<const Fr> witness, const ProveOptions<Fr>& options = {}) const {
    const ScopedTimer timer{backend_.timeline(), "prove"};
    std::optional<Witness<Fr>> packed;
    const detail::WaitOnError<B> guard{backend_};
    return prove_one([&] { return place(witness, packed, false); }, options);
  }

  /// The same, from `WitnessOnly`.
  template <std::same_as<Witness<Fr>> Packed>
  Proof<C> prove(const Packed& witness, const ProveOptions<Fr>& options = {}) const {
    const ScopedTimer timer{backend_.timeline(), "prove"};
    const detail::WaitOnError<B> guard{backend_};
    return prove_one([&] { return place(witness, false); }, options);
  }

  /// From the constraints' values, so the key needs no matrices.
  template <AssignmentOf<Fr> Assignment>
  Proof<C> prove(const Assignment& assignment, const ProveOptions<Fr>& options = {}) const {
    const ScopedTimer timer{backend_.timeline(), "prove"};
    try {
      return finish(start(assignment, options.is_classic()), 0, options);
    } catch (const UnsatisfiedError&) {
      detail::explain_failure(assignment, backend_.workers());
    }
  }

  /// Runs a circuit, a function of any `ConstraintSystem`, and proves it. If the key has its matrices, only the
  /// witness is computed.
  template <class Circuit>
    requires std::invocable<Circuit&, WitnessOnly<Fr>&> && std::invocable<Circuit&, ProvingAssignment<Fr>&>
  ProvedStatement<C> prove_circuit(Circuit&& circuit, const ProveOptions<Fr>& options = {}) const {
    return detail::prove_circuit<C>(*this, backend_.timeline(), circuit, options, [](auto work) { work(); });
  }

  /// `prove` in three stages, so that those of different proofs can overlap. On `Cuda`, uploads `ahead` come from a
  /// pool of their own, so beside the plan's bytes the backend holds the most that they took at once, until
  /// `release_memory`.
  Uploaded upload(std::span<const Fr> witness, Upload when = Upload::ahead) const {
    std::optional<Witness<Fr>> packed;
    const detail::WaitOnError<B> guard{backend_};
    return arrived(place(witness, packed, when == Upload::ahead), when);
  }

  template <std::same_as<Witness<Fr>> Packed>
  Uploaded upload(const Packed& witness, Upload when = Upload::ahead) const {
    const detail::WaitOnError<B> guard{backend_};
    return arrived(place(witness, when == Upload::ahead), when);
  }

  /// Queues all of the backend's work, in batches of `key().plan().batch`. `classic` adds what `ClassicBlinding` needs.
  Started start(std::vector<Uploaded> witnesses, bool classic = false) const {
    const std::unique_lock turn = take_turn();
    return queue(std::move(witnesses), classic);
  }

  /// A pinned assignment must stay unchanged until the backend has been waited for.
  template <AssignmentOf<Fr> Assignment>
  Started start(const Assignment& assignment, bool classic = false) const {
    const detail::WaitOnError<B> guard{backend_};
    const std::unique_lock turn = take_turn();
    Started started = nothing_started(classic);
    {
      const UploadedAssignment<Fr, B> uploaded = key_.upload(backend_, assignment);
      const WitnessView<Fr> view{uploaded.witness.data(), uploaded.witness.size()};
      start_wire_sums(started, {&view, 1}, uploaded.densities, detail::estimate_wide_scalars(backend_, assignment.aux));
    }
    start_quotient_sum(started, key_.evaluations(backend_, assignment));
    started.inputs_.emplace_back(assignment.public_values().begin(), assignment.public_values().end());
    return started;
  }

  /// Waits for one of the proofs, then blinds and checks it on the host.
  Proof<C> finish(const Started& started, std::size_t member = 0, const ProveOptions<Fr>& options = {}) const;

 private:
  template <PairingCurve Curve, ProverBackend<Curve> Backend>
  friend class Prover;

  static Verifier<C> prepare_verifier(const B& backend, const VerifyingKey<C>& key);

  std::unique_lock<std::mutex> take_turn() const {
    return queueing_ ? std::unique_lock{*queueing_} : std::unique_lock<std::mutex>{};
  }

  Uploaded place(std::span<const Fr> witness, std::optional<Witness<Fr>>& packed, bool aside) const;

  Uploaded place(const Witness<Fr>& witness, bool aside) const {
    key_.header().require_wires(witness.public_values().size(), witness.size());
    return {backend_, witness.view(), witness.wide_count(), witness.public_values(), aside};
  }

  /// The caller may change a witness once `upload` has returned. Only a copy in turn can still be running.
  Uploaded arrived(Uploaded uploaded, Upload when) const {
    if (when == Upload::in_turn) backend_.synchronize();
    return uploaded;
  }

  /// The upload waits for its turn too, since the plan has room for one witness.
  template <class Place>
  Proof<C> prove_one(Place upload_witness, const ProveOptions<Fr>& options) const {
    const Started started = [&] {
      const std::unique_lock turn = take_turn();
      std::vector<Uploaded> one;
      one.push_back(upload_witness());
      return queue(std::move(one), options.is_classic());
    }();
    return finish(started, 0, options);
  }

  Started nothing_started(bool classic) const {
    return {key_.plan().batch, classic && key_.plan().of(KeyList::b_g1) != Placement::absent};
  }

  Started queue(std::vector<Uploaded> witnesses, bool classic) const;

  // G2 goes first, so the host finishes each sum while the device works on the next.
  void start_wire_sums(Started& started, std::span<const WitnessView<Fr>> witnesses,
                       const std::optional<Densities<B>>& densities, std::optional<std::size_t> wide,
                       const detail::WideCounts* packed = nullptr) const;

  void start_quotient_sum(Started& started, Evaluations<Fr, B> values) const;

  Proof<C> conclude(const ProofSums<C>& sums, std::span<const Fr> inputs, const ProveOptions<Fr>& options,
                    const Workers& workers) const {
    if (options.is_classic() && !sums.b_g1 && key_.plan().of(KeyList::b_g1) != Placement::absent)
      throw InputError("blinding with rho and sigma needs the sum over B in G1; call start with classic = true");
    const Proof<C> proof = [&] {
      const ScopedTimer timer{backend_.timeline(), "assemble"};
      return assemble(key_.header(), sums, options.blinding ? *options.blinding : Rerandomization<Fr>::random(),
                      workers);
    }();
    if (!options.verify) return proof;
    const ScopedTimer timer{backend_.timeline(), "verify"};
    try {
      if (verifier_.verify(proof, inputs, workers)) return proof;
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}; the proving key is damaged", error.what()));
    }
    throw UnsatisfiedError(
        "the proof does not verify: either the witness does not satisfy the circuit that this key was made for, or "
        "the key is damaged");
  }

  B backend_;
  detail::MemoryReturn<B> memory_return_{backend_};  // before the key, so that it acts after the key is freed
  Verifier<C> verifier_;
  std::unique_ptr<std::atomic<bool>> known_sound_ = std::make_unique<std::atomic<bool>>(false);
  PreparedKey<C, B> key_;
  std::unique_ptr<std::mutex> queueing_;  // where memory is limited, proofs take turns, since the plan is for one
};

template <PairingCurve C, ProverBackend<C> B>
StartedProofs<C, B> Prover<C, B>::queue(std::vector<Uploaded> witnesses, bool classic) const {
  Started started = nothing_started(classic);
  for (std::size_t first = 0; first < witnesses.size(); first += started.batch_size_) {
    const std::span batch =
        std::span{witnesses}.subspan(first, std::min(started.batch_size_, witnesses.size() - first));
    std::vector<WitnessView<Fr>> views;
    for (Uploaded& witness : batch) {
      key_.header().require_wires(witness.inputs_.size(), witness.values_.view().size);
      views.push_back(witness.values_.view());
      started.inputs_.push_back(std::move(witness.inputs_));
    }
    const bool packed = views[0].whole_count != views[0].size;
    start_wire_sums(started, views, key_.densities(), batch[0].wide_,
                    packed ? &batch[0].values_.wide_counts() : nullptr);
    start_quotient_sum(started, key_.evaluate(backend_, views, [&] {
      for (Uploaded& witness : batch) witness.values_ = {};
    }));
  }
  return started;
}

template <PairingCurve C, ProverBackend<C> B>
void Prover<C, B>::start_wire_sums(Started& started, std::span<const WitnessView<Fr>> witnesses,
                                   const std::optional<Densities<B>>& densities, std::optional<std::size_t> wide,
                                   const detail::WideCounts* packed) const {
  const auto sum = [&](const char* name, const Density<B>* density, const auto&... lists) {
    const ScopedTimer timer{backend_, name};
    return detail::start_in_steps<Fr>(backend_, {witnesses, density, wide, packed}, key_.plan().wire_chunk,
                                      key_.plan().wire_workspace, lists...);
  };
  auto& sums = started.batches_.emplace_back();
  if (densities) {
    std::tie(sums.b) = sum("B MSM", &densities->b, key_.b_g2_);
    std::tie(sums.a) = sum("A MSM", &densities->a, key_.a_);
    std::tie(sums.l) = sum("L MSM", nullptr, key_.l_);
  } else {
    std::tie(sums.b, sums.a, sums.l) = sum("witness MSMs", nullptr, key_.b_g2_, key_.a_, key_.l_);
  }
  if (started.with_b_g1_) std::tie(sums.b_g1) = sum("B in G1 MSM", densities ? &densities->b : nullptr, key_.b_g1_);
}

template <PairingCurve C, ProverBackend<C> B>
void Prover<C, B>::start_quotient_sum(Started& started, Evaluations<Fr, B> values) const {
  key_.qap().quotient(backend_, values);
  values.b = {};
  values.c = {};
  const ScopedTimer timer{backend_, "quotient MSM"};
  std::vector<WitnessView<Fr>> members;
  for (std::size_t first = 0; first < values.a.size(); first += key_.header().domain_size)
    members.push_back({values.a.data() + first, key_.header().domain_size});
  std::tie(started.batches_.back().h) =
      detail::start_in_steps<Fr>(backend_, {members}, key_.plan().h_chunk, key_.plan().h_workspace, key_.h_);
}

template <PairingCurve C, ProverBackend<C> B>
Proof<C> Prover<C, B>::finish(const Started& started, std::size_t member, const ProveOptions<Fr>& options) const {
  if (key_.shard().count != 1) throw InputError("one shard of a key gives only sums; prove on a Sharded backend");
  // A batch has work for all threads as it is. The sums of a large proof come far apart, and waiting takes a core.
  const Workers alone{1};
  const Workers& workers = started.size() == 1 ? backend_.workers() : alone;
  const bool small = key_.header().domain_size <= 1 << 18;
  return conclude(started.sums(member, small ? workers : alone), started.public_values(member), options, workers);
}

template <PairingCurve C, ProverBackend<C> B>
UploadedWitness<C, B> Prover<C, B>::place(std::span<const Fr> witness, std::optional<Witness<Fr>>& packed,
                                          bool aside) const {
  const std::span<const Fr> inputs = public_values(witness);
  const std::optional<std::size_t> wide = detail::estimate_wide_scalars(backend_, witness);
  const detail::ScalarSample sample{witness.size()};
  if (ResidentArray<std::span<const Fr>, B> || !wide ||
      !sample.is_mostly_bits([&](std::size_t k) { return witness[k * sample.stride]; }))
    return {backend_, {witness.data(), witness.size()}, wide, inputs, aside};
  {
    const ScopedTimer timer{backend_.timeline(), "pack witness"};
    packed = Witness<Fr>::pack(witness, inputs.size(), backend_.workers());
  }
  return place(*packed, aside);
}

template <PairingCurve C, ProverBackend<C> B>
Verifier<C> Prover<C, B>::prepare_verifier(const B& backend, const VerifyingKey<C>& key) {
  const ScopedTimer timer{backend.timeline(), "prepare verifier"};
  return Verifier<C>{key, KeyUse::development, backend.workers()};  // it checks only this prover's own proofs
}

template <class B, KeySource Source>
Prover(B, const Source&, const KeyOptions& = {}, const LoadHooks& = {}) -> Prover<typename Source::CurveType, B>;

}  // namespace grothkit
