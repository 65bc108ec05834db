#include <grothkit/cuda/instantiate.cuh>

#include "bls12_377.hpp"

GROTHKIT_INSTANTIATE_CUDA(Bls12_377);
