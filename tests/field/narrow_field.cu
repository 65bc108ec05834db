#include <grothkit/cuda/instantiate.cuh>

#include "support/fields.hpp"

GROTHKIT_INSTANTIATE_CUDA_FIELD(grothkit::PrimeField<test::BabyBear>);
