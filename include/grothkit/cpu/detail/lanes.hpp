#pragma once

// Chooses the kind of lanes for a field and a processor; see scalar_lanes.hpp.

#include <cstdint>
#include <grothkit/core/processor.hpp>
#include <grothkit/cpu/detail/ifma_lanes.hpp>
#include <grothkit/cpu/detail/scalar_lanes.hpp>

namespace grothkit::detail {

/// Calls `work(lanes)` with the widest lanes that the instructions allow for F. `Room` is the most that the bounds in
/// one of its products multiply to.
template <Prime F, std::uint64_t Room = 16, class Work>
auto with_lanes([[maybe_unused]] Instructions instructions, Work work) {
  using Spec = typename F::Spec;
  if constexpr (MulxField<Spec>) {
#ifdef GROTHKIT_DETAIL_IFMA
    if constexpr (ifma::Arithmetic<F>::headroom >= Room) {
      if (instructions == Instructions::ifma) return work(ifma::Lanes<F>{});
    }
#endif
    if (instructions != Instructions::portable) return work(ScalarLanes<F, MulxArithmetic<Spec>>{});
  }
  return work(ScalarLanes<F, PortableArithmetic<Spec>>{});
}

/// The element whose product with x, in lanes of kind L, is value * x. With `products` = 2 it makes up for two of them.
template <class L, Prime F>
F as_factor(const F& value, unsigned products = 1) {
  return value * pow(F{2}, products * L::extra_bits);
}

}  // namespace grothkit::detail
