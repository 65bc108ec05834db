#pragma once

// What every form of proving key has to say about itself. The forms are listed in convention.hpp.

#include <cstddef>
#include <grothkit/poly/ntt.hpp>
#include <string_view>
#include <vector>

namespace grothkit {

/// The facts in which the forms of key differ. Code asks for these, and never which form a key has.
struct KeyForm {
  std::string_view name{};
  std::size_t least_domain_size = 1;
  std::size_t missing_h_points = 0;  ///< H has this many points fewer than the domain has
  bool filters_wires = false;        ///< the A and B lists leave out the wires that their matrix does not use
  bool has_public_l_points = false;  ///< L has a point for every wire, and not only for the private ones
  bool reads_c = true;               ///< the quotient needs the rows' values C w
  bool skips_constant = false;       ///< it takes A w and B w without the terms of wire 0, so a proof needs matrices
  bool stores_matrices = false;      ///< a key always comes with its A and B matrices
  bool has_binary_proofs = false;    ///< its verifiers expect proofs in bellman's bytes, and not in JSON
};

/// The rows' values A w, B w and C w, one for each point of the domain, in a backend's memory.
template <Prime F, BasicBackend B>
struct Evaluations {
  BufferOf<B, F> a, b, c;
};

namespace detail {

/// The points on which a form of key computes its quotient.
template <Prime F>
struct QapRoots {
  F shift;           ///< ab - c is evaluated on the domain times this
  Domain<F> domain;  ///< row j sits at root^j
  Domain<F> coset;   ///< the shifted domain that the form's transforms use
  F over_vanishing;  ///< 1 / (shift^n - 1)

  QapRoots(const F& factor, const Domain<F>& rows, const F& coset_shift)
      : shift(factor),
        domain(rows),
        coset(rows.shifted_by(coset_shift)),
        over_vanishing((pow(factor, rows.size()) - F::one()).inverse()) {}
};

/// first * ratio^i for each i below `count`.
template <Prime F>
std::vector<F> powers_from(const Workers& workers, const F& first, const F& ratio, std::size_t count) {
  std::vector<F> powers(count);
  workers.for_ranges(count, 4096, [&](std::size_t i, std::size_t end) {
    for (F power = first * pow(ratio, i); i < end; power *= ratio) powers[i++] = power;
  });
  return powers;
}

// Between these two the coefficients stay in bit-reversed order, so neither transform permutes.

template <Prime F, PolynomialBackend<F> B>
void to_coefficients(const B& backend, const Domain<F>& domain, BufferOf<B, F>& values) {
  ntt_batch(backend, domain, values, NttDirection::inverse, NttOrder::natural_to_reversed);
}

template <Prime F, PolynomialBackend<F> B>
void to_values(const B& backend, const Domain<F>& domain, BufferOf<B, F>& coefficients) {
  ntt_batch(backend, domain, coefficients, NttDirection::forward, NttOrder::reversed_to_natural);
}

}  // namespace detail
}  // namespace grothkit
