#pragma once

// The list of the forms that a proving key can have. A form is a type in a file of its own, with these static members:
//
//   facts          a `KeyForm`
//   roots<F>       the `QapRoots` for a domain's size
//   quotient       takes the rows' values to the scalars of the H points
//   h_logarithms   the discrete logarithms of the H points, from tau and (tau^n - 1) / delta, for a setup
//   to_monomials   takes those points to [tau^k (tau^n - 1) / (n delta)], from which rebase.hpp prepares a key
//
// A new one needs a name in `Convention` and a case in `with_form`. No other code tells the forms apart.

#include <grothkit/groth16/detail/bellman_form.hpp>
#include <grothkit/groth16/detail/on_domain_form.hpp>
#include <grothkit/groth16/detail/snarkjs_form.hpp>
#include <grothkit/groth16/key_form.hpp>

namespace grothkit {

/// Chooses the form of a key: its roots of unity, what its H points pair with, and which points it stores.
/// The last two are the first two once they are prepared: they give the same proofs, with less work.
enum class Convention { snarkjs, bellman, snarkjs_on_domain, bellman_on_domain };

/// The convention that a key had before it was moved to the domain. Any other is its own original.
constexpr Convention original_of(Convention convention) noexcept {
  return convention == Convention::snarkjs_on_domain   ? Convention::snarkjs
         : convention == Convention::bellman_on_domain ? Convention::bellman
                                                       : convention;
}

constexpr Convention on_domain(Convention convention) noexcept {
  return original_of(convention) == Convention::snarkjs ? Convention::snarkjs_on_domain : Convention::bellman_on_domain;
}

constexpr bool is_on_domain(Convention convention) noexcept { return convention != original_of(convention); }

namespace detail {

/// Calls `visit(form)` with the convention's form.
template <class Visit>
constexpr auto with_form(Convention convention, Visit visit) {
  switch (convention) {
    case Convention::bellman:
      return visit(BellmanForm{});
    case Convention::snarkjs_on_domain:
      return visit(OnDomainForm<SnarkjsForm>{});
    case Convention::bellman_on_domain:
      return visit(OnDomainForm<BellmanForm>{});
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
