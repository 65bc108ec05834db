#pragma once

// The random weights of a batch verification, which an endomorphism makes cheap to apply [GLV01].

#include <cstddef>
#include <cstdint>
#include <grothkit/curve/family.hpp>
#include <grothkit/curve/point.hpp>
#include <span>
#include <vector>

namespace grothkit::detail {

/// Cube roots of unity such that (x, y) -> (beta x, y) multiplies G1 by lambda.
template <PairingCurve C>
struct Endomorphism {
  typename C::Fq beta = cube_root<typename C::Fq>();
  typename C::Fr lambda = cube_root<typename C::Fr>();

  static const Endomorphism& get() {
    static const Endomorphism roots = [] {
      Endomorphism found;
      if ((G1<C>::generator() * found.lambda).to_affine().x != found.beta * C::g1.x) found.beta = found.beta.square();
      return found;
    }();
    return roots;
  }

 private:
  template <Prime F>
  static F cube_root() {
    auto third = F::modulus;
    third.divide(3);
    F root = F::one();
    for (unsigned base = 2; root == F::one(); ++base) root = pow(F{base}, third);
    return root;
  }
};

/// The scalar a + b lambda, which takes half the doublings of a 128-bit one. All 2^128 of them differ: if two were
/// equal, r would divide the norm u^2 - uv + v^2 of their difference u + v lambda, which is below 2^130.
template <PairingCurve C>
struct ShortWeight {
  std::uint64_t a = 0, b = 0;

  typename C::Fr value() const { return Endomorphism<C>::get().lambda * b + a; }
};

/// The sum of weights[i] * points[i], for points of G1.
template <PairingCurve C>
G1<C> weighted_sum(std::span<const G1Affine<C>> points, std::span<const ShortWeight<C>> weights) {
  std::vector<G1Affine<C>> multiples;  // by 1, lambda, and 1 + lambda = -lambda^2
  multiples.reserve(3 * points.size());
  for (const G1Affine<C>& point : points) {
    const auto x = point.x * Endomorphism<C>::get().beta;
    multiples.insert(multiples.end(), {point, {x, point.y}, {-(x + point.x), -point.y}});
  }
  G1<C> sum;
  for (unsigned bit = 64; bit-- > 0;) {
    sum = sum.doubled();
    for (std::size_t i = 0; i < points.size(); ++i) {
      const std::size_t digit = (weights[i].a >> bit & 1) + 2 * (weights[i].b >> bit & 1);
      if (digit != 0) sum += multiples[3 * i + digit - 1];
    }
  }
  return sum;
}

}  // namespace grothkit::detail
