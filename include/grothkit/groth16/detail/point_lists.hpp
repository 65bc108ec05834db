#pragma once

// The `Lists` of rebase.hpp, for a key's points. The lists stay on the host. Their transforms and multiplications,
// which are nearly all the work, run on the backend.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/msm/msm.hpp>
#include <grothkit/poly/group_ntt.hpp>
#include <grothkit/r1cs/sparse_matrix.hpp>
#include <span>
#include <utility>
#include <vector>

namespace grothkit::detail {

template <Group G, MsmBackend<G> B>
struct PointLists {
  using Element = Affine<G>;
  using F = typename G::Scalar;

  const B& backend;
  StageCallback on_stage{};
  /// The most points or terms that pass through the backend at once, other than in a transform.
  std::size_t chunk = std::size_t{1} << 22;

  const Workers& workers() const { return backend.workers(); }

  void transform(const Domain<F>& domain, std::span<Element> list, NttDirection direction) const {
    on_backend(list, [&](SpanOf<B, Element> points) {
      direction == NttDirection::forward ? group_ntt(backend, domain, points, on_stage)
                                         : inverse_group_ntt(backend, domain, points, on_stage);
    });
  }

  void scale(std::span<Element> list, std::span<const F> scalars) const {
    in_chunks(list.size(), [&](std::size_t first, std::size_t count) {
      const Resident<B, F> factors{backend, scalars.subspan(first, count)};
      on_backend(list.subspan(first, count),
                 [&](SpanOf<B, Element> points) { multiply_each(backend, points, factors.span()); });
    });
  }

  void add(std::span<Element> list, std::span<const Element> other) const {
    workers().for_ranges(list.size(), host_batch, [&](std::size_t begin, std::size_t end) {
      PointBatch<G>::add(&list[begin], &other[begin], static_cast<unsigned>(end - begin));
    });
  }

  void add_scaled(std::span<Element> list, std::span<const Element> other, std::span<const F> scalars) const {
    in_chunks(list.size(), [&](std::size_t first, std::size_t count) {
      const std::span<const Element> part = other.subspan(first, count);
      std::vector<Element> products(part.begin(), part.end());
      scale(products, scalars.subspan(first, count));
      add(list.subspan(first, count), products);
    });
  }

  void add_columns(std::span<Element> sums, const SparseMatrix<F>& matrix, std::span<const Element> rows) const {
    std::size_t row = 0;
    in_chunks(matrix.terms().size(), [&](std::size_t first, std::size_t count) {
      const std::span<const MatrixTerm> terms = matrix.terms().subspan(first, count);
      std::vector<Element> points(count);
      std::vector<F> coefficients(count);
      for (std::size_t i = 0; i < count; ++i) {
        while (matrix.offsets()[row + 1] <= first + i) ++row;
        if (terms[i].wire == 0) continue;  // its column is by far the longest, and is not needed
        points[i] = rows[row];
        coefficients[i] = matrix.coefficient(terms[i]);
      }
      scale(points, coefficients);
      workers().for_each(workers().threads(), [&](std::size_t share) { add_share(sums, terms, points, share); });
    });
  }

  Element dot(std::span<const Element> list, std::span<const F> scalars) const {
    Point<G> total;
    in_chunks(list.size(), [&](std::size_t first, std::size_t count) {
      total += msm(backend, list.subspan(first, count), scalars.subspan(first, count));
    });
    return total.to_affine();
  }

  template <class Body>
  void in_chunks(std::size_t size, Body body) const {
    for (std::size_t first = 0; first < size; first += chunk) body(first, std::min(chunk, size - first));
  }

 private:
  template <class Work>
  void on_backend(std::span<Element> list, Work work) const {
    if constexpr (std::same_as<SpanOf<B, Element>, std::span<Element>>) {
      work(list);
      backend.synchronize();
    } else {
      BufferOf<B, Element> copy = to_backend(backend, list);
      work(copy);
      backend.template download<Element>(copy, list);
    }
  }

  /// Adds each term's point to its wire's sum, for the wires that one thread owns.
  void add_share(std::span<Element> sums, std::span<const MatrixTerm> terms, std::span<const Element> points,
                 std::size_t share) const {
    std::vector<std::pair<std::uint32_t, std::size_t>> own;
    for (std::size_t i = 0; i < terms.size(); ++i) {
      if (terms[i].wire / 64 % workers().threads() == share) own.emplace_back(terms[i].wire, i);
    }
    std::ranges::sort(own);
    std::vector<std::uint32_t> wires;
    std::vector<Point<G>> totals;
    for (const auto& [wire, index] : own) {
      if (wires.empty() || wires.back() != wire) {
        wires.push_back(wire);
        totals.emplace_back(sums[wire]);
      }
      totals.back() += points[index];
    }
    std::vector<Element> results(totals.size());
    batch_to_affine(totals.data(), results.data(), totals.size());
    for (std::size_t i = 0; i < wires.size(); ++i) sums[wires[i]] = results[i];
  }
};

}  // namespace grothkit::detail
