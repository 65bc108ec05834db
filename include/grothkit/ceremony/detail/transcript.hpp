#pragma once

// What ties contributions together: their transcripts, and the numbers and points that are drawn from a hash.

#include <cstddef>
#include <cstdint>
#include <grothkit/ceremony/detail/hashes.hpp>
#include <grothkit/ceremony/options.hpp>
#include <grothkit/ceremony/record.hpp>
#include <grothkit/field/square_root.hpp>
#include <span>

namespace grothkit::detail {

/// The drawn number is the element's Montgomery form.
template <Field F>
F draw_element(WordStream& stream) {
  if constexpr (Prime<F>) {
    typename F::Int form;
    do {
      for (std::uint64_t& limb : form.limbs) limb = stream.limb();
      form.limbs[F::Int::limb_count - 1] &= ~std::uint64_t{0} >> (64 * F::Int::limb_count - F::bits);
    } while (form >= F::modulus);
    return F::from_montgomery_unchecked(form);
  } else {
    const auto real = draw_element<typename F::Base>(stream);
    return {real, draw_element<typename F::Base>(stream)};
  }
}

/// The number of the curve's points over r. The polynomials in the seed are worked in two's complement.
template <Group G>
BigInt<8> cofactor_of() {
  using C = typename G::CurveType;
  static_assert(TowerCurve<C> && seed_limbs<C> == 1, "ceremonies are for BN and BLS12 curves with seeds of 64 bits");
  using Wide = BigInt<8>;
  if constexpr (BnCurve<C>) {
    const Wide p = C::Fq::modulus.template resized<8>();
    return G::index == 1 ? Wide{{1}} : p + p - C::Fr::modulus.template resized<8>();
  } else {
    constexpr int nine_times[2][9] = {{0, 0, 0, 0, 0, 0, 3, -6, 3}, {1, -4, 5, 0, -4, 6, -4, -4, 13}};
    Wide sum;
    for (const int k : nine_times[G::index - 1]) {
      const Wide size{{static_cast<std::uint64_t>(k < 0 ? -k : k)}};
      sum = sum * signed_seed<Wide, C>() + (k < 0 ? Wide{} - size : size);
    }
    sum.divide(9);
    return sum;
  }
}

/// A point of the subgroup whose logarithm nobody knows.
template <Group G>
Affine<G> draw_point(WordStream& stream) {
  for (;;) {
    const auto x = draw_element<typename G::Coordinate>(stream);
    const bool larger = (stream.word() & 1) != 0;
    if (const auto y = square_root(x.square() * x + G::spec.b))
      return (Point<G>{{x, is_larger_than_negation(*y) == larger ? *y : -*y}} * cofactor_of<G>()).to_affine();
  }
}

/// The transcript of a contribution that follows the record's first `earlier`.
template <PairingCurve C>
CeremonyHash transcript_of(const CeremonyRecord<C>& record, std::size_t earlier, const Contribution<C>& entry) {
  Hasher hasher;
  hasher.add(record.circuit_hash);
  for (std::size_t i = 0; i < earlier; ++i) hasher.add(record.contributions[i]);
  hasher.add(entry.base);
  hasher.add(entry.base_d);
  return hasher.finish();
}

template <PairingCurve C>
G2Affine<C> challenge_of(const CeremonyHash& transcript) {
  WordStream stream{transcript};
  return draw_point<G2Group<C>>(stream);
}

inline CeremonyHash beacon_seed(const Beacon& beacon, const CeremonyOptions& options) {
  if (beacon.exponent > options.max_beacon_exponent)
    throw InputError(
        fmt::format("the beacon takes 2^{} hashes in a row, and the limit is 2^{}; raise it to wait for them",
                    beacon.exponent, options.max_beacon_exponent));
  Hasher hasher{EVP_sha256()};
  hasher.add(beacon.value);
  CeremonyHash seed = hasher.finish();
  for (std::uint64_t done = 1, all = std::uint64_t{1} << beacon.exponent; done < all;) {
    hasher.add(std::span<const std::uint8_t>{seed}.first(32));
    seed = hasher.finish();
    if (++done % 1024 == 0 && options.on_progress) options.on_progress(done, all);
  }
  return seed;
}

/// The factor and the base point of a beacon's contribution.
template <PairingCurve C>
std::pair<typename C::Fr, G1Affine<C>> beacon_draws(const Beacon& beacon, const CeremonyOptions& options) {
  WordStream stream{beacon_seed(beacon, options)};
  const auto factor = draw_element<typename C::Fr>(stream);
  return {factor, draw_point<G1Group<C>>(stream)};
}

}  // namespace grothkit::detail
