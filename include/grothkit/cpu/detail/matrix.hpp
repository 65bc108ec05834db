#pragma once

// The product of a matrix and a witness on the host's threads.

#include <cstddef>
#include <grothkit/core/workers.hpp>
#include <grothkit/r1cs/detail/matrix_slices.hpp>
#include <grothkit/r1cs/witness_view.hpp>
#include <vector>

namespace grothkit::detail {

/// Sets out[i] to row i times the witness, in tasks of about `grain` rows and terms.
template <Prime F>
void host_product(const Workers& workers, const MatrixView<F>& matrix, const WitnessView<F>& witness, F* out,
                  std::size_t grain = 8192) {
  MatrixSlices<F> slices{matrix};
  slices.count = ceil_div(slices.length(), grain);
  std::vector<F> heads(slices.count);
  workers.for_each(slices.count, [&](std::size_t index) {
    const auto slice = slices.slice(index);
    for (std::size_t row = slice.row; slices.reaches(slice, row); ++row) {
      const auto terms = slices.terms(slice, row);
      (slices.is_head(slice, row) ? heads[index] : out[row]) = matrix.sum(terms.first, terms.last, 1, witness);
    }
  });
  for (std::size_t index = 0; index < slices.count; ++index) {
    const auto slice = slices.slice(index);
    for (std::size_t i = slices.heads_from(index, slice); i-- > 0;) out[slice.row] += heads[index + i];
  }
}

}  // namespace grothkit::detail
