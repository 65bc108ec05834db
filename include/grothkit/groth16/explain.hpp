#pragma once

// Why a proof has failed its check: the witness is wrong, or the key is.

#include <cstddef>
#include <grothkit/core/error.hpp>
#include <grothkit/core/workers.hpp>
#include <grothkit/r1cs/r1cs.hpp>

namespace grothkit {

/// A key has no C matrix, so when `prove(witness)` throws `UnsatisfiedError`, the key may be at fault too. With the
/// circuit this settles it: it throws `UnsatisfiedError` for the first constraint that fails, or else `InputError`.
template <Prime F, class Values>
  requires requires(const R1cs<F>& r1cs, const Values& witness) { check_witness(r1cs, witness); }
[[noreturn]] void explain_failed_proof(const R1cs<F>& r1cs, const Values& witness,
                                       const Workers& workers = Workers{1}) {
  check_witness(r1cs, witness, workers);
  throw InputError("the witness satisfies the circuit, so the key is damaged or was made for another circuit");
}

namespace detail {

/// Throws the reason why the proof of an assignment does not verify.
template <class Assignment>
[[noreturn]] void explain_failure(const Assignment& assignment, const Workers& workers) {
  const auto row = first_failing(assignment.a.size(), workers,
                                 [&](std::size_t i) { return assignment.a[i] * assignment.b[i] == assignment.c[i]; });
  if (row) throw UnsatisfiedError(unsatisfied_message(*row, assignment.a.size()));
  throw InputError(
      "the assignment satisfies its constraints, so they are not those that the key was made for, or the key is "
      "damaged");
}

}  // namespace detail
}  // namespace grothkit
