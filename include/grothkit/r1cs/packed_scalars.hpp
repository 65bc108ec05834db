#pragma once

// The scalars of an MSM, given as wires of a packed witness, so that a backend need not expand bits to field elements.

#include <cstddef>
#include <grothkit/msm/msm.hpp>
#include <grothkit/r1cs/witness_view.hpp>

namespace grothkit {

/// The scalars are the values that `wires` would gather, from number `skipped` on. `wires.out` is not set.
template <Prime F>
struct PackedScalars {
  GatherJob<F> wires{};
  std::size_t skipped = 0, count = 0;
  std::size_t most_wide = 0;  ///< no more of them than this are anything but packed bits

  std::size_t size() const noexcept { return count; }
};

/// Optional: with `takes_packed_scalars` set, `start_msm` is given `PackedScalars` in place of a span, if it accepts
/// them. It returns the same types as for a span. Without it, the prover gathers the scalars first.
template <class B, class G>
concept PackedMsmBackend =
    MsmBackend<B, G> && B::takes_packed_scalars &&
    requires(const B& backend, const PackedScalars<typename G::Scalar>& scalars, SpanOf<B, const Affine<G>> bases) {
      backend.start_msm(scalars, MsmOptions{}, bases);
    };

}  // namespace grothkit
