#pragma once

// A matrix's columns times a basis of points, which is most of the work of a setup from powers of tau.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/ceremony/detail/workbench.hpp>
#include <grothkit/r1cs/sparse_matrix.hpp>
#include <numeric>
#include <span>
#include <vector>

namespace grothkit::detail {

/// Some of a matrix's terms, wire by wire.
struct WireTerms {
  struct Entry {
    std::uint32_t row, coefficient;
  };

  std::vector<std::size_t> starts;
  std::vector<Entry> entries;

  /// Takes the terms whose coefficient is 1 or -1, or else the others.
  template <Prime F>
  static WireTerms of(const SparseMatrix<F>& matrix, std::size_t wires, bool units) {
    const auto taken = [&](const MatrixTerm& term) { return (term.coefficient <= MatrixTerm::minus_one) == units; };
    WireTerms result{std::vector<std::size_t>(wires + 1), {}};
    for (const MatrixTerm& term : matrix.terms()) result.starts[term.wire] += taken(term) ? 1U : 0U;
    std::partial_sum(result.starts.begin(), result.starts.end(), result.starts.begin());
    result.entries.resize(result.starts.back());
    for (std::size_t row = 0; row < matrix.rows(); ++row) {
      for (const MatrixTerm& term : matrix.row(row)) {
        if (taken(term))
          result.entries[--result.starts[term.wire]] = {static_cast<std::uint32_t>(row), term.coefficient};
      }
    }
    return result;
  }
};

template <Prime F>
struct WireColumns {
  WireTerms units, others;
  std::span<const F> dictionary;
};

/// sums[wire] += the sum of coefficient * basis[row] over the wire's terms. The backend multiplies and the host adds.
template <Group G, PairingCurve C>
void add_wire_sums(const Workbench<C>& bench, const WireColumns<typename C::Fr>& columns,
                   std::span<const Affine<G>> basis, std::span<Affine<G>> sums) {
  using F = typename C::Fr;
  constexpr std::size_t least_msm = 128;  // terms of one wire, from which an MSM is worth its start
  const std::vector<std::size_t>& starts = columns.others.starts;
  std::vector<Affine<G>> products;
  std::vector<F> scalars;
  for (std::size_t first = 0, last = 0; first < sums.size(); first = last) {
    const std::size_t offset = starts[first], most = std::min(sums.size(), first + bench.chunk());
    do {
      ++last;
    } while (last < most && starts[last + 1] - offset <= bench.chunk());
    products.resize(starts[last] - offset);
    scalars.resize(products.size());
    bench.workers.for_ranges(products.size(), 4096, [&](std::size_t i, std::size_t end) {
      for (; i < end; ++i) {
        const WireTerms::Entry entry = columns.others.entries[offset + i];
        products[i] = basis[entry.row];
        scalars[i] = columns.dictionary[entry.coefficient];
      }
    });
    for (std::size_t wire = first; wire < last; ++wire) {
      const std::size_t at = starts[wire] - offset, count = starts[wire + 1] - starts[wire];
      if (count < least_msm) continue;
      const std::span<F> own = std::span{scalars}.subspan(at, count);
      products[at] = bench.template on<G>().sum(std::span{products}.subspan(at, count), own).to_affine();
      std::ranges::fill(own, F{});
      own[0] = F::one();
    }
    if (!products.empty()) bench.template on<G>().multiply(products, scalars);

    bench.workers.for_ranges(last - first, 256, [&](std::size_t begin, std::size_t end) {
      std::vector<Point<G>> totals(end - begin);
      for (std::size_t wire = first + begin; wire < first + end; ++wire) {
        Point<G>& total = totals[wire - first - begin] = sums[wire];
        for (std::size_t i = starts[wire]; i < starts[wire + 1]; ++i) total += products[i - offset];
        for (std::size_t i = columns.units.starts[wire]; i < columns.units.starts[wire + 1]; ++i) {
          const WireTerms::Entry entry = columns.units.entries[i];
          total += entry.coefficient == MatrixTerm::one ? basis[entry.row] : -basis[entry.row];
        }
      }
      batch_to_affine(totals.data(), &sums[first + begin], totals.size());
    });
    bench.advance(last, sums.size());
  }
}

}  // namespace grothkit::detail
