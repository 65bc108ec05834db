#pragma once

// Circuits whose shapes force particular memory plans, and ways to read a plan.

#include <grothkit/grothkit.hpp>
#include <string>

#include "test.hpp"

namespace test {

using namespace grothkit;

/// Mostly bits, with wires that A and B leave out, rows of many terms, and an input after the aux values.
struct BitsAndHashes {
  std::size_t words = 0;
  std::uint32_t seed = 0x12345678;

  template <ConstraintSystem CS>
  void operator()(CS& cs) const {
    auto x = gadgets::Word<CS>::allocate(cs, seed), y = gadgets::Word<CS>::allocate(cs, 0x9abcdef1);
    for (std::size_t i = 0; i < words; ++i) x = std::exchange(y, add(cs, y, bit_xor(cs, x, y.rotated_left(5))));
    make_public(cs, poseidon(cs, std::array{gadgets::Number<CS>{y}}));
  }
};

/// Two steps of the smallest size, since on a GPU every step has dozens of allocations. The long rows make streaming
/// all of the key the smallest plan.
struct TwoSteps {
  template <ConstraintSystem CS>
  void operator()(CS& cs) const {
    using Fr = typename CS::Field;
    typename CS::Combination sum;
    sum.add(Fr::one(), cs.allocate_input(Fr{7}));
    for (unsigned i = 0; i < 66; ++i) {
      const Variable bit = cs.allocate(Fr{i % 2});
      cs.enforce(bit, bit, bit);
      sum.add(Fr::one(), bit);
    }
    for (unsigned i = 0; i < 56; ++i) cs.enforce(sum, Variable::one(), sum);
  }
};

/// One wire in 100 is wide, but none near the end. Each has a row, in B for one in 4, or else they share one row of A.
struct SparseInB {
  unsigned wires = 0;
  bool long_row = false;

  template <ConstraintSystem CS>
  void operator()(CS& cs) const {
    using Fr = typename CS::Field;
    typename CS::Combination sum;
    sum.add(Fr::one(), cs.allocate_input(Fr{7}));
    for (unsigned i = 0; i < wires; ++i) {
      const Variable wire = cs.allocate(Fr{i % 100 == 0 && i < wires / 8 * 7 ? i + 2 : i % 3 % 2});
      if (long_row) {
        sum.add(Fr::one(), wire);
      } else if (i % 4 == 0) {
        cs.enforce(Variable::one(), wire, wire);
      } else {
        cs.enforce(wire, Variable::one(), wire);
      }
    }
    if (long_row) cs.enforce(sum, Variable::one(), sum);
  }
};

/// The budget that a refusal asks for.
template <class C, class Matrices>
std::size_t least_budget(const KeyHeader<C>& key, const Matrices& matrices) {
  const std::string error = error_of<ResourceError>([&] { return plan_memory(key, matrices, {.memory_budget = 1}); });
  return std::stoull(error.substr(error.find('(') + 1));
}

/// The initials of the placements of A, B in G1, B in G2, L, H and the matrices.
inline std::string letters(const MemoryPlan& plan) {
  std::string text;
  for (const KeyList list : {KeyList::a, KeyList::b_g1, KeyList::b_g2, KeyList::l, KeyList::h})
    text += name_of(plan.of(list))[0];
  return text + name_of(plan.matrices)[0];
}

}  // namespace test
