#pragma once

// Merkle paths in a circuit.

#include <fmt/format.h>

#include <array>
#include <concepts>
#include <cstddef>
#include <grothkit/gadgets/logic.hpp>
#include <grothkit/gadgets/poseidon.hpp>
#include <span>
#include <type_traits>
#include <utility>

namespace grothkit::gadgets {

/// Exchanges two numbers if `swapped` is 1, with one constraint.
template <ConstraintSystem CS>
void swap_if(CS& cs, const Bit<CS>& swapped, Number<CS>& a, Number<CS>& b) {
  Number<CS> first = select(cs, swapped, b, a);
  b += a - first;
  a = std::move(first);
}

/// The same for digests, with two constraints a bit.
template <ConstraintSystem CS, std::size_t N, std::size_t Count>
void swap_if(CS& cs, const Bit<CS>& swapped, std::array<Bits<CS, N>, Count>& a, std::array<Bits<CS, N>, Count>& b) {
  for (std::size_t i = 0; i < Count; ++i) {
    const Bits<CS, N> first = select(cs, swapped, b[i], a[i]);
    b[i] = select(cs, swapped, a[i], b[i]);
    a[i] = first;
  }
}

/// The root of a binary tree above `leaf`. Siblings run from the leaf up, and `index` is the leaf's position, lowest
/// bit first. A node is anything with a `swap_if`, and `hash(left, right)` gives the parent.
template <ConstraintSystem CS, class Node, std::invocable<const Node&, const Node&> Hash>
Node merkle_root(CS& cs, Node leaf, std::type_identity_t<std::span<const Node>> siblings,
                 std::type_identity_t<std::span<const Bit<CS>>> index, Hash hash) {
  if (siblings.size() != index.size())
    throw InputError(
        fmt::format("a Merkle path of {} siblings needs as many index bits, not {}", siblings.size(), index.size()));
  for (std::size_t level = 0; level < siblings.size(); ++level) {
    const auto scope = cs.scope({"level", level});
    Node other = siblings[level];
    swap_if(cs, index[level], leaf, other);
    leaf = hash(leaf, other);
  }
  return leaf;
}

/// The same root, with Poseidon as the hash.
template <ConstraintSystem CS>
Number<CS> merkle_root(CS& cs, const Number<CS>& leaf, std::type_identity_t<std::span<const Number<CS>>> siblings,
                       std::type_identity_t<std::span<const Bit<CS>>> index) {
  return merkle_root(cs, leaf, siblings, index, [&](const Number<CS>& left, const Number<CS>& right) {
    return poseidon(cs, std::array{left, right});
  });
}

}  // namespace grothkit::gadgets
