#pragma once

// The NTT of points in place of numbers, and the multiplication of many points that it rests on. The points must be in
// the prime-order subgroup, and in the backend's memory. The work is done in the backend's order, with no wait.

#include <concepts>
#include <cstddef>
#include <functional>
#include <grothkit/core/backend.hpp>
#include <grothkit/poly/detail/group_jobs.hpp>
#include <grothkit/poly/ntt.hpp>
#include <span>

namespace grothkit {

/// The job of all the functions below. On `Cuda`, one .cu file must have GROTHKIT_INSTANTIATE_CUDA_JOB for it.
using detail::GroupJob;

/// An array of affine points that backend B can overwrite where they are.
template <class Array, class B>
concept MutablePointsFor = std::convertible_to<Array&, SpanOf<B, Affine<typename ElementOf<Array>::GroupType>>> &&
                           (JobBackend<B, GroupJob<typename ElementOf<Array>::GroupType>> ||
                            std::same_as<SpanOf<B, ElementOf<Array>>, std::span<ElementOf<Array>>>);

/// Is told how many of a transform's stages are done, and how many it has. It may throw to stop the transform.
using StageCallback = std::function<void(unsigned done, unsigned stages)>;

namespace detail {

template <class Array>
using GroupOf = typename ElementOf<Array>::GroupType;

template <BasicBackend B, Group G>
void run_group_job(const B& backend, GroupJob<G> job) {
  constexpr bool on_host = std::same_as<SpanOf<B, Affine<G>>, std::span<Affine<G>>>;
  if (job.count == 0) return;
  job.shape = on_host ? BatchShape{host_batch, false} : BatchShape{device_batch, true};
  job.map = scalar_split<G>();
  const std::size_t items = ceil_div(job.count, job.shape.size);
  if constexpr (JobBackend<B, GroupJob<G>>) {
    backend.run_each(items, job);
  } else {
    backend.synchronize();
    run_on_host(backend.workers(), items, job);
  }
}

/// points[i] = scale * sum of points[j] (shift root^i)^j. A stage's first block is the only one whose lower half is
/// scaled already, so its twiddles take the scale along, and that costs one multiplication a stage.
template <BasicBackend B, Group G, class F = typename G::Scalar>
void evaluate_points(const B& backend, Affine<G>* points, unsigned log_size, const F& root, const F& shift,
                     const F& scale, const StageCallback& on_stage) {
  using Work = GroupJob<G>;
  const std::size_t size = std::size_t{1} << log_size;
  run_group_job(backend, Work{.step = Work::Step::reverse, .points = points, .count = size, .bits = log_size});
  run_group_job(backend, Work{.points = points, .count = 1, .factor = scale});
  for (unsigned bits = log_size; bits-- > 0;) {
    const std::size_t blocks = std::size_t{1} << bits;
    run_group_job(backend, Work{.step = Work::Step::butterflies,
                                .points = points,
                                .count = size / 2,
                                .bits = bits,
                                .factor = pow(shift, blocks),
                                .ratio = pow(root, blocks),
                                .leading = scale});
    if (!on_stage) continue;
    backend.synchronize();
    on_stage(log_size - bits, log_size);
  }
}

}  // namespace detail

/// points[i] *= scalars[i]. A scalar near zero, on either side, costs little, and 0, 1 and -1 next to nothing.
template <BasicBackend B, MutablePointsFor<B> Points, ResidentArray<B> Scalars>
  requires std::same_as<ElementOf<Scalars>, typename detail::GroupOf<Points>::Scalar>
void multiply_each(const B& backend, Points&& points, const Scalars& scalars) {
  detail::require_same_size(points.size(), scalars.size(), "multiply_each");
  detail::run_group_job(backend, GroupJob<detail::GroupOf<Points>>{
                                     .points = points.data(), .count = points.size(), .scalars = scalars.data()});
}

/// points[i] *= scalar * ratio^i.
template <BasicBackend B, MutablePointsFor<B> Points>
void multiply_each(const B& backend, Points&& points, const typename detail::GroupOf<Points>::Scalar& scalar,
                   const typename detail::GroupOf<Points>::Scalar& ratio = 1) {
  detail::run_group_job(backend,
                        GroupJob<detail::GroupOf<Points>>{
                            .points = points.data(), .count = points.size(), .factor = scalar, .ratio = ratio});
}

/// Replaces coefficients by the polynomial's values on `domain`, which may be a coset. Both are in natural order.
template <BasicBackend B, MutablePointsFor<B> Points>
void group_ntt(const B& backend, const Domain<typename detail::GroupOf<Points>::Scalar>& domain, Points&& points,
               const StageCallback& on_stage = {}) {
  using F = typename detail::GroupOf<Points>::Scalar;
  detail::require_domain_size(domain, points.size());
  detail::evaluate_points(backend, points.data(), domain.log_size(), domain.root(), domain.shift(), F::one(), on_stage);
}

/// Replaces values on `domain` by the coefficients of the polynomial through them.
template <BasicBackend B, MutablePointsFor<B> Points>
void inverse_group_ntt(const B& backend, const Domain<typename detail::GroupOf<Points>::Scalar>& domain,
                       Points&& points, const StageCallback& on_stage = {}) {
  using F = typename detail::GroupOf<Points>::Scalar;
  detail::require_domain_size(domain, points.size());
  detail::evaluate_points(backend, points.data(), domain.log_size(), domain.root().inverse(), F::one(),
                          domain.inverse_size(), on_stage);
  if (domain.shift() != F::one()) multiply_each(backend, points, F::one(), domain.inverse_shift());
}

}  // namespace grothkit

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are keywords and types
#define GROTHKIT_DETAIL_POINTS(how, C)                         \
  how struct grothkit::detail::GroupJob<grothkit::G1Group<C>>; \
  how struct grothkit::detail::GroupJob<grothkit::G2Group<C>>
// NOLINTEND(bugprone-macro-parentheses)

// The CMake target grothkit::compiled defines this, and has the instantiations. A kernel needs its own.
#if defined(GROTHKIT_COMPILED) && !defined(__CUDACC__)
#include <grothkit/curves/bls12_381.hpp>
#include <grothkit/curves/bn254.hpp>

GROTHKIT_DETAIL_POINTS(extern template, grothkit::Bn254);
GROTHKIT_DETAIL_POINTS(extern template, grothkit::Bls12_381);
#endif
