#include <grothkit/cuda/instantiate.cuh>

#include "support/other_curves.hpp"

GROTHKIT_INSTANTIATE_CUDA_FIELD(test::Secp256k1::Fr);
GROTHKIT_INSTANTIATE_CUDA_GROUP(grothkit::G1Group<test::Secp256k1>);
GROTHKIT_INSTANTIATE_CUDA_FIELD(test::P256::Fr);
GROTHKIT_INSTANTIATE_CUDA_GROUP(grothkit::G1Group<test::P256>);
