#pragma once

// The benchmarks' circuit of SHA-256 compressions.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <grothkit/gadgets/gadgets.hpp>

namespace cli {

/// Compresses the last state, twice over, into itself, and makes one word of the result public.
struct Sha256Chain {
  static constexpr std::size_t constraints_per_block = 26416;

  std::size_t blocks;
  std::uint64_t seed;

  template <grothkit::ConstraintSystem CS>
  void operator()(CS& cs) const {
    namespace gadgets = grothkit::gadgets;
    gadgets::Sha256State<CS> state;
    for (std::size_t i = 0; i < 8; ++i) state[i] = gadgets::Word<CS>::allocate(cs, seed >> i);
    for (std::size_t i = 0; i < blocks; ++i) {
      const auto scope = cs.scope({"block", i});
      std::array<gadgets::Word<CS>, 16> block;
      std::ranges::copy(state, std::ranges::copy(state, block.begin()).out);
      state = gadgets::sha256_compress(cs, state, block);
    }
    gadgets::make_public(cs, state[0]);
  }

  grothkit::CircuitSize size() const {
    const std::size_t constraints = 257 + blocks * constraints_per_block;
    return {constraints, 2, constraints};
  }
};

}  // namespace cli
