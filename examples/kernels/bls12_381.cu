// The one file of a program that nvcc must compile for this curve; everything else is plain C++.

#include <grothkit/cuda/instantiate.cuh>
#include <grothkit/curves/bls12_381.hpp>

GROTHKIT_INSTANTIATE_CUDA(grothkit::Bls12_381);
