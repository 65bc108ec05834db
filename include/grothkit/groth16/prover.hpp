#pragma once

// `Prover`, the usual way to make proofs. It takes every kind of input, keeps proofs from several threads within the
// memory plan, and runs the protocol of protocol.hpp.

#include <atomic>
#include <concepts>
#include <cstddef>
#include <grothkit/groth16/detail/late_h.hpp>
#include <grothkit/groth16/detail/placed_key.hpp>
#include <grothkit/groth16/detail/prove_circuit.hpp>
#include <grothkit/groth16/explain.hpp>
#include <grothkit/groth16/protocol.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

namespace grothkit {

/// Prepares a key once, then proves with it, from many threads at once if need be. A proof throws `UnsatisfiedError`
/// for wrong values and `InputError` for a circuit that is not the key's, and leaves the prover as it was.
template <PairingCurve C, ProverBackend<C> B>
class Prover {
  using Placed = detail::PlacedKey<C, B>;

 public:
  using Fr = typename C::Fr;
  using Uploaded = typename Placed::Uploaded;
  using Started = typename Placed::Started;

  template <KeySource Source>
  Prover(B backend, const Source& source, const KeyOptions& options = {}, const LoadHooks& hooks = {})
      : backend_(std::move(backend)),
        verifier_(prepare_verifier(backend_, source.header().verifying_key)),
        placed_(backend_, source, options, hooks) {
    if (options.memory_budget || backend_.available_memory()) queueing_ = std::make_unique<std::mutex>();
  }

  /// The `PreparedKey`. On a `Sharded` backend, each of this rank's devices has one, with its part of the lists.
  const typename Placed::Key& key(std::size_t device = 0) const { return placed_.key(device); }

  /// Throws `ForgeableKeyError` for a key that can prove but that no verifier should trust.
  const Verifier<C>& verifier() const {
    if (!*known_sound_) verifier_.key().refuse_if_forgeable();
    *known_sound_ = true;
    return verifier_;
  }

  /// The part of a witness that the verifier is given.
  std::span<const Fr> public_values(std::span<const Fr> witness) const { return key().public_values(witness); }

  /// `witness` has a value for every wire, starting with the constant 1. The key must have its matrices. A
  /// witness that is mostly bits is packed before it goes to a device.
  Proof<C> prove(std::span<const Fr> witness, const ProveOptions<Fr>& options = {}) const;

  /// The same, from `WitnessOnly`.
  template <std::same_as<Witness<Fr>> Packed>
  Proof<C> prove(const Packed& witness, const ProveOptions<Fr>& options = {}) const {
    return start_and_finish([&] { return start_in_turn(witness, options.is_classic()); }, options);
  }

  /// From the constraints' values, so the key needs no matrices.
  template <AssignmentOf<Fr> Assignment>
  Proof<C> prove(const Assignment& assignment, const ProveOptions<Fr>& options = {}) const {
    try {
      return start_and_finish([&] { return start_in_turn(assignment, options.is_classic()); }, options);
    } catch (const UnsatisfiedError&) {
      detail::explain_failure(assignment, backend_.workers());
    }
  }

  /// Runs a circuit, a function of any `ConstraintSystem`, and proves it. If the key has its matrices, only the
  /// witness is computed.
  template <class Circuit>
    requires std::invocable<Circuit&, WitnessOnly<Fr>&> && std::invocable<Circuit&, ProvingAssignment<Fr>&>
  ProvedStatement<C> prove_circuit(Circuit&& circuit, const ProveOptions<Fr>& options = {}) const {
    return detail::prove_circuit<C>(*this, backend_.timeline(), circuit, options,
                                    [&](auto work) { Placed::together(backend_, work); });
  }

  // `prove` in three stages, so that those of different proofs can overlap. With several ranks, only `finish` involves
  // the others, so run the first two within `Ranks::together`.

  /// On `Cuda`, uploads `ahead` come from a pool of their own, so beside the plan's bytes the backend holds the most
  /// that they took at once, until `release_memory`.
  Uploaded upload(std::span<const Fr> witness, Upload when = Upload::ahead) const;

  template <std::same_as<Witness<Fr>> Packed>
  Uploaded upload(const Packed& witness, Upload when = Upload::ahead) const {
    return upload_and_wait(witness, when);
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
    return start_in_turn(assignment, classic);
  }

  /// Waits for one of the proofs, then blinds and checks it on the host.
  Proof<C> finish(const Started& started, std::size_t member = 0, const ProveOptions<Fr>& options = {}) const;

 private:
  static Verifier<C> prepare_verifier(const B& backend, const VerifyingKey<C>& key);

  /// The plan has room for one proof or batch, so where memory is limited, threads queue their work one at a time.
  std::unique_lock<std::mutex> take_turn() const {
    return queueing_ ? std::unique_lock{*queueing_} : std::unique_lock<std::mutex>{};
  }

  bool has_b_g1() const { return key().plan().of(KeyList::b_g1) != Placement::absent; }

  /// The caller may change a witness once `upload` has returned, so this waits for a copy that is still queued.
  template <class Values>
  Uploaded upload_and_wait(const Values& values, Upload when) const {
    const detail::WaitOnError<B> guard{backend_};
    Uploaded uploaded = placed_.upload(values, when);
    if (when == Upload::in_turn) backend_.synchronize();
    return uploaded;
  }

  /// The upload is part of the turn, since the plan has no room for a second witness.
  template <class Values>
  Started start_in_turn(const Values& values, bool classic) const {
    const std::unique_lock turn = take_turn();
    std::vector<Uploaded> one;
    one.push_back(placed_.upload(values, Upload::in_turn));
    return queue(std::move(one), classic);
  }

  template <std::invocable Start>
  Proof<C> start_and_finish(Start start_one, const ProveOptions<Fr>& options) const {
    const ScopedTimer timer{backend_.timeline(), "prove"};
    const detail::WaitOnError<B> guard{backend_};
    return finish(Placed::together(backend_, start_one), 0, options);
  }

  Started queue(std::vector<Uploaded> witnesses, bool classic) const;

  B backend_;
  Verifier<C> verifier_;
  std::unique_ptr<std::atomic<bool>> known_sound_ = std::make_unique<std::atomic<bool>>(false);
  Placed placed_;
  std::unique_ptr<std::mutex> queueing_;
};

template <PairingCurve C, ProverBackend<C> B>
Proof<C> Prover<C, B>::prove(std::span<const Fr> witness, const ProveOptions<Fr>& options) const {
  std::optional<Witness<Fr>> packed;  // it must outlive its upload
  const auto start_one = [&] {
    packed = detail::packed_for_upload(backend_, witness, public_values(witness).size());
    return packed ? start_in_turn(*packed, options.is_classic()) : start_in_turn(witness, options.is_classic());
  };
  return start_and_finish(start_one, options);
}

template <PairingCurve C, ProverBackend<C> B>
auto Prover<C, B>::upload(std::span<const Fr> witness, Upload when) const -> Uploaded {
  const std::optional<Witness<Fr>> packed = detail::packed_for_upload(backend_, witness, public_values(witness).size());
  return packed ? upload_and_wait(*packed, when) : upload_and_wait(witness, when);
}

template <PairingCurve C, ProverBackend<C> B>
auto Prover<C, B>::queue(std::vector<Uploaded> witnesses, bool classic) const -> Started {
  return placed_.start(std::move(witnesses), classic && has_b_g1());
}

template <PairingCurve C, ProverBackend<C> B>
Proof<C> Prover<C, B>::finish(const Started& started, std::size_t member, const ProveOptions<Fr>& options) const {
  // Callers finish the proofs of a batch side by side, which uses all threads already, so each proof takes only one.
  const Workers alone{1};
  const Workers& workers = started.size() == 1 ? backend_.workers() : alone;
  ProveOptions<Fr> agreed = options;
  ProofSums<C> sums;
  LateSum<C> wait_for_h;
  std::tie(sums, wait_for_h) = placed_.sums(started, member, workers, agreed);
  std::optional<detail::WaitOnError<B>> guard;  // the backend may still be reading the caller's assignment
  if (wait_for_h) guard.emplace(backend_);
  return Placed::together(backend_, [&] {
    if (agreed.is_classic() && !sums.b_g1 && has_b_g1())
      throw InputError("blinding with rho and sigma needs the sum over B in G1; call start with classic = true");
    const std::span<const Fr> inputs = started.public_values(member);
    Timeline* const timeline = backend_.timeline();
    return wait_for_h ? detail::finish_with_late_h(key().header(), verifier_, sums, wait_for_h, inputs, agreed, workers,
                                                   timeline)
                      : finish_proof(key().header(), verifier_, sums, inputs, agreed, workers, timeline);
  });
}

template <PairingCurve C, ProverBackend<C> B>
Verifier<C> Prover<C, B>::prepare_verifier(const B& backend, const VerifyingKey<C>& key) {
  const ScopedTimer timer{backend.timeline(), "prepare verifier"};
  // It checks only this prover's own proofs, so a forgeable key will do.
  return Placed::together(backend, [&] { return Verifier<C>{key, KeyUse::development, backend.workers()}; });
}

template <class B, KeySource Source>
Prover(B, const Source&, const KeyOptions& = {}, const LoadHooks& = {}) -> Prover<typename Source::CurveType, B>;

}  // namespace grothkit
