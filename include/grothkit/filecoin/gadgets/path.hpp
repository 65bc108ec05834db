#pragma once

// Merkle paths, and the naming of what is wrong with one.

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <grothkit/filecoin/detail/tree.hpp>
#include <grothkit/filecoin/gadgets/poseidon.hpp>
#include <grothkit/filecoin/gadgets/sha256.hpp>
#include <grothkit/filecoin/job.hpp>
#include <span>
#include <string_view>
#include <vector>

namespace grothkit::filecoin::gadgets {

/// A circuit computes every hash of its vanilla proof anyway, so it is also what checks them, and says which one fails.
/// Matrices are recorded from blank values, with no such checks.
struct Judge {
  bool is_strict = true;

  template <class... Arguments>
  void expect(bool holds, fmt::format_string<const Arguments&...> otherwise, const Arguments&... arguments) const {
    if (is_strict && !holds) throw UnsatisfiedError(fmt::format(otherwise, arguments...));
  }
};

/// The children of a node: seven siblings, with `node` among them at the index that the three bits spell.
template <ConstraintSystem CS>
std::array<Element, 8> insert_among_seven(CS& cs, const Element& node, std::span<const Bit<CS>> bits,
                                          std::span<const Element> siblings) {
  const Bit<CS> low_are_0 = bit_and(cs, ~bits[1], ~bits[0]), low_are_3 = bit_and(cs, bits[1], bits[0]);
  std::array<Element, 8> children;
  for (std::size_t place = 0; place < 8; ++place) {
    // A place has the sibling of its own number if the node goes in after it, and the one before if the node goes
    // earlier.
    const Element &node_earlier = siblings[place == 0 ? 0 : place - 1], &node_later = siblings[place == 7 ? 6 : place];
    Element child;  // supposing that the node is in this place's half
    if (place % 4 == 0) {
      child = pick(cs, low_are_0, node, node_later);
    } else if (place % 4 == 1) {
      child = pick(cs, bits[1], node_later, pick(cs, bits[0], node, node_earlier));
    } else if (place % 4 == 2) {
      child = pick(cs, bits[1], pick(cs, bits[0], node_later, node), node_earlier);
    } else {
      child = pick(cs, low_are_3, node, node_earlier);
    }
    children[place] = place < 4 ? pick(cs, bits[2], node_later, child) : pick(cs, bits[2], child, node_earlier);
  }
  return children;
}

/// One level up a tree.
template <ConstraintSystem CS>
Element parent_of(CS& cs, const detail::Tree& tree, const Element& node, std::span<const Bit<CS>> bits,
                  std::span<const Element> siblings) {
  if (bits.size() == 3) return poseidon(cs, insert_among_seven<CS>(cs, node, bits, siblings));
  const Element left = pick(cs, bits[0], siblings[0], node), right = pick(cs, bits[0], node, siblings[0]);
  return tree.is_data ? sha254(cs, left, right) : poseidon(cs, std::array{left, right});
}

/// That `leaf` is under `root`, at an index that becomes a public value. `what` names the leaf.
template <ConstraintSystem CS>
void open_at_public_index(CS& cs, const Judge& judge, const detail::Tree& tree, const Element& leaf, const Path& path,
                          const Element& root, std::string_view what) {
  const auto scope = cs.scope(what);
  judge.expect(leaf.value == path.leaf, "{} is wrong: it does not give the leaf that its path opens", what);
  std::vector<Bit<CS>> index;
  std::span<const Fr> siblings{path.siblings};
  Element node = leaf;
  for (std::size_t level = 0; level < tree.levels(); ++level) {
    const std::size_t below = tree.bits_below(level), count = tree.arity(level) - 1;
    append_bits(cs, index, path.index >> below, tree.bits_at(level));
    node = parent_of<CS>(cs, tree, node, std::span{index}.subspan(below), allocate_each(cs, siblings.first(count)));
    siblings = siblings.subspan(count);
  }
  const Packed<CS> packed{index};
  equate(cs, packed.sum, cs.allocate_input(packed.value), "index");
  equate(cs, node.wire, root.wire, "root");
  judge.expect(node.value == root.value, "the path of {} is wrong: it does not lead to its tree's root", what);
}

/// The same at an index that the circuit already has, through as many levels as that has bits for.
template <ConstraintSystem CS>
void open_at(CS& cs, const Judge& judge, const detail::Tree& tree, const Element& leaf, std::span<const Bit<CS>> index,
             std::span<const Element> siblings, const Element& root, std::string_view what) {
  const auto scope = cs.scope(what);
  Element node = leaf;
  for (std::size_t level = 0; tree.bits_below(level) < index.size(); ++level) {
    node = parent_of<CS>(cs, tree, node, index.subspan(tree.bits_below(level), tree.bits_at(level)), siblings);
    siblings = siblings.subspan(tree.arity(level) - 1);
  }
  equate(cs, node.wire, root.wire, "root");
  judge.expect(node.value == root.value, "the path of {} is wrong: it does not lead to its tree's root", what);
}

}  // namespace grothkit::filecoin::gadgets
