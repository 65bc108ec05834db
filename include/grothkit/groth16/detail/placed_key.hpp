#pragma once

// Where a `Prover` gets a proof's sums from. This is the usual case, a whole key on one device. cluster/sharded.hpp has
// the other, with the same members.

#include <fmt/format.h>

#include <concepts>
#include <cstddef>
#include <grothkit/groth16/started_proofs.hpp>
#include <utility>
#include <vector>

namespace grothkit::detail {

template <PairingCurve C, BasicBackend B>
class PlacedKey {
 public:
  using Key = PreparedKey<C, B>;
  using Uploaded = UploadedWitness<C, B>;
  using Started = StartedProofs<C, B>;

  template <KeySource Source>
  PlacedKey(const B& backend, const Source& source, const KeyOptions& options, const LoadHooks& hooks)
      : backend_(backend), key_(backend_, source, options, hooks) {}

  /// Runs a step whose failure every process of the proof must learn of. Here there is only one.
  template <std::invocable Work>
  static auto together(const B& /*backend*/, Work work) {
    return work();
  }

  const Key& key(std::size_t device = 0) const {
    if (device != 0) throw InputError(fmt::format("a prover on one device has no device {}", device));
    return key_;
  }

  /// An assignment is always uploaded in turn.
  template <class Values>
  Uploaded upload(const Values& values, [[maybe_unused]] Upload when) const {
    if constexpr (AssignmentOf<Values, typename C::Fr>) {
      return key_.upload(backend_, values);
    } else {
      return key_.upload(backend_, values, when);
    }
  }

  Started start(std::vector<Uploaded> witnesses, bool classic) const {
    return {backend_, key_, std::move(witnesses), classic};
  }

  /// The sums, and for a large proof the wait for H apart. Where there are several processes, this also sets the
  /// blinding in `options` to the one that they agree on.
  std::pair<ProofSums<C>, LateSum<C>> sums(const Started& started, std::size_t member, const Workers& workers,
                                           ProveOptions<typename C::Fr>& /*options*/) const {
    if (key_.shard().count != 1) throw InputError("one shard of a key gives only sums; prove on a Sharded backend");
    // The sums of a large proof end far apart, and each thread that waits for the device takes a core.
    if (key_.header().domain_size > 1 << 18) return started.sums_before_h(member);
    return {started.sums(member, workers), {}};
  }

 private:
  B backend_;
  MemoryReturn<B> memory_return_{backend_};  // before the key, so that it acts after the key is freed
  Key key_;
};

}  // namespace grothkit::detail
