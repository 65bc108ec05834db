#pragma once

// Sets of wires, for keys that filter their lists. bellman's keys leave out the points of wires that a matrix does not
// use. A density says which wires remain.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/backend.hpp>
#include <grothkit/core/bitmap.hpp>
#include <grothkit/r1cs/linear_combination.hpp>
#include <grothkit/r1cs/repeated_r1cs.hpp>
#include <grothkit/r1cs/witness_view.hpp>
#include <utility>
#include <vector>

namespace grothkit {

namespace detail {

template <Prime F>
Bitmap wires_of_rows(const SparseMatrix<F>& matrix, std::size_t first, std::size_t count, std::size_t wires,
                     const Workers& workers) {
  if (matrix.columns() > wires)
    throw InputError(fmt::format("a constraint uses wire {} but there are {} wires", matrix.columns() - 1, wires));
  std::vector<std::uint64_t> used(detail::ceil_div(wires, 64));
  const auto is_used = [&](std::size_t wire) {
    return (__atomic_load_n(&used[wire / 64], __ATOMIC_RELAXED) >> (wire % 64) & 1) != 0;
  };
  workers.for_ranges(count, 65536, [&](std::size_t row, std::size_t end) {
    for (std::vector<Term<F>> undecided; row < end; ++row, undecided.clear()) {
      // A wire that another thread marks halfway through a row is used, so its partial sum here can do no harm.
      for (const MatrixTerm& term : matrix.row(first + row)) {
        if (!is_used(term.wire)) undecided.push_back({Variable::aux(term.wire), matrix.coefficient(term)});
      }
      undecided.resize(detail::normalize_terms<F>(undecided));
      for (const Term<F>& term : undecided)
        __atomic_fetch_or(&used[term.variable.index() / 64], std::uint64_t{1} << (term.variable.index() % 64),
                          __ATOMIC_RELAXED);
    }
  });
  return Bitmap::from_words(std::move(used), wires);
}

/// What `count` densities allocate together, but for the rounding of each to a whole word.
constexpr std::size_t density_bytes(std::size_t count, std::size_t wires) {
  return count * wires * sizeof(DensityWord) / 64;
}

}  // namespace detail

/// The wires that have a coefficient other than zero in some row, once repeats within the row are added up.
template <Prime F>
Bitmap used_wires(const SparseMatrix<F>& matrix, std::size_t wires, const Workers& workers = Workers{1}) {
  return detail::wires_of_rows(matrix, 0, matrix.rows(), wires, workers);
}

/// The same for a matrix of a valid `RepeatedR1cs`.
template <Prime F>
Bitmap used_wires(const SparseMatrix<F>& matrix, const Repetition& repetition, std::size_t wires,
                  const Workers& workers) {
  Bitmap used = used_wires(matrix, wires, workers), period;
  std::size_t period_rows = 0;
  repetition.for_each_run(matrix.rows(), [&](std::size_t from, std::size_t count, std::size_t to,
                                             const WireShift& shift) {
    if (to == 0) return;
    if (std::exchange(period_rows, count) != count) period = detail::wires_of_rows(matrix, from, count, wires, workers);
    // Nearly all wires are beyond the near ones, where a whole word of them moves together.
    const std::size_t far = std::max<std::size_t>(shift.far_first, std::size_t{shift.near_first} + shift.near_count);
    for (std::size_t first = 0; first < wires; first += 64) {
      std::uint64_t word = period.words()[first / 64];
      if (word != 0 && first >= far) used.set_each(first + shift.far_step, std::exchange(word, 0));
      for (; word != 0; word &= word - 1)
        used.set(shift(static_cast<std::uint32_t>(first + static_cast<std::size_t>(std::countr_zero(word)))));
    }
  });
  return used;
}

/// A backend with `gather(job)`, which calls `job.run(i)` for each i below `job.count`.
template <class B, class F>
concept GatherBackend = BasicBackend<B> && requires(const B& backend, const GatherJob<F>& job) { backend.gather(job); };

/// A set of wires in a backend's memory.
template <BasicBackend B>
class Density {
 public:
  Density(const B& backend, const Bitmap& wires) : wires_(wires.size()) {
    words_ = backend.template allocate<DensityWord>(wires.words().size());
    before_.reserve(words_.size() + 1);
    backend.template fill<DensityWord>(words_, [&](std::size_t offset, std::span<DensityWord> chunk) {
      for (DensityWord& word : chunk) {
        word = {wires.words()[offset++], before_.back()};
        before_.push_back(word.before + detail::count_ones(word.mask));
      }
    });
  }

  std::size_t count() const noexcept { return before_.back(); }

  /// How many of the set come before a wire, which is a multiple of 64 or the number of all wires.
  std::size_t count_before(std::size_t wire) const { return before_.at(detail::ceil_div(wire, 64)); }

  /// The shortest range of wires, with ends as above, that has the members numbered [low, high).
  std::pair<std::size_t, std::size_t> wires_around(std::size_t low, std::size_t high) const {
    const auto wire = [&](auto word) {
      return std::min(64 * static_cast<std::size_t>(word - before_.begin()), wires_);
    };
    return {wire(std::ranges::upper_bound(before_, low) - 1), wire(std::ranges::lower_bound(before_, high))};
  }

  const DensityWord* words() const noexcept { return words_.data(); }

  /// The values of these wires, in order.
  template <Prime F>
    requires GatherBackend<B, F>
  BufferOf<B, F> select(const B& backend, SpanOf<B, const F> witness) const {
    detail::require_same_size(wires_, witness.size(), "selecting by a density");
    auto selected = backend.template allocate<F>(count());
    backend.gather(GatherJob<F>{{witness.data(), wires_}, words(), 0, wires_, selected.data()});
    return selected;
  }

 private:
  BufferOf<B, DensityWord> words_;
  std::vector<std::size_t> before_ = std::vector<std::size_t>(1);
  std::size_t wires_;
};

}  // namespace grothkit
