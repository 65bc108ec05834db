#pragma once

// Defines the kernels of <grothkit/poly/polynomials.hpp>. Use these macros at global scope, once in the program for
// each field and each function of your own:
//
//   #include <grothkit/cuda/instantiate_polynomials.cuh>
//   GROTHKIT_INSTANTIATE_CUDA_POLYNOMIALS(MyCurve::Fr);
//   GROTHKIT_INSTANTIATE_CUDA_MAP(MyFunction, MyCurve::Fr, MyCurve::Fr, MyCurve::Fr);

#include <grothkit/cuda/kernels/jobs.cuh>
#include <grothkit/poly/detail/vector_jobs.hpp>

/// For `map_each`. The arguments are the function's type, the output's element, and each input's element.
#define GROTHKIT_INSTANTIATE_CUDA_MAP(...) GROTHKIT_DETAIL_VECTOR_JOB(MapJob<__VA_ARGS__>)

/// For all other operations over a field. Those that transform also need `GROTHKIT_INSTANTIATE_CUDA_FIELD`.
#define GROTHKIT_INSTANTIATE_CUDA_POLYNOMIALS(...)                                                       \
  GROTHKIT_INSTANTIATE_CUDA_MAP(grothkit::detail::Unchanged<__VA_ARGS__>, __VA_ARGS__, __VA_ARGS__);     \
  GROTHKIT_INSTANTIATE_CUDA_MAP(grothkit::detail::PlusConstant<__VA_ARGS__>, __VA_ARGS__, __VA_ARGS__);  \
  GROTHKIT_INSTANTIATE_CUDA_MAP(grothkit::detail::TimesConstant<__VA_ARGS__>, __VA_ARGS__, __VA_ARGS__); \
  GROTHKIT_DETAIL_BINARY_MAP(Difference, __VA_ARGS__);                                                   \
  GROTHKIT_DETAIL_BINARY_MAP(ReplaceAtZero, __VA_ARGS__);                                                \
  GROTHKIT_DETAIL_STEP(SumStep, __VA_ARGS__);                                                            \
  GROTHKIT_DETAIL_STEP(ProductStep, __VA_ARGS__);                                                        \
  GROTHKIT_DETAIL_STEP(HornerStep, __VA_ARGS__);                                                         \
  GROTHKIT_DETAIL_VECTOR_JOB(InnerProductJob<__VA_ARGS__>);                                              \
  GROTHKIT_DETAIL_VECTOR_JOB(PowersJob<__VA_ARGS__>);                                                    \
  GROTHKIT_DETAIL_VECTOR_JOB(InvertJob<__VA_ARGS__>);                                                    \
  GROTHKIT_DETAIL_VECTOR_JOB(BitReverseJob<__VA_ARGS__>);                                                \
  GROTHKIT_DETAIL_VECTOR_JOB(BarycentricJob<__VA_ARGS__>);                                               \
  GROTHKIT_DETAIL_VECTOR_JOB(                                                                            \
      FoldJob<grothkit::detail::Fraction<__VA_ARGS__>, grothkit::detail::FractionStep<__VA_ARGS__>>)

#define GROTHKIT_DETAIL_VECTOR_JOB(...) template struct grothkit::detail::JobLauncher<grothkit::detail::__VA_ARGS__>

#define GROTHKIT_DETAIL_BINARY_MAP(Function, ...) \
  GROTHKIT_INSTANTIATE_CUDA_MAP(grothkit::detail::Function<__VA_ARGS__>, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__)

#define GROTHKIT_DETAIL_STEP(Step, ...)                                                  \
  GROTHKIT_DETAIL_BINARY_MAP(Step, __VA_ARGS__);                                         \
  GROTHKIT_DETAIL_VECTOR_JOB(FoldJob<__VA_ARGS__, grothkit::detail::Step<__VA_ARGS__>>); \
  GROTHKIT_DETAIL_VECTOR_JOB(ScanJob<__VA_ARGS__, grothkit::detail::Step<__VA_ARGS__>>)
