#pragma once

// bellman's keys leave out the points of wires that a matrix does not use. A density says which wires remain.

#include <fmt/core.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/backend.hpp>
#include <grothkit/core/bitmap.hpp>
#include <grothkit/r1cs/linear_combination.hpp>
#include <grothkit/r1cs/sparse_matrix.hpp>
#include <vector>

namespace grothkit {

/// The wires that have a coefficient other than zero in some row, once repeats within the row are added up.
template <Prime F>
Bitmap used_wires(const SparseMatrix<F>& matrix, std::size_t wires) {
  if (matrix.columns() > wires)
    throw InputError(fmt::format("a constraint uses wire {} but there are {} wires", matrix.columns() - 1, wires));
  Bitmap used{wires};
  std::vector<Term<F>> undecided;
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    undecided.clear();
    for (const MatrixTerm& term : matrix.row(row)) {
      if (!used[term.wire]) undecided.push_back({Variable::aux(term.wire), matrix.coefficient(term)});
    }
    undecided.resize(detail::normalize_terms<F>(undecided));
    for (const Term<F>& term : undecided) used.set(term.variable.index());
  }
  return used;
}

/// 64 wires of a density, and how many wires before them are in it.
struct DensityWord {
  std::uint64_t mask = 0, before = 0;

  /// Moves wire i, one of these 64, to its place among the selected, if it is one.
  template <class F>
  GROTHKIT_INLINE void select(std::size_t i, const F* values, F* selected) const {
    if ((mask >> (i % 64) & 1) != 0) selected[before + detail::count_ones(mask & detail::low_mask(i % 64))] = values[i];
  }
};

/// A backend with `select(density, values, out)`, which calls `DensityWord::select` for each value.
template <class B, class F>
concept DensityBackend =
    BasicBackend<B> && requires(const B& backend, SpanOf<B, const DensityWord> density, SpanOf<B, const F> in,
                                SpanOf<B, F> out) { backend.template select<F>(density, in, out); };

/// A set of wires in a backend's memory.
template <BasicBackend B>
class Density {
 public:
  Density(const B& backend, const Bitmap& wires) : wires_(wires.size()) {
    words_ = backend.template allocate<DensityWord>(wires.words().size());
    backend.template fill<DensityWord>(words_, [&](std::size_t offset, std::span<DensityWord> chunk) {
      for (DensityWord& word : chunk) {
        word = {wires.words()[offset++], count_};
        count_ += detail::count_ones(word.mask);
      }
    });
  }

  std::size_t count() const noexcept { return count_; }

  /// The values of these wires, in order.
  template <Prime F>
    requires DensityBackend<B, F>
  BufferOf<B, F> select(const B& backend, SpanOf<B, const F> witness) const {
    detail::require_same_size(wires_, witness.size(), "selecting by a density");
    auto selected = backend.template allocate<F>(count_);
    backend.template select<F>(words_, witness, selected);
    return selected;
  }

 private:
  BufferOf<B, DensityWord> words_;
  std::size_t wires_, count_ = 0;
};

}  // namespace grothkit
