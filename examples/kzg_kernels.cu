// The group NTT's kernel, for kzg.cpp.

#include <grothkit/cuda/instantiate.cuh>
#include <grothkit/curves/bls12_381.hpp>
#include <grothkit/poly/group_ntt.hpp>

GROTHKIT_INSTANTIATE_CUDA_JOB(grothkit::GroupJob<grothkit::G1Group<grothkit::Bls12_381>>);
