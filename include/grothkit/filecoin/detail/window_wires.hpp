#pragma once

// One thread's work in making a WindowPoSt's witness on a device. It writes the wires that circuits/post.hpp allocates,
// in the same order, and the tests compare the two.

#include <cstddef>
#include <cstdint>
#include <grothkit/core/sizes.hpp>
#include <grothkit/filecoin/circuit.hpp>

namespace grothkit::filecoin::detail {

using grothkit::detail::lesser;

/// A Poseidon hash with the wires of its gadget.
struct FlatPoseidon {
  static constexpr unsigned full_rounds = 8, widest = 9;

  const Fr* constants = nullptr;  ///< see `Poseidon::constants`
  unsigned width = 0, partial_rounds = 0;

  /// An S-box has four, but three in the first round, where the tag's has none. The digest has one.
  GROTHKIT_INLINE std::size_t wires() const { return 4 * (full_rounds * width + partial_rounds) - width - 2; }

  /// Hashes `state` from its element 1 on. It writes the wires at `out`, and moves that on.
  GROTHKIT_OUTLINE Fr run(Fr (&state)[widest], Fr*& out) const {
    const Fr* next = constants;
    Fr boxed[widest];
    boxed[0] = *next++;
    for (unsigned i = 1; i < width; ++i) state[i] += Fr{*next++};
    for (unsigned round = 0;; ++round) {
      for (unsigned i = round == 0 ? 1 : 0; i < width; ++i) boxed[i] = sbox(state[i], *next++, round != 0, out);
      if (round + 1 == full_rounds) return *out++ = dot(next, boxed);
      for (unsigned i = 0; i < width; ++i) state[i] = dot(next, boxed);
      for (unsigned partial = 0; round + 1 == full_rounds / 2 && partial < partial_rounds; ++partial) {
        const Fr first = state[0] = sbox(state[0], *next++, true, out);
        state[0] = dot(next, state);
        for (unsigned i = 1; i < width; ++i) state[i] += product(first, *next++);
      }
    }
  }

 private:
  // One copy of the multiplier serves the whole kernel.
  static GROTHKIT_OUTLINE Fr product(Fr a, Fr b) { return a * b; }

  static GROTHKIT_INLINE Fr sbox(Fr x, Fr key, bool has_wire, Fr*& out) {
    const Fr square = product(x, x), fourth = product(square, square);
    if (has_wire) *out++ = x;
    *out++ = square;
    *out++ = fourth;
    return *out++ = product(fourth, x) + key;
  }

  GROTHKIT_INLINE Fr dot(const Fr*& row, const Fr* values) const {
    Fr sum;
    GROTHKIT_NO_UNROLL
    for (unsigned i = 0; i < width; ++i) sum += product(*row++, values[i]);
    return sum;
  }
};

/// An item is one path of a sector's block, or the commitments that open the block.
struct WindowWires {
  static constexpr std::size_t host_grain = 1;

  FlatPoseidon of_two, of_eight;
  /// For each sector: comm_r_last, comm_c and comm_r, and for each path its leaf and its siblings.
  const Fr* given = nullptr;
  const std::uint64_t* indices = nullptr;  ///< for each sector, of each path
  std::size_t sectors = 0, blocks = 0;     ///< the blocks beyond the sectors repeat the last
  std::size_t paths = 0;                   ///< of a sector
  unsigned index_bits = 0;                 ///< three for each level, and one for a last level with two children
  Fr* wires = nullptr;
  std::uint32_t* refuted = nullptr;  ///< for each sector; it becomes 1 if a commitment or a path is wrong

  GROTHKIT_INLINE std::size_t path_values() const { return 1 + index_bits / 3 * 7 + index_bits % 3; }
  GROTHKIT_INLINE std::size_t sector_values() const { return 3 + paths * path_values(); }

  /// A level has its bits, its siblings, the choices that order its children, and their hash.
  GROTHKIT_INLINE std::size_t path_wires() const {
    return 1 + index_bits / 3 * (3 + 7 + 22 + of_eight.wires()) + index_bits % 3 * (1 + 1 + 2 + of_two.wires());
  }

  GROTHKIT_INLINE std::size_t block_wires() const { return 3 + of_two.wires() + paths * path_wires(); }

  /// There is an item for each input but the constant. The blocks' other wires follow all inputs.
  GROTHKIT_INLINE std::size_t items() const { return blocks * (1 + paths); }
  GROTHKIT_INLINE std::size_t block_start(std::size_t block) const { return 1 + items() + block * block_wires(); }

  // Neighbouring items have the same part of their blocks, which keeps a warp together.
  GROTHKIT_INLINE void run(std::size_t item) const {
    const std::size_t block = item % blocks, part = item / blocks, sector = lesser(block, sectors - 1);
    const Fr* own = given + sector * sector_values();
    Fr& input = wires[1 + block * (1 + paths) + part];
    Fr* out = wires + block_start(block);
    if (item == 0) wires[0] = Fr::one();
    if (part == 0) {
      for (unsigned i = 0; i < 3; ++i) *out++ = own[i];
      input = own[2];
      Fr state[FlatPoseidon::widest]{{}, own[1], own[0]};
      if (of_two.run(state, out) != own[2]) refuted[sector] = 1;
      return;
    }
    const std::size_t path = part - 1;
    const std::uint64_t index = indices[sector * paths + path];
    input = Fr{index};
    if (climb(own + 3 + path * path_values(), index, out + 3 + of_two.wires() + path * path_wires()) != own[0])
      refuted[sector] = 1;
  }

 private:
  using Children = Fr[FlatPoseidon::widest];

  static GROTHKIT_INLINE Fr bit(bool value) { return value ? Fr::one() : Fr{}; }

  /// Returns the root.
  GROTHKIT_INLINE Fr climb(const Fr* path, std::uint64_t index, Fr* out) const {
    Fr node = *out++ = *path++;
    GROTHKIT_NO_UNROLL
    for (unsigned below = 0; below < index_bits; below += 3) {
      const bool eight = index_bits - below >= 3;
      const unsigned siblings = eight ? 7 : 1, digit = static_cast<unsigned>(index >> below) & siblings;
      for (unsigned i = 0; i < (eight ? 3U : 1U); ++i) *out++ = bit((digit >> i & 1) != 0);
      for (unsigned i = 0; i < siblings; ++i) *out++ = path[i];
      Children state;
      if (eight) {
        insert_among_seven(node, digit, path, state, out);
      } else {
        *out++ = state[1] = digit != 0 ? path[0] : node;
        *out++ = state[2] = digit != 0 ? node : path[0];
      }
      path += siblings;
      node = (eight ? of_eight : of_two).run(state, out);
    }
    return node;
  }

  /// As the gadget of that name. The children go to `state` from its element 1 on.
  static GROTHKIT_INLINE void insert_among_seven(const Fr& node, unsigned digit, const Fr* siblings, Children& state,
                                                 Fr*& out) {
    const unsigned low = digit % 4;
    *out++ = bit(low == 0);
    *out++ = bit(low == 3);
    GROTHKIT_NO_UNROLL
    for (unsigned place = 0; place < 8; ++place) {
      const Fr node_earlier = siblings[place == 0 ? 0 : place - 1], node_later = siblings[place == 7 ? 6 : place];
      if (place % 4 == 1) *out++ = low % 2 != 0 ? node : node_earlier;
      if (place % 4 == 2) *out++ = low % 2 != 0 ? node_later : node;
      *out++ = low == place % 4 ? node : low > place % 4 ? node_later : node_earlier;
      *out++ = state[1 + place] = digit == place ? node : digit > place ? node_later : node_earlier;
    }
  }
};

}  // namespace grothkit::filecoin::detail
