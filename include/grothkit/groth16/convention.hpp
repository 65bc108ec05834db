#pragma once

// The list of the forms that a proving key can have. A form is a type in a file of its own, with these static members:
//
//   facts          a `KeyForm`
//   roots<F>       the `QapRoots` for a domain's size
//   quotient       takes the rows' values to the scalars of the H points
//   h_logarithms   the discrete logarithms of the H points, from tau and (tau^n - 1) / delta, for a setup
//
// A new one needs a name in `Convention` and a case in `with_form`. No other code tells the forms apart. A form has
// no data of a key's own, and no say in the L points that a setup makes.

#include <grothkit/groth16/detail/bellman_form.hpp>
#include <grothkit/groth16/detail/snarkjs_form.hpp>
#include <grothkit/groth16/key_form.hpp>

namespace grothkit {

/// Chooses the form of a key: its roots of unity, what its H points pair with, and which points it stores.
enum class Convention { snarkjs, bellman };

namespace detail {

/// Calls `visit(form)` with the convention's form.
template <class Visit>
constexpr auto with_form(Convention convention, Visit visit) {
  switch (convention) {
    case Convention::bellman:
      return visit(BellmanForm{});
    case Convention::snarkjs:
      break;
  }
  return visit(SnarkjsForm{});
}

}  // namespace detail

constexpr KeyForm form_of(Convention convention) noexcept {
  return detail::with_form(convention, [](auto form) { return decltype(form)::facts; });
}

}  // namespace grothkit
