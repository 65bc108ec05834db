#pragma once

// One thread's work for `PreparedBases`, on the host or a device.

#include <cstddef>
#include <grothkit/msm/detail/point_layout.hpp>

namespace grothkit::detail {

/// out[i * copies + j] = 2^(j * shift) bases[i].
template <Group G>
struct ShiftedCopiesJob {
  const Affine<G>* bases = nullptr;
  Affine<G>* out = nullptr;
  std::size_t count = 0;
  unsigned copies = 1, shift = 0;

  template <class Layout = WholePoints<G>>
  GROTHKIT_INLINE void run(std::size_t i) const {
    Affine<typename Layout::Work> copy = Layout::load(bases[i]);
    Layout::store(out[i * copies], copy);
    GROTHKIT_NO_UNROLL
    for (unsigned j = 1; j < copies; ++j) {
      Point<typename Layout::Work> point = copy;
      GROTHKIT_NO_UNROLL
      for (unsigned bit = 0; bit < shift; ++bit) point = point.doubled();
      copy = point.to_affine();
      Layout::store(out[i * copies + j], copy);
    }
  }
};

}  // namespace grothkit::detail
