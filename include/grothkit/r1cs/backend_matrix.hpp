#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/backend.hpp>
#include <grothkit/r1cs/sparse_matrix.hpp>
#include <grothkit/r1cs/witness_view.hpp>

namespace grothkit {

/// A backend with `evaluate(matrix, witness, out)`, which sets out[i] to row i times the witness, and the rest to zero.
template <class B, class F>
concept MatrixBackend = BasicBackend<B> && Prime<F> &&
                        requires(const B& backend, const MatrixView<F>& matrix, const WitnessView<F>& witness,
                                 SpanOf<B, F> out) { backend.template evaluate<F>(matrix, witness, out); };

/// A copy of a matrix that a backend can multiply by a witness.
template <Prime F, MatrixBackend<F> B>
class BackendMatrix {
 public:
  BackendMatrix() = default;

  /// With a `chunk`, the rows stay on the host, and pass through the backend so many rows and terms at a time.
  BackendMatrix(const B& backend, const SparseMatrix<F>& matrix, std::size_t chunk = 0)
      : dictionary_(to_backend(backend, matrix.dictionary())),
        rows_(matrix.rows()),
        columns_(matrix.columns()),
        chunk_(chunk) {
    const auto keep = [&]<class T>(std::span<const T> from, BufferOf<B, T>& resident, HostArrayOf<B, T>& host) {
      const auto copy = [&](std::size_t offset, std::span<T> to) {
        detail::parallel_copy(backend.workers(), from.subspan(offset, to.size()), to);
      };
      if (chunk == 0) return backend.template fill<T>(resident = backend.template allocate<T>(from.size()), copy);
      copy(0, host = backend.template allocate_host<T>(from.size()));
    };
    keep(matrix.offsets(), offsets_, host_offsets_);
    keep(matrix.terms(), terms_, host_terms_);
    if (chunk != 0) chunk_ = std::max(chunk, matrix.longest_row());
  }

  std::size_t rows() const noexcept { return rows_; }

  /// Queues out = matrix * witness, with zeros beyond the last row.
  void multiply(const B& backend, const WitnessView<F>& witness, SpanOf<B, F> out) const {
    MatrixView<F> view{offsets_.data(), terms_.data(), dictionary_.data(), rows_, columns_};
    if (chunk_ == 0) return backend.template evaluate<F>(view, witness, out);
    if (out.size() < rows_) throw InputError(fmt::format("{} rows do not fit {} values", rows_, out.size()));
    const std::span<const std::uint64_t> offsets = host_offsets_;
    StreamOf<B, std::uint64_t> offset_stream{backend, chunk_ + 1};
    StreamOf<B, MatrixTerm> term_stream{backend, chunk_};
    for (std::size_t row = 0; row < rows_; row += view.rows) {
      const auto reach = offsets.subspan(row, std::min(chunk_, rows_ - row) + 1);
      view.first_term = reach[0];
      view.rows = static_cast<std::size_t>(std::ranges::upper_bound(reach, reach[0] + chunk_) - reach.begin()) - 1;
      view.offsets = offset_stream.next(reach.first(view.rows + 1)).data();
      view.terms =
          term_stream.next(std::span<const MatrixTerm>{host_terms_}.subspan(reach[0], reach[view.rows] - reach[0]))
              .data();
      backend.template evaluate<F>(view, witness, out.subspan(row, view.rows));
    }
    backend.template zero<F>(out.subspan(rows_, out.size() - rows_));
  }

 private:
  BufferOf<B, std::uint64_t> offsets_;
  BufferOf<B, MatrixTerm> terms_;
  HostArrayOf<B, std::uint64_t> host_offsets_;
  HostArrayOf<B, MatrixTerm> host_terms_;
  BufferOf<B, F> dictionary_;
  std::size_t rows_ = 0, columns_ = 0, chunk_ = 0;
};

namespace detail {

template <class F>
void require_matrix_fits(const MatrixView<F>& matrix, std::size_t witness, std::size_t out) {
  if (matrix.columns > witness || matrix.rows > out)
    throw InputError(fmt::format("a matrix of {} rows and {} wires cannot take {} values to {}", matrix.rows,
                                 matrix.columns, witness, out));
}

}  // namespace detail
}  // namespace grothkit
