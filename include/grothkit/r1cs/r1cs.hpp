#pragma once

// A circuit as three matrices, and the check of a witness against them.

#include <fmt/format.h>

#include <atomic>
#include <cstddef>
#include <grothkit/core/error.hpp>
#include <grothkit/core/workers.hpp>
#include <grothkit/r1cs/sparse_matrix.hpp>
#include <grothkit/r1cs/witness.hpp>
#include <optional>
#include <span>
#include <string>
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
inline void require_witness_size(std::size_t size, std::size_t wires, const char* owner) {
  if (size != wires)
    throw InputError(fmt::format("the witness has {} values but {} has {} wires; generate it from the same circuit",
                                 size, owner, wires));
}

template <Prime F>
void require_witness_shape(std::span<const F> witness, std::size_t wires, const char* owner) {
  require_witness_size(witness.size(), wires, owner);
  if (witness[0] != F::one()) throw InputError("the first value of a witness must be the constant 1");
}

/// The lowest row for which `holds(row)` is false.
template <class Holds>
std::optional<std::size_t> first_failing(std::size_t rows, const Workers& workers, Holds holds) {
  std::atomic<std::size_t> first{rows};
  workers.for_ranges(rows, 4096, [&](std::size_t row, std::size_t end) {
    if (row > first) return;
    while (row < end && holds(row)) ++row;
    for (std::size_t seen = first; row < end && row < seen && !first.compare_exchange_weak(seen, row);) {
    }
  });
  return first < rows ? std::optional{first.load()} : std::nullopt;
}

template <Prime F>
std::optional<std::size_t> first_unsatisfied(const R1cs<F>& r1cs, const WitnessView<F>& witness,
                                             const Workers& workers) {
  const MatrixView<F> a = view(r1cs.a), b = view(r1cs.b), c = view(r1cs.c);
  return first_failing(r1cs.constraints(), workers, [&, w = witness](std::size_t row) {
    return a.row_times(row, w) * b.row_times(row, w) == c.row_times(row, w);
  });
}

inline std::string unsatisfied_message(std::size_t row, std::size_t rows) {
  return fmt::format("the witness does not satisfy constraint {} of {} (counting from 0)", row, rows);
}

}  // namespace detail

/// Throws `UnsatisfiedError`, naming the first constraint that fails, or `InputError` for a witness of the wrong shape.
template <Prime F>
void check_witness(const R1cs<F>& r1cs, std::type_identity_t<std::span<const F>> witness,
                   const Workers& workers = Workers{1}) {
  r1cs.validate();
  detail::require_witness_shape(witness, r1cs.wires, "the circuit");
  if (const auto row = detail::first_unsatisfied<F>(r1cs, {witness.data(), witness.size()}, workers))
    throw UnsatisfiedError(detail::unsatisfied_message(*row, r1cs.constraints()));
}

template <Prime F, std::same_as<Witness<F>> Packed>
void check_witness(const R1cs<F>& r1cs, const Packed& witness, const Workers& workers = Workers{1}) {
  r1cs.validate();
  detail::require_witness_size(witness.size(), r1cs.wires, "the circuit");
  if (const auto row = detail::first_unsatisfied(r1cs, witness.view(), workers))
    throw UnsatisfiedError(detail::unsatisfied_message(*row, r1cs.constraints()));
}

}  // namespace grothkit
