#pragma once

// Every shard has its part of each list of bases, and all of the matrices. It takes the whole witness, computes the
// quotient for itself, and sums over its own bases, so only a few points pass between shards.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <grothkit/cluster/ranks.hpp>
#include <grothkit/groth16/prover.hpp>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace grothkit {

/// A backend on which a `Prover` splits its key's bases over several devices, or several ranks, or both. Anything else
/// runs on the first device, as it would there.
template <BasicBackend B>
class Sharded : public B {
 public:
  /// Every rank must have as many devices.
  explicit Sharded(std::vector<B> devices, Ranks ranks = {})
      : B(devices.empty() ? throw InputError("a sharded backend needs at least one device") : devices[0]),
        devices_(std::move(devices)),
        ranks_(std::move(ranks)),
        drivers_(static_cast<unsigned>(devices_.size())) {}

  Sharded(B device, Ranks ranks) : Sharded(std::vector<B>{std::move(device)}, std::move(ranks)) {}

  const std::vector<B>& devices() const noexcept { return devices_; }
  const Ranks& ranks() const noexcept { return ranks_; }

  void synchronize() const {
    for (const B& device : devices_) device.synchronize();
  }

  /// The least of any device.
  std::optional<std::size_t> available_memory() const {
    std::optional<std::size_t> least = devices_[0].available_memory();
    for (const B& device : devices_) least = std::min(least, device.available_memory());
    return least;
  }

 private:
  template <PairingCurve C, ProverBackend<C> Backend>
  friend class Prover;

  std::vector<B> devices_;
  Ranks ranks_;
  Workers drivers_;  // a thread for each device
};

/// As any `Prover`, with a memory budget that is each device's. With several ranks, each of them constructs it and
/// calls `prove` with the same witness, one proof at a time, and gets the same proof, or an error.
template <PairingCurve C, class B>
  requires ProverBackend<Sharded<B>, C>
class Prover<C, Sharded<B>> {
  using Part = Prover<C, B>;

 public:
  using Fr = typename C::Fr;

  class Uploaded {
    friend Prover;
    Uploaded() = default;
    std::vector<std::unique_ptr<typename Part::Uploaded>> parts_;
  };

  class Started {
   public:
    std::size_t size() const noexcept { return parts_[0]->size(); }
    std::span<const Fr> public_values(std::size_t member = 0) const { return parts_[0]->public_values(member); }

   private:
    friend Prover;
    Started() = default;
    std::vector<std::unique_ptr<typename Part::Started>> parts_;
  };

  /// `hooks.on_plan` sees the first device's plan; the others' parts are as large, to within a point.
  template <KeySource Source>
  Prover(Sharded<B> backend, const Source& source, KeyOptions options = {}, LoadHooks hooks = {})
      : backend_(std::move(backend)) {
    const Ranks& ranks = backend_.ranks();
    const std::size_t devices = backend_.devices().size();
    const KeyHeader<C>& header = source.header();
    const Identity own{header.verifying_key.delta, header.verifying_key.ic.at(0), header.wires, header.domain_size,
                       devices};
    for (const auto& other : ranks.gather([&] { return std::vector{own}; })) {
      if (other.at(0) != own) throw InputError("the ranks do not all have the same key and as many devices");
    }
    const auto progress = hooks.on_progress;
    const auto overall = [&](std::size_t done, std::size_t all) {
      progress(parts_.size() * all + done, devices * all);
    };
    if (progress) hooks.on_progress = std::cref(overall);
    ranks.together([&] {
      for (const B& device : backend_.devices()) {
        options.shard = {ranks.index() * devices + parts_.size(), ranks.size() * devices};
        parts_.push_back(std::make_unique<const Part>(device, source, options, hooks));
        hooks.on_plan = nullptr;
      }
    });
  }

  /// The part of one of this rank's devices.
  const PreparedKey<C, B>& key(std::size_t device = 0) const { return parts_.at(device)->key(); }
  const Verifier<C>& verifier() const { return parts_[0]->verifier(); }
  std::span<const Fr> public_values(std::span<const Fr> witness) const { return parts_[0]->public_values(witness); }

  Proof<C> prove(std::span<const Fr> witness, const ProveOptions<Fr>& options = {}) const {
    return prove_witness(witness, options);
  }

  template <std::same_as<Witness<Fr>> Packed>
  Proof<C> prove(const Packed& witness, const ProveOptions<Fr>& options = {}) const {
    return prove_witness(witness, options);
  }

  template <AssignmentOf<Fr> Assignment>
  Proof<C> prove(const Assignment& assignment, const ProveOptions<Fr>& options = {}) const {
    Started started;
    backend_.ranks().together([&] { started = start(assignment, options.is_classic()); });
    try {
      return finish(started, 0, options);
    } catch (const UnsatisfiedError&) {
      detail::explain_failure(assignment, backend_.workers());
    }
  }

  template <class Circuit>
    requires std::invocable<Circuit&, WitnessOnly<Fr>&> && std::invocable<Circuit&, ProvingAssignment<Fr>&>
  ProvedStatement<C> prove_circuit(Circuit&& circuit, const ProveOptions<Fr>& options = {}) const {
    return detail::prove_circuit<C>(*this, backend_.timeline(), circuit, options,
                                    [&](auto work) { backend_.ranks().together(work); });
  }

  /// Of the three stages only `finish` involves the other ranks, so run the first two within `Ranks::together`.
  Uploaded upload(std::span<const Fr> witness, Upload when = Upload::ahead) const { return upload_all(witness, when); }

  template <std::same_as<Witness<Fr>> Packed>
  Uploaded upload(const Packed& witness, Upload when = Upload::ahead) const {
    return upload_all(witness, when);
  }

  Started start(std::vector<Uploaded> witnesses, bool classic = false) const {
    return each<Started>([&](std::size_t i) {
      std::vector<typename Part::Uploaded> own;
      own.reserve(witnesses.size());
      for (Uploaded& witness : witnesses) own.push_back(std::move(*witness.parts_.at(i)));
      return parts_[i]->start(std::move(own), classic);
    });
  }

  template <AssignmentOf<Fr> Assignment>
  Started start(const Assignment& assignment, bool classic = false) const {
    return each<Started>([&](std::size_t i) { return parts_[i]->start(assignment, classic); });
  }

  /// The first rank's blinding counts.
  Proof<C> finish(const Started& started, std::size_t member = 0, ProveOptions<Fr> options = {}) const {
    const auto shares = backend_.ranks().gather([&] {
      std::vector<Share> own(parts_.size(), {{}, options.blinding ? *options.blinding : Rerandomization<Fr>::random()});
      backend_.drivers_.for_each(own.size(), [&](std::size_t i) { own[i].sums = started.parts_.at(i)->sums(member); });
      return own;
    });
    ProofSums<C> sums;
    for (const std::vector<Share>& rank : shares) {
      for (const Share& share : rank) sums += share.sums;
    }
    options.blinding = shares[0][0].blinding;
    Proof<C> proof;
    backend_.ranks().together(
        [&] { proof = parts_[0]->conclude(sums, started.public_values(member), options, backend_.workers()); });
    return proof;
  }

 private:
  struct Identity {
    G2Affine<C> delta;
    G1Affine<C> constant;
    std::size_t wires = 0, domain_size = 0, devices = 0;
    friend bool operator==(const Identity&, const Identity&) = default;
  };

  struct Share {
    ProofSums<C> sums;
    Blinding<Fr> blinding;
  };

  template <class Result, class Make>
  Result each(Make make) const {
    Result result;
    result.parts_.resize(parts_.size());
    backend_.drivers_.for_each(parts_.size(),
                               [&](std::size_t i) { result.parts_[i] = std::make_unique<decltype(make(i))>(make(i)); });
    return result;
  }

  template <class Values>
  Uploaded upload_all(const Values& witness, Upload when) const {
    return each<Uploaded>([&](std::size_t i) { return parts_[i]->upload(witness, when); });
  }

  template <class Values>
  Proof<C> prove_witness(const Values& witness, const ProveOptions<Fr>& options) const {
    Started started;
    backend_.ranks().together([&] {
      const std::lock_guard turn{*queueing_};
      std::vector<Uploaded> one;
      one.push_back(upload_all(witness, Upload::in_turn));
      started = start(std::move(one), options.is_classic());
    });
    return finish(started, 0, options);
  }

  Sharded<B> backend_;
  std::vector<std::unique_ptr<const Part>> parts_;
  std::unique_ptr<std::mutex> queueing_ = std::make_unique<std::mutex>();  // each part's plan has room for one witness
};

}  // namespace grothkit
