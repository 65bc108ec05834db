#include <grothkit/cuda/instantiate_polynomials.cuh>

#include "fingerprint.hpp"

GROTHKIT_INSTANTIATE_CUDA_MAP(Fingerprint, Fr, Fr, Fr);
