// Compiled for compute capability 8.0 whatever the build's own architectures are, and never linked. A build with no
// card is for 7.5, which leaves out the copies to shared memory.

#include <grothkit/cuda/instantiate.cuh>

#include "support/other_curves.hpp"

GROTHKIT_INSTANTIATE_CUDA_GROUP(grothkit::G2Group<grothkit::Bn254>);

#ifdef __CUDA_ARCH__
template <class C>
constexpr bool reads_ahead =
    !std::is_same_v<grothkit::detail::ReadsFor<grothkit::G1Group<C>>, grothkit::detail::DirectReads>;

static_assert(reads_ahead<grothkit::Bls12_381> && reads_ahead<test::EightLimbs>);
static_assert(!reads_ahead<test::SevenLimbs> && !reads_ahead<test::Bw6>);
#endif
