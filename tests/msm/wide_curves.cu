#include <grothkit/cuda/instantiate.cuh>

#include "support/other_curves.hpp"

GROTHKIT_INSTANTIATE_CUDA_GROUP(grothkit::G1Group<test::SevenLimbs>);
GROTHKIT_INSTANTIATE_CUDA_GROUP(grothkit::G1Group<test::EightLimbs>);
