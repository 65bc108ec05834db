#pragma once

#include <fmt/core.h>

#include <cstddef>
#include <grothkit/core/error.hpp>
#include <grothkit/core/workers.hpp>
#include <grothkit/r1cs/sparse_matrix.hpp>
#include <span>
#include <type_traits>

namespace grothkit {

/// A rank-1 constraint system: (a w)[i] * (b w)[i] = (c w)[i] for each row i. Wire 0 is the constant 1, and the next
/// `public_count` wires are public.
template <Prime F>
struct R1cs {
  std::size_t wires = 1;
  std::size_t public_count = 0;
  SparseMatrix<F> a{}, b{}, c{};

  std::size_t constraints() const noexcept { return a.rows(); }

  /// Throws `InputError` unless the counts and matrices agree.
  void validate() const {
    if (public_count >= wires)
      throw InputError(fmt::format("{} wires cannot hold the constant and {} public values", wires, public_count));
    if (b.rows() != a.rows() || c.rows() != a.rows())
      throw InputError(
          fmt::format("the matrices have {}, {} and {} rows; they must agree", a.rows(), b.rows(), c.rows()));
    for (const SparseMatrix<F>* matrix : {&a, &b, &c}) {
      if (matrix->columns() > wires)
        throw InputError(fmt::format("a constraint uses wire {} but there are {} wires", matrix->columns() - 1, wires));
    }
  }
};

namespace detail {

/// `owner` is what fixes the length: "the proving key" or "the circuit".
template <Prime F>
void require_witness_shape(std::span<const F> witness, std::size_t wires, const char* owner) {
  if (witness.size() != wires)
    throw InputError(fmt::format("the witness has {} values but {} has {} wires; generate it from the same circuit",
                                 witness.size(), owner, wires));
  if (witness[0] != F::one()) throw InputError("the first value of a witness must be the constant 1");
}

}  // namespace detail

/// Throws `UnsatisfiedError`, naming the first constraint that fails, or `InputError` for a witness of the wrong shape.
template <Prime F>
void check_witness(const R1cs<F>& r1cs, std::type_identity_t<std::span<const F>> witness,
                   const Workers& workers = Workers{1}) {
  r1cs.validate();
  detail::require_witness_shape(witness, r1cs.wires, "the circuit");
  const MatrixView<F> a = view(r1cs.a), b = view(r1cs.b), c = view(r1cs.c);
  workers.for_ranges(r1cs.constraints(), 4096, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      if (a.row_times(row, witness.data()) * b.row_times(row, witness.data()) != c.row_times(row, witness.data()))
        throw UnsatisfiedError(
            fmt::format("the witness does not satisfy constraint {} of {} (counting from 0)", row, r1cs.constraints()));
    }
  });
}

}  // namespace grothkit
