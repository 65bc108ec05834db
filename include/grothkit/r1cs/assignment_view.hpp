#pragma once

// Assignments as the prover reads them, whoever has made them.

#include <fmt/format.h>

#include <concepts>
#include <grothkit/core/bitmap.hpp>
#include <grothkit/r1cs/constraint_system.hpp>
#include <span>

namespace grothkit {

/// A `ProvingAssignment` or an `AssignmentView` over F: what a prover needs if it has no matrices.
template <class A, class F>
concept AssignmentOf = std::same_as<typename A::Field, F> && requires(const A& assignment) {
  { assignment.a } -> std::convertible_to<std::span<const F>>;
  { assignment.a_aux_density } -> std::convertible_to<const Bitmap&>;
  assignment.validate();
};

namespace detail {

template <class Assignment>
void validate_assignment(const Assignment& values) {
  if (values.inputs.empty() || values.inputs[0] != Assignment::Field::one())
    throw InputError("the first input of an assignment must be the constant 1");
  if (values.b.size() != values.a.size() || values.c.size() != values.a.size())
    throw InputError(fmt::format("the assignment's a, b and c have {}, {} and {} values; they must agree",
                                 values.a.size(), values.b.size(), values.c.size()));
  if (values.b_input_density.size() != values.inputs.size() || values.a_aux_density.size() != values.aux.size() ||
      values.b_aux_density.size() != values.aux.size())
    throw InputError("the assignment's density bitmaps must have one bit for each of their variables");
}

}  // namespace detail

/// The members of a `ProvingAssignment`, for values that another synthesiser has made. It borrows them.
template <Prime F>
struct AssignmentView {
  using Field = F;

  std::span<const F> inputs{}, aux{}, a{}, b{}, c{};
  Bitmap a_aux_density{}, b_input_density{}, b_aux_density{};

  CircuitSize size() const noexcept { return {a.size(), inputs.size(), aux.size()}; }
  std::span<const F> public_values() const noexcept { return inputs.subspan(1); }
  void validate() const { detail::validate_assignment(*this); }
};

}  // namespace grothkit
