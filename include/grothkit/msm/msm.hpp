#pragma once

#include <fmt/core.h>

#include <concepts>
#include <cstddef>
#include <grothkit/core/backend.hpp>
#include <grothkit/curve/point.hpp>
#include <grothkit/field/detail/strided.hpp>
#include <grothkit/msm/detail/windows.hpp>
#include <tuple>

namespace grothkit {

struct MsmOptions {
  static constexpr unsigned min_window = 2, max_window = 22;

  /// The most bits in a Pippenger window; 0 lets the backend choose for each MSM.
  unsigned window = 0;
};

/// A backend with `start_msm(scalars, options, bases...)`: it starts one sum for each list of bases, all over the same
/// scalars, and returns a tuple of handles whose `get()` waits for the point.
template <class B, class G>
concept MsmBackend =
    BasicBackend<B> && Group<G> &&
    requires(const B& backend, SpanOf<B, const typename G::Scalar> scalars, SpanOf<B, const Affine<G>> bases) {
      { std::get<0>(backend.start_msm(scalars, MsmOptions{}, bases)).get() } -> std::same_as<Point<G>>;
    };

namespace detail {

inline void require_msm_sizes(std::size_t bases, std::size_t scalars) {
  if (bases != scalars)
    throw InputError(
        fmt::format("an MSM needs one scalar for each base but got {} bases and {} scalars", bases, scalars));
}

template <Prime F>
Windows choose_windows(std::size_t scalars, const MsmOptions& options, double bucket_cost, unsigned max_width) {
  if (options.window == 0) return Windows::cheapest(F::bits, scalars, bucket_cost, max_width);
  if (options.window < MsmOptions::min_window || options.window > MsmOptions::max_window)
    throw InputError(fmt::format("an MSM window must have {} to {} bits, not {}", MsmOptions::min_window,
                                 MsmOptions::max_window, options.window));
  return Windows::cover(F::bits, options.window);
}

}  // namespace detail

/// The sum of scalars[i] * bases[i]. Each array may be on the host or in the backend's memory, and may be of another
/// library's type that has a `Layout`. The bases must lie in the subgroup of order r, and may be infinity.
template <BasicBackend B, ArrayFor<B> Bases, ArrayFor<B> Scalars,
          Group G = typename ValueOf<ElementOf<Bases>>::GroupType>
  requires MsmBackend<B, G> && std::same_as<ValueOf<ElementOf<Bases>>, Affine<G>> &&
           std::same_as<ValueOf<ElementOf<Scalars>>, typename G::Scalar>
Point<G> msm(const B& backend, const Bases& bases, const Scalars& scalars, const MsmOptions& options = {}) {
  detail::require_msm_sizes(bases.size(), scalars.size());
  if constexpr (Foreign<ElementOf<Bases>> || Foreign<ElementOf<Scalars>>) {
    return strided_msm(backend, detail::strided_for<B>(bases), detail::strided_for<B>(scalars), options);
  } else {
    const detail::Resident<B, typename G::Scalar> resident_scalars{backend, scalars};
    const detail::Resident<B, Affine<G>> resident_bases{backend, bases};
    return std::get<0>(backend.start_msm(resident_scalars.span(), options, resident_bases.span())).get();
  }
}

/// Starts a sum for each list of bases over the same scalars, which are sorted only once, and returns a tuple of
/// handles whose `get()` waits for the point. All arrays are in the backend's memory.
template <BasicBackend B, ResidentArray<B> Scalars, ResidentArray<B>... Bases>
  requires(MsmBackend<B, typename ElementOf<Bases>::GroupType> && ...)
auto start_msm(const B& backend, const Scalars& scalars, const MsmOptions& options, const Bases&... bases) {
  return backend.start_msm(SpanOf<B, const ElementOf<Scalars>>{scalars}, options,
                           SpanOf<B, const ElementOf<Bases>>{bases}...);
}

}  // namespace grothkit
