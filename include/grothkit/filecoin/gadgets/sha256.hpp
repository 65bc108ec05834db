#pragma once

// SHA-256 with the wires and rows of bellperson's gadget. It works on whole words, which is what makes a witness quick.
//
// In Filecoin's circuits a word of the state is all constant or all wires, and a message word that is partly constant
// has zeros there. So no negated wire reaches an exclusive or, and then the library's own gadgets for that and for AND
// and choice give bellperson's rows.

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <grothkit/filecoin/gadgets/elements.hpp>
#include <grothkit/gadgets/sha256.hpp>
#include <span>
#include <vector>

namespace grothkit::filecoin::gadgets {

/// Words that are added up, before wires hold the result.
template <ConstraintSystem CS>
struct WordSum {
  typename CS::Combination terms{};
  std::uint64_t value = 0;
  bool is_constant = true;

  template <std::same_as<Word<CS>>... Words>
  WordSum& add(const Words&... words) {
    (add_one(words), ...);
    return *this;
  }

 private:
  void add_one(const Word<CS>& word) {
    terms += word;
    value += word.value();
    is_constant = is_constant && word.is_constant();
  }
};

/// Gives sums their wires. Their equations sit side by side in one row for as long as they fit a field element.
template <ConstraintSystem CS>
class Adder {
 public:
  /// `Carries` bits above the word hold the largest sum of that many operands.
  template <std::size_t Carries>
  Word<CS> settle(CS& cs, const WordSum<CS>& sum) {
    if (sum.is_constant) return Word<CS>::constant(sum.value);
    const Word<CS> result = Word<CS>::allocate(cs, sum.value);
    const auto carries = Bits<CS, Carries>::allocate(cs, sum.value >> 32);
    if (width_ + 32 + Carries >= Fr::bits - 1) flush(cs);
    if constexpr (CS::reads_constraints) {
      operands_.add(weight_, sum.terms);
      results_.add(weight_, result);
      results_.add(weight_ *= grothkit::detail::powers_of_two<Fr>[32], carries);
      weight_ *= grothkit::detail::powers_of_two<Fr>[Carries];
    }
    width_ += 32 + Carries;
    return result;
  }

  void flush(CS& cs) {
    if (width_ != 0) cs.enforce(operands_, Variable::one(), results_, "sums");
    *this = {};
  }

 private:
  typename CS::Combination operands_, results_;
  Fr weight_ = Fr::one();
  std::size_t width_ = 0;
};

/// Each bit of `f` or of `g`, as that of `e` says. Where only `g` is constant, that takes an AND.
template <ConstraintSystem CS>
Word<CS> choose_bits(CS& cs, const Word<CS>& e, const Word<CS>& f, const Word<CS>& g) {
  if (g.is_constant() && !f.is_constant()) return bit_xor(cs, bit_and(cs, bit_xor(cs, f, g), e), g);
  return choose(cs, e, f, g);
}

/// Moves bit i to bit 2 i.
constexpr std::uint64_t spread_bits(std::uint64_t word) {
  word = (word | word << 16) & 0x0000ffff0000ffff;
  word = (word | word << 8) & 0x00ff00ff00ff00ff;
  word = (word | word << 4) & 0x0f0f0f0f0f0f0f0f;
  word = (word | word << 2) & 0x3333333333333333;
  return (word | word << 1) & 0x5555555555555555;
}

/// Words turn from constants to wires in the order a, b, c. With none constant, each bit's wire comes before that of b
/// c.
template <ConstraintSystem CS>
Word<CS> majority_bits(CS& cs, const Word<CS>& a, const Word<CS>& b, const Word<CS>& c) {
  const std::uint64_t both = b.value() & c.value(), either = b.value() | c.value();
  if (b.is_constant()) return choose(cs, a, Word<CS>::constant(either), Word<CS>::constant(both));
  if (c.is_constant()) return bit_xor(cs, bit_and(cs, bit_xor(cs, b, c), bit_xor(cs, a, c)), c);
  const std::uint64_t most = both | (a.value() & either);
  const Variable first = cs.allocate_bits(spread_bits(most) | spread_bits(both) << 1, 64, "majority");
  if constexpr (CS::reads_constraints) {
    for (std::size_t i = 0; i < 32; ++i) {
      const Variable result = Variable::aux(first.index() + 2 * i), product = Variable::aux(result.index() + 1);
      cs.enforce(b[i], c[i], product, "majority");
      cs.enforce(2 * product - b[i] - c[i], a[i], product - result, "majority");
    }
  } else {
    cs.skip_constraints(64);
  }
  return grothkit::detail::BitsAccess::of_wires<Word<CS>>(most, first, 2);
}

template <ConstraintSystem CS>
void compress(CS& cs, std::array<Word<CS>, 8>& state, std::span<const Word<CS>, 16> block) {
  using W = Word<CS>;
  static constexpr auto constants = grothkit::detail::prime_root_fractions<64>(3);
  const auto mix = [&](const W& x, std::size_t first, std::size_t second, const W& third) {
    return bit_xor(cs, bit_xor(cs, x.rotated_right(first), x.rotated_right(second)), third);
  };
  Adder<CS> adder;
  std::array<W, 64> schedule;
  std::ranges::copy(block, schedule.begin());
  for (std::size_t i = 16; i < 64; ++i) {
    const W &early = schedule[i - 15], &late = schedule[i - 2];
    const W s0 = mix(early, 7, 18, early >> 3), s1 = mix(late, 17, 19, late >> 10);
    schedule[i] = adder.template settle<2>(cs, WordSum<CS>{}.add(schedule[i - 16], s0, schedule[i - 7], s1));
  }
  // A round's new a and e get their wires only when the next round needs them, so the last ones need none of their own.
  std::array<W, 8> ring = state;
  WordSum<CS> next_a, next_e;
  for (std::size_t round = 0; round < 64; ++round) {
    const auto at = [&](std::size_t letter) -> W& { return ring[(letter - round) % 8]; };
    W &a = at(0), &e = at(4);
    if (round != 0) e = adder.template settle<3>(cs, next_e);
    const W s1 = mix(e, 6, 11, e.rotated_right(25)), chosen = choose_bits(cs, e, at(5), at(6));
    if (round != 0) a = adder.template settle<3>(cs, next_a);
    const W s0 = mix(a, 2, 13, a.rotated_right(22)), most = majority_bits(cs, a, at(1), at(2));
    next_a = next_e = WordSum<CS>{}.add(at(7), s1, chosen, W::constant(constants[round]), schedule[round]);
    next_e.add(at(3));
    next_a.add(s0, most);
  }
  for (std::size_t i = 0; i < 8; ++i) {
    state[i] = i % 4 == 0 ? adder.template settle<3>(cs, (i == 0 ? next_a : next_e).add(state[i]))
                          : adder.template settle<1>(cs, WordSum<CS>{}.add(state[i], ring[i]));
  }
  adder.flush(cs);
}

template <ConstraintSystem CS>
Word<CS> swap_bytes(const Word<CS>& word) {
  return word.template slice<24, 8>()
      .below(word.template slice<16, 8>())
      .below(word.template slice<8, 8>().below(word.template slice<0, 8>()));
}

/// An element is hashed as its little-endian bytes, and SHA-256 reads words with their high byte first.
template <ConstraintSystem CS>
void append_element(std::vector<Word<CS>>& message, const ElementBits<CS>& element) {
  for (const Word<CS>& word : element) message.push_back(swap_bytes(word));
}

/// The low 254 bits of the digest, read as a little-endian number.
template <ConstraintSystem CS>
Element sha254(CS& cs, std::vector<Word<CS>> message) {
  const auto scope = cs.scope("sha256");
  const std::size_t length = 32 * message.size();
  message.push_back(Word<CS>::constant(0x80000000));
  message.resize(16 * grothkit::detail::ceil_div(message.size() + 2, 16));
  message.back() = Word<CS>::constant(length);
  ElementBits<CS> state = grothkit::gadgets::sha256_initial_state<CS>();
  for (std::size_t first = 0; first < message.size(); first += 16)
    compress<CS>(cs, state, std::span<const Word<CS>, 16>{&message[first], 16});
  for (Word<CS>& word : state) word = swap_bytes(word);
  state[7] = state[7] << 2 >> 2;
  Fr::Int number;
  for (std::size_t i = 0; i < 8; ++i) number.limbs[i / 2] |= state[i].value() << (32 * (i % 2));
  return define(cs, sum_of<CS>(state), Fr::from_int_unchecked(number));
}

/// A node of tree D.
template <ConstraintSystem CS>
Element sha254(CS& cs, const Element& left, const Element& right) {
  std::vector<Word<CS>> message;
  message.reserve(32);
  append_element(message, unpack(cs, left));
  append_element(message, unpack(cs, right));
  return sha254(cs, std::move(message));
}

}  // namespace grothkit::filecoin::gadgets
