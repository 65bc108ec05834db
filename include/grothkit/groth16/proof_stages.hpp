#pragma once

// The stages of a proof that are MSMs over a key's lists. They work under any memory plan and for any form of key,
// queue their work and return. A handle's `get(member)` waits for the sum of one proof of the batch.

#include <fmt/format.h>

#include <cstddef>
#include <functional>
#include <grothkit/groth16/assemble.hpp>
#include <grothkit/groth16/detail/list_sums.hpp>
#include <grothkit/groth16/prepared_key.hpp>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace grothkit {

/// The handle of the sums over one list, for a proof or a batch.
template <PairingCurve C, ProverBackend<C> B, KeyList List>
using PendingListSum = detail::PendingTotal<std::conditional_t<List == KeyList::b_g2, G2Group<C>, G1Group<C>>, B>;

namespace detail {

/// The wires that a list has points for, or null if it has one for every wire.
template <BasicBackend B>
const Density<B>* density_of(KeyList list, const std::optional<Densities<B>>& densities) {
  if (!densities || list == KeyList::l) return nullptr;
  return list == KeyList::a ? &densities->a : &densities->b;
}

constexpr const char* sum_name(KeyList list) {
  constexpr const char* names[] = {"A MSM", "B in G1 MSM", "B MSM", "L MSM", "quotient MSM"};
  return names[static_cast<std::size_t>(list)];
}

template <KeyList... Lists, class C, class B>
std::tuple<PendingListSum<C, B, Lists>...> start_wire_sums(const B& backend, const PreparedKey<C, B>& key,
                                                           std::span<const UploadedWitness<C, B>> batch) {
  static_assert(((Lists != KeyList::h) && ...), "the scalars of H are not the witness; call start_h_sum");
  using Fr = typename C::Fr;
  if (((key.plan().of(Lists) == Placement::absent) || ...))
    throw InputError("this key has no B in G1; prepare it with keep_b_g1");
  const std::vector<WitnessView<Fr>> members = key.wires_of(batch);
  const UploadedWitness<C, B>& first = batch[0];
  const std::optional<Densities<B>>& densities = first.rows ? first.densities : key.densities();
  const auto start = [&](const char* name, const Density<B>* density, const auto&... lists) {
    const ScopedTimer timer{backend, name};
    return start_in_steps<Fr>(backend,
                              {members, density, first.wires.wide_count(), first.wires.wide_counts(), first.repeats},
                              key.plan().wire_chunk, key.plan().wire_workspace, lists...);
  };
  // Lists with a point for every wire have the same scalars, which the backend then sorts only once.
  if (!densities && sizeof...(Lists) > 1) return start("witness MSMs", nullptr, key.template list<Lists>()...);
  return {std::get<0>(start(sum_name(Lists), density_of(Lists, densities), key.template list<Lists>()))...};
}

}  // namespace detail

/// Queues the sums of a witness over some of the lists A, B and L, in the order given, and returns a handle for each.
template <KeyList... Lists, PairingCurve C, ProverBackend<C> B>
std::tuple<PendingListSum<C, B, Lists>...> start_sums(const B& backend, const PreparedKey<C, B>& key,
                                                      const UploadedWitness<C, B>& witness) {
  return detail::start_wire_sums<Lists...>(backend, key, std::span{&witness, 1});
}

/// The same for a batch of up to `key.plan().batch` witnesses.
template <KeyList... Lists, PairingCurve C, ProverBackend<C> B>
std::tuple<PendingListSum<C, B, Lists>...> start_sums(const B& backend, const PreparedKey<C, B>& key,
                                                      const std::vector<UploadedWitness<C, B>>& batch) {
  return detail::start_wire_sums<Lists...>(backend, key, std::span{batch});
}

/// Queues the sum over H of what `key.qap().quotient` has left in `values`.
template <PairingCurve C, ProverBackend<C> B>
PendingListSum<C, B, KeyList::h> start_h_sum(const B& backend, const PreparedKey<C, B>& key,
                                             Evaluations<typename C::Fr, B> values) {
  using Fr = typename C::Fr;
  const std::size_t size = key.header().domain_size, proofs = detail::batch_size(key.qap().domain(), values.a.size());
  key.require_batch(proofs);
  // The plan gives the room of these two to the MSM.
  values.b = {};
  values.c = {};
  const ScopedTimer timer{backend, detail::sum_name(KeyList::h)};
  std::vector<WitnessView<Fr>> members(proofs);
  for (std::size_t i = 0; i < proofs; ++i) members[i] = {values.a.data() + i * size, size};
  return std::get<0>(detail::start_in_steps<Fr>(backend, {members}, key.plan().h_chunk, key.plan().h_workspace,
                                                key.template list<KeyList::h>()));
}

/// Waits for a sum in G1, and gives it.
template <PairingCurve C>
using LateSum = std::function<G1<std::type_identity_t<C>>()>;

/// The handles of all the sums of a proof or a batch.
template <PairingCurve C, ProverBackend<C> B>
struct PendingSums {
  PendingListSum<C, B, KeyList::a> a{}, l{}, h{};
  PendingListSum<C, B, KeyList::b_g2> b{};
  std::optional<PendingListSum<C, B, KeyList::b_g1>> b_g1{};

  /// Waits for one proof's sums and finishes them on the host. Safe to call from many threads.
  ProofSums<C> get(std::size_t member = 0, const Workers& workers = Workers{1}) const {
    return collect(member, workers, true);
  }

  /// The same without H, which is queued last, and the wait for that, which borrows this.
  std::pair<ProofSums<C>, LateSum<C>> get_before_h(std::size_t member = 0) const {
    return {collect(member, Workers{1}, false), [this, member] { return h.get(member); }};
  }

 private:
  ProofSums<C> collect(std::size_t member, const Workers& workers, bool with_h) const {
    ProofSums<C> sums;
    // In the order in which they were queued, so that the host finishes each sum while the device works on the next.
    detail::in_parallel(
        workers, [&] { sums.b = b.get(member); }, [&] { sums.a = a.get(member); }, [&] { sums.l = l.get(member); },
        [&] {
          if (b_g1) sums.b_g1 = b_g1->get(member);
        },
        [&] { sums.h = with_h ? h.get(member) : G1<C>{}; });
    return sums;
  }
};

}  // namespace grothkit
