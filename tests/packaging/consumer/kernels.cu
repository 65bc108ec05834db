#include <grothkit/cuda/instantiate.cuh>
#include <grothkit/curves/bn254.hpp>

GROTHKIT_INSTANTIATE_CUDA_FIELD(grothkit::Bn254::Fr);
