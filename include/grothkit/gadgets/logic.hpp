#pragma once

// Bitwise operations and modular sums. A bit of a result costs one constraint, or none where constants decide it.

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <grothkit/gadgets/bits.hpp>
#include <utility>

namespace grothkit {
namespace detail {

/// The gadgets that make bits without a range check, because their own constraints imply one.
struct BitsAccess {
  template <class CS, class Bits>
  static Bits exclusive_or(CS& cs, const Bits& a, const Bits& b, const Name& name) {
    const std::uint64_t fresh = ~(a.constant_ | b.constant_) & Bits::all;
    Bits result = Bits::unconstrained(cs, a.value_ ^ b.value_, fresh, name);
    if (fresh != Bits::all) {
      result.take(a.constant_, b.flipped(a.value_));
      result.take(b.constant_, a.flipped(b.value_));
    }
    if constexpr (CS::reads_constraints)
      for_each_bit(fresh, [&](std::size_t i) { cs.enforce(2 * a[i], b[i], a[i] + b[i] - result[i], name); });
    return result;
  }

  template <class CS, class Bits>
  static Bits choose(CS& cs, const Bits& which, const Bits& if_one, const Bits& if_zero, const Name& name,
                     bool which_in_a = false) {
    const std::uint64_t differ = if_one.value_ ^ if_zero.value_, both_constant = if_one.constant_ & if_zero.constant_;
    const std::uint64_t fresh = ~(which.constant_ | both_constant) & Bits::all;
    Bits result = Bits::unconstrained(cs, if_zero.value_ ^ (which.value_ & differ), fresh, name);
    if (fresh != Bits::all) {
      result.take(both_constant & differ, which.flipped(if_zero.value_));
      result.take(which.constant_ & which.value_, if_one);
      result.take(which.constant_ & ~which.value_, if_zero);
    }
    if constexpr (CS::reads_constraints) {
      for_each_bit(fresh, [&](std::size_t i) {
        const auto difference = if_one[i] - if_zero[i], change = result[i] - if_zero[i];
        if (which_in_a) return cs.enforce(which[i], difference, change, name);
        cs.enforce(difference, which[i], change, name);
      });
    }
    return result;
  }

  // Where b is constant it chooses, and elsewhere a does, so that a constant on either side costs nothing.
  template <class CS, class Bits>
  static Bits both(CS& cs, const Bits& a, const Bits& b) {
    Bits which = a, other = b;
    which.take(b.constant_, b);
    other.take(b.constant_, a);
    return choose(cs, which, other, Bits{}, "and");
  }

  template <class CS, class Bits>
  static Bits repeated(const gadgets::Bit<CS>& bit) {
    Bits bits;
    bits.value_ = bit.value_ * Bits::all;
    bits.constant_ = bit.constant_ * Bits::all;
    bits.negated_ = bit.negated_ * Bits::all;
    if constexpr (CS::reads_constraints) bits.variables_.fill(bit.variables_[0]);
    return bits;
  }

  /// Bits whose variables lie `stride` apart from `first` on. The caller's constraints must keep each to 0 or 1.
  template <class Bits>
  static Bits of_wires(std::uint64_t value, Variable first, std::size_t stride) {
    Bits bits = Bits::constant(value);
    bits.constant_ = 0;
    std::size_t next = first.index();
    for (Variable& variable : bits.variables_) variable = Variable::aux(std::exchange(next, next + stride));
    return bits;
  }

  template <std::size_t Width, class CS, std::size_t N, class... More>
  static gadgets::Bits<CS, N> add(CS& cs, const gadgets::Bits<CS, N>& first, const More&... more) {
    const std::uint64_t sum = (first.value_ + ... + more.value_);
    if ((first.is_constant() && ... && more.is_constant())) return first.constant(sum);
    const auto largest = [](const auto& bits) { return bits.value_ | (~bits.constant_ & bits.all); };
    const auto width = static_cast<std::size_t>(std::bit_width((largest(first) + ... + largest(more))));
    const auto total = gadgets::Bits<CS, Width>::allocate_low(cs, sum, width, "sum");
    if constexpr (CS::reads_constraints) {
      typename CS::Combination operands = first;
      ((operands += more), ...);
      cs.enforce(operands, Variable::one(), total, "sum");
    } else {
      cs.skip_constraints(1);
    }
    return total.template slice<0, N>();
  }
};

}  // namespace detail

namespace gadgets {

template <class CS, std::size_t N>
Bits<CS, N> bit_xor(CS& cs, const Bits<CS, N>& a, const Bits<CS, N>& b) {
  return detail::BitsAccess::exclusive_or(cs, a, b, "xor");
}

/// For each position, the bit of `if_one` or of `if_zero`, as that of `which` says.
template <class CS, std::size_t N>
Bits<CS, N> choose(CS& cs, const Bits<CS, N>& which, const Bits<CS, N>& if_one, const Bits<CS, N>& if_zero) {
  return detail::BitsAccess::choose(cs, which, if_one, if_zero, "choose");
}

/// All of `if_one` or all of `if_zero`.
template <class CS, std::size_t N>
Bits<CS, N> select(CS& cs, const Bit<CS>& which, const Bits<CS, N>& if_one, const Bits<CS, N>& if_zero) {
  return choose(cs, detail::BitsAccess::repeated<CS, Bits<CS, N>>(which), if_one, if_zero);
}

template <class CS, std::size_t N>
Bits<CS, N> bit_and(CS& cs, const Bits<CS, N>& a, const Bits<CS, N>& b) {
  return detail::BitsAccess::both(cs, a, b);
}

template <class CS, std::size_t N>
Bits<CS, N> bit_or(CS& cs, const Bits<CS, N>& a, const Bits<CS, N>& b) {
  return ~bit_and(cs, ~a, ~b);
}

/// Two constraints a bit.
template <class CS, std::size_t N>
Bits<CS, N> majority(CS& cs, const Bits<CS, N>& a, const Bits<CS, N>& b, const Bits<CS, N>& c) {
  // Each variable that B uses costs a point in G2. B has the operands already, and this order keeps the new bits out of
  // it.
  return detail::BitsAccess::choose(cs, bit_xor(cs, a, b), c, a, "majority", true);
}

/// The sum modulo 2^N. It costs a constraint for each bit of the whole sum, carries included, and one more.
template <class CS, std::size_t N, std::same_as<Bits<CS, N>>... More>
Bits<CS, N> add(CS& cs, const Bits<CS, N>& first, const More&... more) {
  constexpr std::size_t width = N + std::bit_width(sizeof...(More));
  static_assert(width <= 64 && width < CS::Field::bits, "the sum and its carries must fit 64 bits and the field");
  return detail::BitsAccess::add<width>(cs, first, more...);
}

}  // namespace gadgets
}  // namespace grothkit
