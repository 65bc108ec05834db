#pragma once

// Defines the kernels. Use these macros at global scope, once in the program for each field and group:
//
//   #include <grothkit/cuda/instantiate.cuh>
//   #include <grothkit/curves/bn254.hpp>
//   GROTHKIT_INSTANTIATE_CUDA(grothkit::Bn254);

#include <grothkit/cuda/cuda.hpp>
#include <grothkit/cuda/kernels/jobs.cuh>
#include <grothkit/cuda/kernels/ntt.cuh>
#include <grothkit/cuda/kernels/points.cuh>
#include <grothkit/cuda/kernels/sort_digits.cuh>
#include <grothkit/cuda/kernels/vectors.cuh>
#include <grothkit/poly/detail/derivative.hpp>

/// For `run_each` with a job of this type, in files that nvcc does not compile.
#define GROTHKIT_INSTANTIATE_CUDA_JOB(...) template struct grothkit::detail::JobLauncher<__VA_ARGS__>

/// For NTTs over a prime field, and for MSMs with scalars from it.
#define GROTHKIT_INSTANTIATE_CUDA_FIELD(...)                               \
  GROTHKIT_INSTANTIATE_CUDA_JOB(grothkit::detail::DegreeJob<__VA_ARGS__>); \
  template struct grothkit::detail::FieldLaunchers<__VA_ARGS__>

/// For MSMs in a group such as `grothkit::G1Group<Curve>`. Its scalar field must be instantiated too.
#define GROTHKIT_INSTANTIATE_CUDA_GROUP(...) template struct grothkit::detail::GroupLaunchers<__VA_ARGS__>

/// For proofs on a pairing curve. The group NTT and the polynomial operations have kernels of their own.
#define GROTHKIT_INSTANTIATE_CUDA(Curve)                     \
  GROTHKIT_INSTANTIATE_CUDA_FIELD(Curve::Fr);                \
  GROTHKIT_INSTANTIATE_CUDA_GROUP(grothkit::G1Group<Curve>); \
  GROTHKIT_INSTANTIATE_CUDA_GROUP(grothkit::G2Group<Curve>)
