#pragma once

// The steps of an NTT over a group, as one job, so that a group needs one instantiation and one kernel.

#include <cstddef>
#include <grothkit/core/sizes.hpp>
#include <grothkit/poly/detail/ntt_pass.hpp>
#include <grothkit/poly/detail/point_batch.hpp>

namespace grothkit::detail {

/// An item is a batch of `shape.size` of the `count` points or pairs.
template <Group G>
struct GroupJob {
  using Scalar = typename G::Scalar;
  static constexpr std::size_t host_grain = 4;

  enum class Step {
    reverse,   ///< puts the 2^bits points in bit-reversed order
    multiply,  ///< multiplies point j by scalars[j], or without them by factor * ratio^j
    /// In each of 2^bits blocks, takes the points j of its halves, (a, b), to (a + wb, a - wb). w is factor * ratio^j,
    /// times `leading` in the first block. Neighbouring items share j, so those with w = 1 finish together.
    butterflies
  };

  Step step = Step::multiply;
  Affine<G>* points = nullptr;
  std::size_t count = 0;
  unsigned bits = 0;
  const Scalar* scalars = nullptr;
  Scalar factor = Scalar::one(), ratio = Scalar::one(), leading = Scalar::one();
  BatchShape shape{};
  ScalarSplit<G> map{};

  GROTHKIT_HD void run(std::size_t item) const;
};

template <Group G>
GROTHKIT_HD void GroupJob<G>::run(std::size_t item) const {
  using Batch = PointBatch<G>;
  const std::size_t first = item * shape.size;
  const auto size = static_cast<unsigned>(lesser<std::size_t>(shape.size, count - first));
  if (step == Step::reverse) {
    for (std::size_t i = first; i < first + size; ++i) {
      const std::size_t j = reverse_bits(i, bits);
      if (i >= j) continue;
      const Affine<G> point = points[i];
      points[i] = points[j];
      points[j] = point;
    }
    return;
  }

  const std::size_t last_block = (std::size_t{1} << bits) - 1, half = step == Step::butterflies ? count >> bits : 0;
  Affine<G>* places[Batch::capacity];
  Affine<G> products[Batch::capacity];
  Scalar weights[Batch::capacity];
  Scalar weight = scalars != nullptr ? factor : factor * pow(ratio, first >> bits);
  GROTHKIT_NO_UNROLL
  for (unsigned i = 0; i < size; ++i) {
    const std::size_t block = (first + i) & last_block;
    places[i] = points + 2 * half * block + ((first + i) >> bits);
    products[i] = places[i][half];
    weights[i] = block == 0 ? weight * leading : weight;
    if (block == last_block) weight *= ratio;
  }
  Batch::multiply(products, scalars != nullptr ? scalars + first : weights, size, map, shape.aligned);
  if (step == Step::multiply) {
    for (unsigned i = 0; i < size; ++i) *places[i] = products[i];
    return;
  }

  Affine<G> sums[Batch::capacity];
  GROTHKIT_NO_UNROLL
  for (unsigned side = 2; side-- > 0;) {
    for (unsigned i = 0; i < size; ++i) {
      sums[i] = *places[i];
      products[i] = -products[i];
    }
    Batch::add(sums, products, size);
    for (unsigned i = 0; i < size; ++i) places[i][side * half] = sums[i];
  }
}

}  // namespace grothkit::detail
