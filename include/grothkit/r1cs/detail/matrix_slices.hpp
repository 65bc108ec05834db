#pragma once

// Shares the product of a matrix and a witness evenly among threads.

#include <cstddef>
#include <cstdint>
#include <grothkit/core/sizes.hpp>
#include <grothkit/r1cs/sparse_matrix.hpp>

namespace grothkit::detail {

/// The most slices that a matrix is cut into. Each holds a field element while the product is computed.
constexpr std::size_t matrix_slice_count(std::size_t rows, std::size_t columns) {
  return lesser<std::size_t>(ceil_div(rows < columns ? columns : rows, 32) + 1, 32768);
}

/// Cuts a matrix into slices of equal work, however long its rows are. Each row takes one position to open it and then
/// one for each term. The slice in which a row opens stores its sum; a slice that starts inside a row keeps that part
/// as its head, which is added on afterwards.
template <Prime F>
struct MatrixSlices {
  struct Terms {
    std::uint64_t first = 0, last = 0;
  };

  /// `row` is the last one that opens at or before `begin`.
  struct Slice {
    std::uint64_t begin = 0, end = 0;
    std::size_t row = 0;
  };

  MatrixView<F> matrix;
  std::size_t count = 1;

  GROTHKIT_INLINE std::uint64_t opening(std::size_t row) const { return matrix.offsets[row] - matrix.offsets[0] + row; }

  /// The positions in a slice. Each thread works this out, because the host cannot read offsets that are on a device.
  GROTHKIT_INLINE std::uint64_t length() const { return ceil_div(opening(matrix.rows), count); }

  /// Slice number `index`, which is empty beyond the last row.
  GROTHKIT_INLINE Slice slice(std::size_t index) const {
    const std::uint64_t each = length(), total = opening(matrix.rows);
    Slice found{lesser(index * each, total), lesser((index + 1) * each, total), 0};
    for (std::size_t high = matrix.rows + 1; high - found.row > 1;) {
      const std::size_t middle = found.row + (high - found.row) / 2;
      (opening(middle) <= found.begin ? found.row : high) = middle;
    }
    return found;
  }

  GROTHKIT_INLINE bool reaches(const Slice& slice, std::size_t row) const {
    return row < matrix.rows && opening(row) < slice.end;
  }

  GROTHKIT_INLINE bool is_head(const Slice& slice, std::size_t row) const { return opening(row) < slice.begin; }

  /// The terms that a slice has of a row that it reaches.
  GROTHKIT_INLINE Terms terms(const Slice& slice, std::size_t row) const {
    const std::uint64_t start = opening(row) + 1, first = matrix.offsets[row];
    return {first + (slice.begin > start ? slice.begin - start : 0),
            lesser(matrix.offsets[row + 1], first + (slice.end - start))};
  }

  /// If slice `index` has the first head of its row, how many slices from there on have one; otherwise 0.
  GROTHKIT_INLINE std::size_t heads_from(std::size_t index, const Slice& slice) const {
    if (!reaches(slice, slice.row) || opening(slice.row) / length() + 1 != index) return 0;
    return (opening(slice.row + 1) - 1) / length() + 1 - index;
  }
};

}  // namespace grothkit::detail
