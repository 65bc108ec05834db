#pragma once

// The form of a prepared key, whose quotient never leaves the domain. docs/groth16.md derives it.
//
// With D(p) = x p'(x), the derivative of ab - c = h (x^n - 1) gives n h = a D(b) + b D(a) - D(c) on the domain. Take
// the constant wire's terms out of a and b. All that this leaves out, and D(c), is linear in the witness, so it is part
// of the key's L points. The rest pairs with H. It is zero in each row where the two sides have only their constants,
// which for a circuit of bits is about a third of the rows.

#include <grothkit/groth16/key_form.hpp>
#include <grothkit/poly/detail/derivative.hpp>

namespace grothkit::detail {

template <Prime F, PolynomialBackend<F> B>
void quotient_on_domain(const B& backend, const Domain<F>& domain, Evaluations<F, B>& values) {
  // The required members have no copy and no sum, but from c = -b on, a difference does the work of both.
  values.c = {};
  values.c = backend.template allocate<F>(values.b.size());
  backend.template zero<F>(values.c);
  backend.template multiply_subtract<F>(values.c, values.b, values.b);
  differentiate(backend, domain, values.c);
  backend.template multiply<F>(values.c, values.c, values.a);
  differentiate(backend, domain, values.a);
  backend.template multiply_subtract<F>(values.a, values.b, values.c);
}

/// It keeps the roots, the A and B lists and the verifiers of the form that it is made from.
template <class Original>
struct OnDomainForm : Original {
  static constexpr KeyForm facts = [] {
    KeyForm form = Original::facts;
    form.missing_h_points = 0;
    form.has_public_l_points = true;
    form.reads_c = false;
    form.skips_constant = true;
    return form;
  }();

  template <Prime F, PolynomialBackend<F> B>
  static void quotient(const B& backend, const QapRoots<F>& roots, Evaluations<F, B>& values) {
    quotient_on_domain(backend, roots.domain, values);
  }
};

}  // namespace grothkit::detail
