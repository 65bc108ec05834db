#pragma once

// Gadgets on field elements. The network's keys fix every wire and row, and which side of a row each term is on, so
// these differ from the library's own gadgets even where they say the same thing.

#include <array>
#include <cstddef>
#include <cstdint>
#include <grothkit/filecoin/circuit.hpp>
#include <grothkit/gadgets/logic.hpp>
#include <span>
#include <vector>

namespace grothkit::filecoin::gadgets {

using grothkit::gadgets::Bit;
using grothkit::gadgets::Bits;
using grothkit::gadgets::Word;

/// A private wire and its value.
struct Element {
  Variable wire{};
  Fr value{};
};

template <ConstraintSystem CS>
Element allocate(CS& cs, const Fr& value) {
  return {cs.allocate(value), value};
}

template <ConstraintSystem CS>
std::vector<Element> allocate_each(CS& cs, std::span<const Fr> values) {
  std::vector<Element> elements;
  elements.reserve(values.size());
  for (const Fr& value : values) elements.push_back(allocate(cs, value));
  return elements;
}

/// The row sum * 1 = wire.
template <ConstraintSystem CS, class Sum>
void equate(CS& cs, const Sum& sum, Variable wire, const Name& name = {}) {
  cs.enforce(sum, Variable::one(), wire, name);
}

/// A new wire that equals a linear expression.
template <ConstraintSystem CS, class Sum>
Element define(CS& cs, const Sum& sum, const Fr& value) {
  const Element result = allocate(cs, value);
  equate(cs, sum, result.wire);
  return result;
}

/// A private wire, and a public one that equals it.
template <ConstraintSystem CS>
Element publish(CS& cs, const Fr& value) {
  const Element element = allocate(cs, value);
  equate(cs, cs.allocate_input(value), element.wire, "public value");
  return element;
}

/// Up to 64 bits, lowest first, as a linear combination and a number.
template <ConstraintSystem CS>
struct Packed {
  typename CS::Combination sum;
  std::uint64_t value = 0;

  explicit Packed(std::span<const Bit<CS>> bits) {
    for (std::size_t i = 0; i < bits.size(); ++i) {
      sum.add(grothkit::detail::powers_of_two<Fr>[i], bits[i]);
      value |= bits[i].value() << i;
    }
  }
};

template <ConstraintSystem CS>
void append_bits(CS& cs, std::vector<Bit<CS>>& bits, std::uint64_t value, unsigned count) {
  for (unsigned i = 0; i < count; ++i) bits.push_back(Bit<CS>::allocate(cs, value >> i));
}

/// An element's bits as eight words, lowest first.
template <ConstraintSystem CS>
using ElementBits = std::array<Word<CS>, 8>;

template <ConstraintSystem CS>
typename CS::Combination sum_of(const ElementBits<CS>& words) {
  typename CS::Combination sum{};
  if constexpr (CS::reads_constraints) {
    Fr weight = 1;
    for (const Word<CS>& word : words) {
      sum.add(weight, word);
      weight *= grothkit::detail::powers_of_two<Fr>[32];
    }
  }
  return sum;
}

/// 255 new bits and a constant zero. No row ties them to the value yet.
template <ConstraintSystem CS>
ElementBits<CS> allocate_bits_of(CS& cs, const Fr& value) {
  const Fr::Int number = value.to_int();
  ElementBits<CS> words;
  for (std::size_t i = 0; i < 7; ++i) words[i] = Word<CS>::allocate(cs, number.limbs[i / 2] >> (32 * (i % 2)));
  words[7] = Bits<CS, 31>::allocate(cs, number.limbs[3] >> 32).below(Bit<CS>{});
  return words;
}

/// The bits are not checked to spell a number below r, since the network's circuits do not.
template <ConstraintSystem CS>
ElementBits<CS> unpack(CS& cs, const Element& element) {
  const ElementBits<CS> words = allocate_bits_of(cs, element.value);
  cs.enforce(Bit<CS>{}, Bit<CS>{}, sum_of<CS>(words) - element.wire, "unpack");
  return words;
}

template <ConstraintSystem CS>
Element pick(CS& cs, const Bit<CS>& which, const Element& if_one, const Element& if_zero) {
  const Element result = allocate(cs, (which.value() != 0 ? if_one : if_zero).value);
  cs.enforce(if_zero.wire - if_one.wire, which, if_zero.wire - result.wire, "pick");
  return result;
}

/// The element at the index that the bits spell. The top bit halves the list first.
template <ConstraintSystem CS>
Element select(CS& cs, std::vector<Element> elements, std::span<const Bit<CS>> index) {
  for (std::size_t bit = index.size(); bit-- > 0;) {
    const std::size_t half = std::size_t{1} << bit;
    for (std::size_t i = 0; i < half; ++i) elements[i] = pick(cs, index[bit], elements[half + i], elements[i]);
  }
  return elements[0];
}

}  // namespace grothkit::filecoin::gadgets
