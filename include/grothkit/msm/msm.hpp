#pragma once

// Multi-scalar multiplication on any backend, and what a backend must have for it.

#include <concepts>
#include <cstddef>
#include <grothkit/core/backend.hpp>
#include <grothkit/curve/point.hpp>
#include <grothkit/field/layout_backend.hpp>
#include <grothkit/msm/options.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace grothkit {

/// A backend with `start_msm(scalars, options, bases...)`: it starts the sums for each list of bases, all over the same
/// scalars, and returns a tuple of handles. A handle's `get(i)` waits for sum i of the batch, by default the first.
template <class B, class G>
concept MsmBackend =
    BasicBackend<B> && Group<G> &&
    requires(const B& backend, SpanOf<B, const typename G::Scalar> scalars, SpanOf<B, const Affine<G>> bases) {
      { std::get<0>(backend.start_msm(scalars, MsmOptions{}, bases)).get() } -> std::same_as<Point<G>>;
      { std::get<0>(backend.start_msm(scalars, MsmOptions{}, bases)).get(0) } -> std::same_as<Point<G>>;
    };

/// Arrays of G's points and scalars, or of types whose `Layout` holds them, on the host or in the memory of B.
template <class B, class G, class Bases, class Scalars>
concept MsmArguments =
    MsmBackend<B, G> && ArrayFor<Bases, B> && ArrayFor<Scalars, B> &&
    std::same_as<ValueOf<ElementOf<Bases>>, Affine<G>> && std::same_as<ValueOf<ElementOf<Scalars>>, typename G::Scalar>;

/// Optional: `start_msm_each<G>(scalars, options, bases)` gives one handle for `options.batch` sums that each have
/// their own bases. Without it, `start_msm` is called for each.
template <class B, class G>
concept MsmEachBackend = MsmBackend<B, G> && requires(const B& backend, SpanOf<B, const typename G::Scalar> scalars,
                                                      SpanOf<B, const Affine<G>> bases) {
  { backend.template start_msm_each<G>(scalars, MsmOptions{}, bases).get(0) } -> std::same_as<Point<G>>;
};

namespace detail {

template <class B, class Bases, class Scalars>
concept SumsInPlace =
    LayoutBackend<B> && ResidentArray<Bases, B> && ResidentArray<Scalars, B> &&
    requires(const B& backend, SpanOf<B, const ElementOf<Scalars>> scalars, SpanOf<B, const ElementOf<Bases>> bases) {
      backend.start_msm(scalars, MsmOptions{}, bases);
    };

/// About how many scalars are not 0, 1 or -1, from a sample. Empty where a sample is not worth taking.
template <class B, class Scalars>
std::optional<std::size_t> estimate_wide_scalars(const B& backend, const Scalars& scalars) {
  const ScalarSample sample{scalars.size()};
  if (sample.size < ScalarSample::least_size) return std::nullopt;
  if constexpr (OnHost<Scalars>) {
    return sample.wide_scalars(
        [&, all = strided(scalars.data(), sample.size)](std::size_t k) { return all.get(k * sample.stride); });
  } else if constexpr (SamplingBackend<B, ElementOf<Scalars>>) {
    if (sample.size < 1 << 18) return std::nullopt;  // the wait would cost more than a better window saves
    const auto some = backend.download_every(scalars.data(), sample.stride, sample.count);
    return sample.wide_scalars([&](std::size_t k) { return strided(some.data(), some.size()).get(k); });
  }
  return std::nullopt;
}

template <class B, class Scalars>
void sample_scalars(const B& backend, const Scalars& scalars, MsmOptions& options) {
  if (options.wide_scalars || options.window != 0) return;
  if (const auto wide = estimate_wide_scalars(backend, scalars)) options.wide_scalars = *wide / options.batch;
}

/// `get(i)` for each sum of a batch. The first waits for the backend, and the host's threads finish the rest.
template <class Get>
auto collect_sums(const Workers& workers, std::size_t batch, Get get) {
  std::vector sums(batch, get(0));
  workers.for_each(batch - 1, [&](std::size_t i) { sums[i + 1] = get(i + 1); });
  return sums;
}

}  // namespace detail

/// `options.batch` sums over the same bases. On a GPU, small ones are much faster together than one by one.
template <class B, class Bases, class Scalars, class G = typename ValueOf<ElementOf<Bases>>::GroupType>
  requires MsmArguments<B, G, Bases, Scalars>
std::vector<Point<G>> msm_batch(const B& backend, const Bases& bases, const Scalars& scalars, MsmOptions options) {
  detail::require_order<G>();
  detail::require_msm_sizes(bases.size(), scalars.size(), options);
  detail::sample_scalars(backend, scalars, options);
  const auto collect = [&](const auto& pending) {
    return detail::collect_sums(backend.workers(), options.batch, [&](std::size_t i) { return pending.get(i); });
  };
  if constexpr (!Foreign<ElementOf<Bases>> && !Foreign<ElementOf<Scalars>>) {
    const detail::Resident<B, typename G::Scalar> resident_scalars{backend, scalars};
    const detail::Resident<B, Affine<G>> resident_bases{backend, bases};
    return collect(std::get<0>(backend.start_msm(resident_scalars.span(), options, resident_bases.span())));
  } else if constexpr (detail::SumsInPlace<B, Bases, Scalars>) {
    const SpanOf<B, const ElementOf<Scalars>> their_scalars = scalars;
    const SpanOf<B, const ElementOf<Bases>> their_bases = bases;
    return collect(std::get<0>(backend.start_msm(their_scalars, options, their_bases)));
  } else {
    const detail::WaitOnError<B> guard{backend};
    const detail::Converted<B, Affine<G>> own_bases{backend, bases};
    const detail::Converted<B, typename G::Scalar> own_scalars{backend, scalars};
    return collect(std::get<0>(backend.start_msm(own_scalars.span(), options, own_bases.span())));
  }
}

/// The sum of scalars[i] * bases[i]. The bases must lie in the subgroup of order r, and may be infinity.
template <class B, class Bases, class Scalars, class G = typename ValueOf<ElementOf<Bases>>::GroupType>
  requires MsmArguments<B, G, Bases, Scalars>
Point<G> msm(const B& backend, const Bases& bases, const Scalars& scalars, const MsmOptions& options = {}) {
  if (options.batch != 1) throw InputError("msm returns one sum; call msm_batch for several");
  return msm_batch(backend, bases, scalars, options)[0];
}

/// `options.batch` sums of one length that each have their own bases: both arrays hold that many lists, one after
/// another. Pad a shorter sum with zero scalars.
template <class B, class Bases, class Scalars, class G = typename ValueOf<ElementOf<Bases>>::GroupType>
  requires MsmArguments<B, G, Bases, Scalars>
std::vector<Point<G>> msm_each(const B& backend, const Bases& bases, const Scalars& scalars, MsmOptions options) {
  detail::require_order<G>();
  const std::size_t size = detail::require_msm_each_sizes(bases.size(), scalars.size(), options);
  detail::sample_scalars(backend, scalars, options);
  const detail::WaitOnError<B> guard{backend};
  const detail::Converted<B, Affine<G>> own_bases{backend, bases};
  const detail::Converted<B, typename G::Scalar> own_scalars{backend, scalars};
  if constexpr (MsmEachBackend<B, G>) {
    const auto pending = backend.template start_msm_each<G>(own_scalars.span(), options, own_bases.span());
    return detail::collect_sums(backend.workers(), options.batch, [&](std::size_t i) { return pending.get(i); });
  } else {
    const std::size_t batch = std::exchange(options.batch, 1), points = size * options.copies;
    const auto start = [&](std::size_t i) {
      return backend.start_msm(own_scalars.span().subspan(i * size, size), options,
                               own_bases.span().subspan(i * points, points));
    };
    std::vector<decltype(start(0))> pending;
    pending.reserve(batch);
    for (std::size_t i = 0; i < batch; ++i) pending.push_back(start(i));
    return detail::collect_sums(backend.workers(), batch, [&](std::size_t i) { return std::get<0>(pending[i]).get(); });
  }
}

/// Queues a sum for each list of bases over the same scalars, which are sorted only once, and returns a tuple of
/// handles whose `get()` waits for the point. An array on the host must stay unchanged until then.
template <BasicBackend B, class Scalars, class... Bases>
  requires(MsmArguments<B, typename ValueOf<ElementOf<Bases>>::GroupType, Bases, Scalars> && ...)
auto start_msm(const B& backend, const Scalars& scalars, const MsmOptions& options, const Bases&... bases) {
  if constexpr (sizeof...(Bases) == 1 && (detail::SumsInPlace<B, Bases, Scalars> && ...)) {
    return backend.start_msm(SpanOf<B, const ElementOf<Scalars>>{scalars}, options,
                             SpanOf<B, const ElementOf<Bases>>{bases}...);
  } else {
    const detail::WaitOnError<B> guard{backend};
    return backend.start_msm(detail::Converted<B, ValueOf<ElementOf<Scalars>>>{backend, scalars}.span(), options,
                             detail::Converted<B, ValueOf<ElementOf<Bases>>>{backend, bases}.span()...);
  }
}

}  // namespace grothkit
