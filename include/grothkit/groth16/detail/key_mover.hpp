#pragma once

// The work of a `KeyOnDomain`, for a key of any source: the checks before it, its steps, and the check of its result.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <grothkit/groth16/detail/point_lists.hpp>
#include <grothkit/groth16/detail/rebase.hpp>
#include <grothkit/groth16/detail/source_view.hpp>
#include <grothkit/r1cs/density.hpp>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace grothkit {

/// A key on its way to the domain. Keep one to go on from there later.
template <PairingCurve C>
struct PartialKey {
  static constexpr unsigned steps = detail::rebase_steps;

  unsigned steps_done = 0;
  std::vector<G1Affine<C>> h{}, l{}, work{};
};

/// Calls on the thread that moves a key. Either may throw, to give up.
template <PairingCurve C>
struct MoveHooks {
  std::function<void(const PartialKey<C>& so_far)> on_step{};
  std::function<void(std::size_t done, std::size_t all)> on_progress{};
};

namespace detail {

/// It borrows all its arguments.
template <PairingCurve C, class B>
class KeyMover {
  using Fr = typename C::Fr;
  using Lists = PointLists<G1Group<C>, B>;

 public:
  KeyMover(const B& backend, const SourceView<C>& key, const R1cs<Fr>& r1cs)
      : backend_(backend), key_(key), header_(key.header), r1cs_(r1cs) {}

  PartialKey<C> run(PartialKey<C> state, const MoveHooks<C>& hooks) const;

 private:
  /// The rows of a matrix times `wires`, on the whole domain. A's rows are followed by those of the inputs.
  std::vector<Fr> rows_of(const SparseMatrix<Fr>& matrix, const std::vector<Fr>& wires) const {
    std::vector<Fr> rows(header_.domain_size);
    backend_.workers().for_ranges(std::min(matrix.rows(), rows.size()), 4096, [&](std::size_t row, std::size_t end) {
      for (; row < end; ++row) rows[row] = view(matrix).row_times(row, wires);
    });
    if (&matrix == &r1cs_.a) std::copy_n(wires.begin(), r1cs_.public_count + 1, &rows[matrix.rows()]);
    return rows;
  }

  /// Compares all that a key knows of its circuit. No key has the C matrix, so only a proof can show that to be wrong.
  void require_circuit(const std::vector<Fr>& wires) const {
    if (header_.form().filters_wires) {
      Bitmap in_a = used_wires(r1cs_.a, r1cs_.wires, backend_.workers());
      for (std::size_t wire = 0; wire <= r1cs_.public_count; ++wire) in_a.set(wire);
      header_.require_used_wires(in_a.count(), used_wires(r1cs_.b, r1cs_.wires, backend_.workers()).count());
    }
    const auto compare = [&](const KeyMatrices<Fr>& own) {
      if (own.a.rows() == 0) return;
      for (const auto& [ours, theirs] : {std::pair{&r1cs_.a, &own.a}, {&r1cs_.b, &own.b}}) {
        const std::vector<Fr> expected = rows_of(*theirs, wires), found = rows_of(*ours, wires);
        if (const auto at = std::ranges::mismatch(expected, found).in1; at != expected.end())
          throw InputError(
              fmt::format("the key was made for another circuit: they differ in constraint {}", at - expected.begin()));
      }
    };
    key_.with_rows(compare, [](const R1cs<Fr>& /*circuit*/, const std::optional<Repetition>& /*repetition*/) {});
  }

  std::vector<G1Affine<C>> padded(KeyList list) const {
    std::vector<G1Affine<C>> points(header_.padded_size_of(list));
    const std::span<G1Affine<C>> stored =
        std::span{points}.subspan(list == KeyList::l ? header_.first_l_wire() : 0, header_.size_of(list));
    Lists{backend_}.in_chunks(stored.size(), [&](std::size_t first, std::size_t count) {
      std::get<0>(key_.reads)(backend_.workers(), list, first, stored.subspan(first, count));
    });
    return points;
  }

  /// Whether both keys give one sum over L and H. Random wires satisfy no circuit, so both take C w to be (A w)(B w).
  bool agrees(const PartialKey<C>& moved, std::vector<Fr> wires) const {
    const Lists lists{backend_};
    const Qap<Fr> qap{header_.domain_size, header_.convention};
    const auto factors = [&] {
      return Evaluations<Fr, B>{
          to_backend(backend_, rows_of(r1cs_.a, wires)), to_backend(backend_, rows_of(r1cs_.b, wires)), {}};
    };
    G1<C> difference = G1<C>{lists.dot(moved.l, wires)} - lists.dot(padded(KeyList::l), wires);

    Evaluations<Fr, B> values = factors();
    values.c = backend_.template allocate<Fr>(header_.domain_size);
    backend_.template multiply<Fr>(values.c, values.a, values.b);
    std::vector<Fr> excess = rows_of(r1cs_.c, wires);
    std::ranges::transform(excess, to_host(backend_, values.c), excess.begin(), std::minus{});
    qap.quotient(backend_, values);
    difference += -lists.dot(padded(KeyList::h), to_host(backend_, values.a));

    values = {};
    derive_on_host(backend_, qap.domain(), std::span{excess});
    wires[0] = Fr{};
    values = factors();
    quotient_on_domain(backend_, qap.domain(), values);
    std::ranges::transform(excess, to_host(backend_, values.a), excess.begin(), std::plus{});
    return (difference + lists.dot(moved.h, excess)).is_infinity();
  }

  const B& backend_;
  const SourceView<C>& key_;
  const KeyHeader<C>& header_;
  const R1cs<Fr>& r1cs_;
};

template <PairingCurve C, class B>
PartialKey<C> KeyMover<C, B>::run(PartialKey<C> state, const MoveHooks<C>& hooks) const {
  if (is_on_domain(header_.convention)) throw InputError("the key is prepared already");
  r1cs_.validate();
  header_.require_shape(r1cs_.constraints(), r1cs_.public_count, r1cs_.wires);
  const auto random_wires = [&] { return powers_from(backend_.workers(), Fr::one(), Fr::random(), header_.wires); };
  const auto timed = [&](const char* name, auto work) {
    const ScopedTimer timer{backend_.timeline(), name};
    return work();
  };
  timed("compare key and circuit", [&] { require_circuit(random_wires()); });
  if (state.steps_done == 0) {
    timed("read L and H", [&] { state = {0, padded(KeyList::h), padded(KeyList::l)}; });
  } else if (state.steps_done > rebase_steps || state.h.size() != header_.domain_size ||
             state.l.size() != header_.wires) {
    throw InputError("the partly prepared key is not of this key's size");
  }
  state.work.resize(header_.domain_size);

  const auto report = [&](unsigned done, unsigned stages) {
    hooks.on_progress(std::size_t{state.steps_done} * stages + done, std::size_t{rebase_steps} * stages);
  };
  const Lists lists{backend_, hooks.on_progress ? StageCallback{report} : StageCallback{}};
  const Rebase<Fr, B, Lists> steps{backend_, lists, r1cs_, header_.convention, state.h, state.l, state.work};
  while (state.steps_done < rebase_steps) {
    timed("transform points", [&] { steps.run(state.steps_done); });
    ++state.steps_done;
    if (hooks.on_step) hooks.on_step(state);
  }
  state.work = std::vector<G1Affine<C>>{};
  if (!timed("check the result", [&] { return agrees(state, random_wires()); }))
    throw InputError(
        "the prepared key does not agree with the original: either a point of its L or H is outside the subgroup, or "
        "the work went wrong and must start again");
  return state;
}

}  // namespace detail
}  // namespace grothkit
