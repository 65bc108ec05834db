#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <grothkit/poly/ntt.hpp>
#include <utility>

namespace grothkit {

/// How constraints become polynomials. It is a property of a key. In both, row j sits at root^j.
enum class Convention {
  /// Roots come from the least non-square. The H points pair with the values of ab - c at the odd powers of the root of
  /// twice the order, and the A and B lists have a point for every wire.
  snarkjs,
  /// Roots come from the field's `generator`. The H points pair with the coefficients of (ab - c) / (x^n - 1), and the
  /// A and B lists leave out the wires that their matrix does not use.
  bellman
};

/// The rows' values A w, B w and C w, one for each point of the domain, in a backend's memory.
template <Prime F, BasicBackend B>
struct Evaluations {
  BufferOf<B, F> a, b, c;
};

template <Prime F>
class Qap {
 public:
  explicit Qap(std::size_t domain_size, Convention convention = Convention::snarkjs);

  /// The domain for a circuit. The constant and each public wire get a row of their own, which binds them to the proof
  /// even if no constraint uses them.
  static std::size_t domain_size_for(std::size_t constraints, std::size_t public_count,
                                     Convention convention = Convention::snarkjs) {
    return std::bit_ceil(
        std::max<std::size_t>(constraints + public_count + 1, convention == Convention::snarkjs ? 2 : 1));
  }

  const Domain<F>& domain() const noexcept { return domain_; }

  /// ab - c is evaluated on the domain times this.
  const F& shift() const noexcept { return shift_; }

  /// Leaves the scalars for the H points in `values.a`, and overwrites `b` and `c`. It takes six transforms, each to or
  /// from bit-reversed order. The vectors may hold the values of several proofs, one after another.
  template <PolynomialBackend<F> B>
  void quotient(const B& backend, Evaluations<F, B>& values) const {
    const ScopedTimer timer{backend, "quotient"};
    constexpr NttOrder down = NttOrder::natural_to_reversed, up = NttOrder::reversed_to_natural;
    const auto interpolate = [&](const Domain<F>& on, BufferOf<B, F>& buffer) {
      detail::require_same_size(buffer.size(), values.a.size(), "the quotient");
      ntt_batch(backend, on, buffer, NttDirection::inverse, down);
    };
    const auto evaluate = [&](const Domain<F>& on, BufferOf<B, F>& buffer) {
      ntt_batch(backend, on, buffer, NttDirection::forward, up);
    };
    if (values.a.size() == 0) detail::require_domain_size(domain_, 0);
    if (convention_ == Convention::snarkjs) {
      // Read as values on domain / shift, they interpolate to p(shift x), whose values on the domain are those wanted.
      for (BufferOf<B, F>* buffer : {&values.a, &values.b, &values.c}) {
        interpolate(coset_, *buffer);
        evaluate(domain_, *buffer);
      }
      backend.template multiply_subtract<F>(values.a, values.b, values.c);
      return;
    }
    // On the coset x^n is shift^n, so ab interpolates there to c + (shift^n - 1) h, and c needs no second transform.
    for (BufferOf<B, F>* buffer : {&values.a, &values.b}) {
      interpolate(domain_, *buffer);
      evaluate(coset_, *buffer);
    }
    backend.template multiply<F>(values.b, values.a, values.b);
    interpolate(coset_, values.b);
    interpolate(domain_, values.c);
    for (std::size_t first = 0; first < values.a.size(); first += domain_.size()) {
      const auto part = [&](BufferOf<B, F>& buffer) { return SpanOf<B, F>{buffer}.subspan(first, domain_.size()); };
      backend.template subtract_reversed<F>(part(values.a), part(values.b), part(values.c), over_vanishing_);
    }
  }

 private:
  static F odd_root(std::size_t size) {
    if (!std::has_single_bit(size) || static_cast<unsigned>(std::countr_zero(size)) >= two_adicity<F>)
      throw InputError(fmt::format("a key's domain must be a power of two up to 2^{} on this curve, not {}",
                                   two_adicity<F> - 1, size));
    return Domain<F>::from_generator(2 * size, detail::least_non_square<F>()).root();
  }

  static F generator() {
    if constexpr (NttField<F>) {
      return F::Spec::generator;
    } else {
      throw InputError("the bellman convention needs a scalar field whose spec names a generator");
    }
  }

  Convention convention_;
  F shift_;
  Domain<F> domain_, coset_;
  F over_vanishing_;
};

template <Prime F>
Qap<F>::Qap(std::size_t domain_size, Convention convention)
    : convention_(convention),
      shift_(convention == Convention::snarkjs ? odd_root(domain_size) : generator()),
      domain_(convention == Convention::snarkjs ? Domain<F>::from_root(domain_size, shift_.square())
                                                : Domain<F>::from_generator(domain_size, shift_)),
      coset_(domain_.shifted_by(convention == Convention::snarkjs ? shift_.inverse() : shift_)),
      over_vanishing_((pow(shift_, domain_size) - F::one()).inverse()) {}

}  // namespace grothkit
