#pragma once

// Between numbers and their bits, lowest first.

#include <fmt/format.h>

#include <cstddef>
#include <grothkit/gadgets/logic.hpp>
#include <grothkit/gadgets/number.hpp>
#include <ranges>
#include <span>
#include <type_traits>
#include <vector>

namespace grothkit {
namespace detail {

template <class CS, class Pieces>
gadgets::Number<CS> weighted_sum(const Pieces& pieces) {
  using F = typename CS::Field;
  typename CS::Combination sum;
  F value, weight = F::one();
  const F step = powers_of_two<F>[std::ranges::range_value_t<Pieces>::size - 1] * F { 2 };
  for (const auto& piece : pieces) {
    sum.add(weight, piece);
    value += weight * as_element<F>(piece.value());
    weight *= step;
  }
  return gadgets::Number<CS>::from_parts_unchecked(std::move(sum), value);
}

/// From the top down: while the bits so far match those of the bound, none may be set where the bound has a zero.
template <class CS, std::size_t Limbs>
void enforce_at_most(CS& cs, const std::vector<gadgets::Bit<CS>>& bits, const BigInt<Limbs>& bound) {
  auto matching = gadgets::Bit<CS>::constant(1);
  std::size_t lowest_zero = 0;
  while (bound.bit(lowest_zero)) ++lowest_zero;
  for (std::size_t i = bits.size(); i-- > lowest_zero;) {
    if (bound.bit(i)) {
      matching = bit_and(cs, matching, bits[i]);
    } else {
      cs.enforce(bits[i], matching, 0, "below the modulus");
    }
  }
}

}  // namespace detail

namespace gadgets {

/// The number that a list of bits, bytes or words spells, at no cost in constraints. They must have fewer bits in all
/// than the modulus, so that no two lists give the same number.
template <ConstraintSystem CS, std::ranges::sized_range Pieces, class Piece = std::ranges::range_value_t<Pieces>>
  requires std::same_as<Piece, Bits<CS, Piece::size>>
Number<CS> pack(CS& /*cs*/, const Pieces& pieces) {
  if (const std::size_t count = std::ranges::size(pieces) * Piece::size; count >= CS::Field::bits)
    throw InputError(fmt::format("a number holds {} bits on this field, not {}", CS::Field::bits - 1, count));
  return detail::weighted_sum<CS>(pieces);
}

/// The `count` bits of a number, which is thereby constrained to be below 2^count. With as many bits as the modulus
/// has, they are also constrained to be below it, so they are unique for every count.
template <ConstraintSystem CS>
std::vector<Bit<CS>> unpack(CS& cs, const std::type_identity_t<Number<CS>>& number,
                            std::size_t count = CS::Field::bits) {
  using F = typename CS::Field;
  if (count > F::bits) throw InputError(fmt::format("a number has {} bits on this field, not {}", F::bits, count));
  const auto scope = cs.scope("unpack");
  const typename F::Int value = number.value().to_int();
  std::vector<Bit<CS>> bits(count);
  for (std::size_t i = 0; i < count; ++i) bits[i] = Bit<CS>::allocate(cs, value.bit(i), {"bit", i});
  cs.enforce([&] { return detail::weighted_sum<CS>(bits); }, Variable::one(), number, "in range");
  if (count == F::bits) detail::enforce_at_most(cs, bits, F::modulus - typename F::Int{{1}});
  return bits;
}

}  // namespace gadgets
}  // namespace grothkit
