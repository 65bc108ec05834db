#pragma once

// The form that Filecoin's circuits share: a head, then one block for each challenge or sector. A block reads the
// head's wires and no other block's, so witnesses are made in parallel, and the rows of one block stand for those of
// all.

#include <concepts>
#include <cstddef>
#include <grothkit/filecoin/gadgets/path.hpp>
#include <grothkit/r1cs/witness.hpp>
#include <string>

namespace grothkit::filecoin::circuits {

/// The wires before the blocks of which each period of blocks uses its own share: `step` of them, from `first` on.
struct Drift {
  Variable first{};
  std::size_t step = 0;
  std::size_t period = 1;  ///< in blocks
};

/// `head(cs)` returns what the blocks share, with its `drift`. `place(i)` names block i in an error.
template <class T>
concept BlockCircuit = requires(const T& circuit, WitnessOnly<Fr>& cs, std::size_t i) {
  { circuit.head(cs).drift } -> std::convertible_to<Drift>;
  circuit.block(cs, circuit.head(cs), i);
  { circuit.blocks() } -> std::same_as<std::size_t>;
  { circuit.place(i) } -> std::same_as<std::string>;
};

/// The whole circuit, in order.
template <ConstraintSystem CS, BlockCircuit Circuit>
void run(CS& cs, const Circuit& circuit) {
  const auto shared = circuit.head(cs);
  for (std::size_t i = 0; i < circuit.blocks(); ++i) circuit.block(cs, shared, i);
}

}  // namespace grothkit::filecoin::circuits
