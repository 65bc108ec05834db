#include <grothkit/cuda/instantiate.cuh>

#include "support/other_curves.hpp"

GROTHKIT_INSTANTIATE_CUDA_FIELD(test::Bw6::Fr);
GROTHKIT_INSTANTIATE_CUDA_GROUP(grothkit::G1Group<test::Bw6>);
