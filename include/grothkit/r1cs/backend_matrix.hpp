#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <cstdint>
#include <grothkit/core/backend.hpp>
#include <grothkit/r1cs/sparse_matrix.hpp>

namespace grothkit {

/// A backend with `evaluate(matrix, witness, out)`, which sets out[i] to row i times the witness, and the rest to zero.
template <class B, class F>
concept MatrixBackend = BasicBackend<B> && Prime<F> &&
                        requires(const B& backend, const MatrixView<F>& matrix, SpanOf<B, const F> witness,
                                 SpanOf<B, F> out) { backend.template evaluate<F>(matrix, witness, out); };

/// A copy of a matrix in a backend's memory.
template <Prime F, BasicBackend B>
class BackendMatrix {
 public:
  BackendMatrix() = default;

  BackendMatrix(const B& backend, const SparseMatrix<F>& matrix)
      : offsets_(to_backend(backend, matrix.offsets())),
        terms_(to_backend(backend, matrix.terms())),
        dictionary_(to_backend(backend, matrix.dictionary())),
        rows_(matrix.rows()),
        columns_(matrix.columns()) {}

  MatrixView<F> view() const { return {offsets_.data(), terms_.data(), dictionary_.data(), rows_, columns_}; }

 private:
  BufferOf<B, std::uint64_t> offsets_;
  BufferOf<B, MatrixTerm> terms_;
  BufferOf<B, F> dictionary_;
  std::size_t rows_ = 0, columns_ = 0;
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
