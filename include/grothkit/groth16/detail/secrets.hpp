#pragma once

// Arrays from which a setup's trapdoor follows, and arithmetic on them that leaves no copy in freed memory.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <grothkit/core/host_buffer.hpp>
#include <grothkit/core/random.hpp>
#include <grothkit/poly/ntt.hpp>
#include <grothkit/r1cs/sparse_matrix.hpp>
#include <span>

namespace grothkit::detail {

/// An array of zeros that is overwritten before it is freed.
template <class T>
class Secrets {
 public:
  Secrets(const Workers& workers, std::size_t size) : values_(size) {
    workers.for_ranges(size, 65536, [&](std::size_t begin, std::size_t end) {
      std::fill(values_.data() + begin, values_.data() + end, T{});
    });
  }
  Secrets(Secrets&&) noexcept = default;
  Secrets& operator=(Secrets&&) = delete;
  ~Secrets() { wipe(span()); }

  std::span<T> span() noexcept { return values_; }
  std::span<const T> span() const noexcept { return values_; }
  T& operator[](std::size_t i) { return values_[i]; }
  const T& operator[](std::size_t i) const { return values_[i]; }

 private:
  HostBuffer<T> values_;
};

/// A copy of secrets in a backend's memory that is overwritten before it is freed. A device's memory goes back to a
/// pool, and from there to whatever runs next, as it was left.
template <BasicBackend B, class T>
class UploadedSecrets {
 public:
  UploadedSecrets(const B& backend, std::size_t size)
      : backend_(backend), buffer_(backend.template allocate<T>(size)) {}
  UploadedSecrets(const UploadedSecrets&) = delete;
  UploadedSecrets& operator=(const UploadedSecrets&) = delete;

  ~UploadedSecrets() {
    try {
      backend_.template zero<T>(span());
      backend_.synchronize();
    } catch (...) {  // NOLINT(bugprone-empty-catch): a device that has failed shows it in its next call
    }
  }

  SpanOf<B, T> span() { return buffer_; }

 private:
  const B& backend_;
  BufferOf<B, T> buffer_;
};

/// How many of so many threads should share one matrix in `add_column_share`: a power of two.
inline std::size_t column_shares(std::size_t threads, std::size_t rows) {
  return std::bit_floor(std::clamp<std::size_t>(std::min(threads, rows / 65536), 1, 16));
}

/// sums[i] += column i of the matrix times `rows`. A share owns some blocks of wires, and passes over the other terms.
template <Prime F>
void add_column_share(std::span<F> sums, const SparseMatrix<F>& matrix, std::span<const F> rows, std::size_t share,
                      std::size_t shares) {
  for (std::size_t row = 0; row < matrix.rows(); ++row) {
    for (const MatrixTerm& term : matrix.row(row)) {
      if (((term.wire >> 14 ^ share) & (shares - 1)) != 0) continue;
      sums[term.wire] += term.coefficient == MatrixTerm::one ? rows[row] : rows[row] * matrix.coefficient(term);
    }
  }
}

/// The `Lists` of rebase.hpp, for the logarithms of a key's points.
template <Prime F, PolynomialBackend<F> B>
struct SecretLists {
  using Element = F;

  const B& backend;

  const Workers& workers() const { return backend.workers(); }

  void transform(const Domain<F>& domain, std::span<F> list, NttDirection direction) const {
    UploadedSecrets<B, F> copy{backend, list.size()};
    backend.template upload_async<F>(list, copy.span());
    backend.template transform<F>(domain, copy.span(), direction, NttOrder::natural);
    backend.template download<F>(copy.span(), list);
  }

  void scale(std::span<F> list, std::span<const F> scalars) const {
    each(list.size(), [&](std::size_t i) { list[i] *= scalars[i]; });
  }

  void add(std::span<F> list, std::span<const F> other) const {
    each(list.size(), [&](std::size_t i) { list[i] += other[i]; });
  }

  void add_scaled(std::span<F> list, std::span<const F> other, std::span<const F> scalars) const {
    each(list.size(), [&](std::size_t i) { list[i] += other[i] * scalars[i]; });
  }

  void add_columns(std::span<F> sums, const SparseMatrix<F>& matrix, std::span<const F> rows) const {
    const std::size_t shares = column_shares(workers().threads(), matrix.rows());
    workers().for_each(shares, [&](std::size_t share) { add_column_share(sums, matrix, rows, share, shares); });
  }

  F dot(std::span<const F> list, std::span<const F> scalars) const {
    Secrets<F> parts{workers(), ceil_div(list.size(), grain)};
    each(list.size(), [&](std::size_t i) { parts[i / grain] += list[i] * scalars[i]; });
    F total;
    for (const F& part : parts.span()) total += part;
    return total;
  }

 private:
  static constexpr std::size_t grain = 65536;

  template <class Body>
  void each(std::size_t count, Body body) const {
    workers().for_ranges(count, grain, [&](std::size_t i, std::size_t end) {
      while (i < end) body(i++);
    });
  }
};

}  // namespace grothkit::detail
