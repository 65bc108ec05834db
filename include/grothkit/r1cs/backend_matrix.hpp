#pragma once

// A constraint matrix on a backend, resident or streamed, and its product with a witness.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/backend.hpp>
#include <grothkit/core/memory_need.hpp>
#include <grothkit/r1cs/detail/matrix_slices.hpp>
#include <grothkit/r1cs/repeated_r1cs.hpp>
#include <grothkit/r1cs/witness_view.hpp>
#include <optional>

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
  /// A `repetition` must be that of a valid `RepeatedR1cs`. `without_constant` leaves out the terms of wire 0.
  BackendMatrix(const B& backend, const SparseMatrix<F>& matrix, std::size_t chunk = 0,
                const std::optional<Repetition>& repetition = {}, bool without_constant = false)
      : dictionary_(backend.template allocate<F>(matrix.dictionary().size() + (without_constant ? 1 : 0))),
        rows_(matrix.rows()),
        columns_(matrix.columns()),
        chunk_(chunk),
        repetition_(repetition.value_or(Repetition{rows_, rows_})) {
    if (without_constant && repetition_.shift.step_of(0) != 0)
      throw InputError("the periods of this circuit move the constant wire");
    // The terms that are left out keep their place, and get a zero at the end of the dictionary as their coefficient.
    const std::size_t zero = matrix.dictionary().size();
    const SpanOf<B, F> dictionary = dictionary_;
    backend.template upload_async<F>(matrix.dictionary(), dictionary.first(zero));
    if (without_constant) backend.template zero<F>(dictionary.subspan(zero, 1));
    backend.synchronize();
    const auto keep = [&]<class T>(std::span<const T> from, BufferOf<B, T>& resident, HostArrayOf<B, T>& host) {
      const auto copy = [&](std::size_t offset, std::span<T> to) {
        backend.workers().for_ranges(to.size(), 1_MiB / sizeof(T), [&](std::size_t begin, std::size_t end) {
          const std::span<T> part = to.subspan(begin, end - begin);
          std::ranges::copy(from.subspan(offset + begin, part.size()), part.begin());
          if constexpr (std::same_as<T, MatrixTerm>) {
            if (!without_constant) return;
            for (MatrixTerm& term : part)
              term.coefficient = term.wire == 0 ? static_cast<std::uint32_t>(zero) : term.coefficient;
          }
        });
      };
      if (chunk == 0) return backend.template fill<T>(resident = backend.template allocate<T>(from.size()), copy);
      copy(0, host = backend.template allocate_host<T>(from.size()));
    };
    keep(matrix.offsets(), offsets_, host_offsets_);
    keep(matrix.terms(), terms_, host_terms_);
    if (chunk != 0) chunk_ = std::max(chunk, matrix.longest_row());
  }

  std::size_t rows() const noexcept { return repetition_.rows; }

  /// Queues out = matrix * witness, with zeros beyond the last row.
  void multiply(const B& backend, const WitnessView<F>& witness, SpanOf<B, F> out) const {
    if (out.size() < rows()) throw InputError(fmt::format("{} rows do not fit {} values", rows(), out.size()));
    std::optional<Streams> streams;
    if (chunk_ != 0) streams.emplace(backend, chunk_);
    repetition_.for_each_run(rows_, [&](std::size_t from, std::size_t count, std::size_t to, const WireShift& shift) {
      MatrixView<F> view{nullptr, terms_.data(), dictionary_.data(), count, columns_, 0, shift};
      for (std::size_t done = 0; done < count; done += view.rows) {
        if (streams) {
          stream_rows(*streams, from + done, count - done, view);
        } else {
          view.offsets = offsets_.data() + from;
        }
        backend.template evaluate<F>(view, witness, out.subspan(to + done, view.rows));
      }
    });
    backend.template zero<F>(out.subspan(rows(), out.size() - rows()));
  }

 private:
  struct Streams {
    Streams(const B& backend, std::size_t chunk) : offsets(backend, chunk + 1), terms(backend, chunk) {}

    StreamOf<B, std::uint64_t> offsets;
    StreamOf<B, MatrixTerm> terms;
  };

  /// Points the view at as many of `count` rows from `first` on as fit a chunk, and queues their upload.
  void stream_rows(Streams& streams, std::size_t first, std::size_t count, MatrixView<F>& view) const {
    const auto reach = std::span<const std::uint64_t>{host_offsets_}.subspan(first, std::min(chunk_, count) + 1);
    view.first_term = reach[0];
    view.rows = static_cast<std::size_t>(std::ranges::upper_bound(reach, reach[0] + chunk_) - reach.begin()) - 1;
    view.offsets = streams.offsets.next(reach.first(view.rows + 1)).data();
    const std::span<const MatrixTerm> terms{host_terms_};
    view.terms = streams.terms.next(terms.subspan(reach[0], reach[view.rows] - reach[0])).data();
  }

  BufferOf<B, std::uint64_t> offsets_;
  BufferOf<B, MatrixTerm> terms_;
  HostArrayOf<B, std::uint64_t> host_offsets_;
  HostArrayOf<B, MatrixTerm> host_terms_;
  BufferOf<B, F> dictionary_;
  std::size_t rows_ = 0, columns_ = 0, chunk_ = 0;  // of what is stored
  Repetition repetition_;
};

namespace detail {

/// What a `BackendMatrix` allocates. Its dictionary stays on the backend even if its rows are streamed.
template <Prime F>
MemoryNeed matrix_need(const SparseMatrix<F>& matrix, bool streamed) {
  const std::size_t dictionary = matrix.dictionary().size_bytes(),
                    rows = matrix.offsets().size_bytes() + matrix.terms().size_bytes();
  if (!streamed) return {.kept = dictionary + rows};
  return {.kept = dictionary, .per_item = stream_slots * (sizeof(std::uint64_t) + sizeof(MatrixTerm)), .host = rows};
}

/// The scratch that a backend's `evaluate` may take.
template <Prime F>
constexpr std::size_t matrix_product_bytes(std::size_t rows, std::size_t columns) {
  return sizeof(F) * matrix_slice_count(rows, columns);
}

template <class F>
void require_matrix_fits(const MatrixView<F>& matrix, std::size_t witness, std::size_t out) {
  if (matrix.columns > witness || matrix.rows > out)
    throw InputError(fmt::format("a matrix of {} rows and {} wires cannot take {} values to {}", matrix.rows,
                                 matrix.columns, witness, out));
}

}  // namespace detail
}  // namespace grothkit
