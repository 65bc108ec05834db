#pragma once

// SHA-256 [FIPS180] in a circuit.

#include <array>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/bigint.hpp>
#include <grothkit/gadgets/logic.hpp>
#include <span>
#include <type_traits>

namespace grothkit {
namespace detail {

/// The first 32 bits after the point in the square or cube roots of the first primes: SHA-256's constants.
template <std::size_t Count>
constexpr std::array<std::uint32_t, Count> prime_root_fractions(unsigned degree) {
  std::array<std::uint32_t, Count> fractions{};
  for (std::uint64_t number = 2, found = 0; found < Count; ++number) {
    std::uint64_t divisor = 2, root = 0;
    while (number % divisor != 0) ++divisor;
    if (divisor != number) continue;
    for (unsigned bit = 36; bit-- > 0;) {
      const Uint128 guess = root | std::uint64_t{1} << bit;
      if (guess * guess * (degree == 3 ? guess : 1) <= Uint128{number} << (32 * degree))
        root |= std::uint64_t{1} << bit;
    }
    fractions[found++] = static_cast<std::uint32_t>(root);
  }
  return fractions;
}

}  // namespace detail

namespace gadgets {

/// Eight words; as a digest, each is read with its high byte first.
template <ConstraintSystem CS>
using Sha256State = std::array<Word<CS>, 8>;

template <ConstraintSystem CS>
Sha256State<CS> sha256_initial_state() {
  constexpr auto words = detail::prime_root_fractions<8>(2);
  Sha256State<CS> state;
  for (std::size_t i = 0; i < 8; ++i) state[i] = Word<CS>::constant(words[i]);
  return state;
}

/// One block: 26,416 constraints, or fewer where some bits are constant.
template <ConstraintSystem CS>
Sha256State<CS> sha256_compress(CS& cs, const Sha256State<CS>& state, const std::array<Word<CS>, 16>& block) {
  using W = Word<CS>;
  static constexpr auto constants = detail::prime_root_fractions<64>(3);
  const auto mix = [&](const W& x, std::size_t first, std::size_t second, const W& third) {
    return bit_xor(cs, bit_xor(cs, x.rotated_right(first), x.rotated_right(second)), third);
  };
  std::array<W, 16> schedule = block;
  Sha256State<CS> ring = state;  // the working variables shift by one place a round, so their names move instead
  for (std::size_t round = 0; round < 64; ++round) {
    const auto scope = cs.scope({"round", round});
    W& w = schedule[round % 16];
    if (round >= 16) {
      const W &early = schedule[(round + 1) % 16], &late = schedule[(round + 14) % 16];
      const W s0 = mix(early, 7, 18, early >> 3), s1 = mix(late, 17, 19, late >> 10);
      w = add(cs, w, s0, schedule[(round + 9) % 16], s1);
    }
    const auto at = [&](std::size_t letter) -> W& { return ring[(letter - round) % 8]; };
    W &a = at(0), &d = at(3), &e = at(4), &h = at(7);
    const W k = W::constant(constants[round]);
    const W s1 = mix(e, 6, 11, e.rotated_right(25)), chosen = choose(cs, e, at(5), at(6));
    const W s0 = mix(a, 2, 13, a.rotated_right(22)), most = majority(cs, a, at(1), at(2));
    d = add(cs, d, h, s1, chosen, k, w);
    h = add(cs, h, s1, chosen, k, w, s0, most);
  }
  for (std::size_t i = 0; i < 8; ++i) ring[i] = add(cs, ring[i], state[i]);
  return ring;
}

/// The digest of a message. Its length is part of the circuit.
template <ConstraintSystem CS>
Sha256State<CS> sha256(CS& cs, std::type_identity_t<std::span<const Byte<CS>>> message) {
  const std::size_t padded = 64 * ((message.size() + 8) / 64 + 1);
  const auto byte = [&](std::size_t i) {
    if (i < message.size()) return message[i];
    if (i == message.size()) return Byte<CS>::constant(0x80);
    return Byte<CS>::constant(i + 8 < padded ? 0 : 8 * message.size() >> (8 * (padded - 1 - i)));
  };
  const auto scope = cs.scope("sha256");
  Sha256State<CS> state = sha256_initial_state<CS>();
  for (std::size_t i = 0; i < padded;) {
    const auto block_scope = cs.scope({"block", i / 64});
    std::array<Word<CS>, 16> block;
    for (Word<CS>& word : block) {
      word = byte(i + 3).below(byte(i + 2)).below(byte(i + 1).below(byte(i)));
      i += 4;
    }
    state = sha256_compress(cs, state, block);
  }
  return state;
}

}  // namespace gadgets
}  // namespace grothkit
