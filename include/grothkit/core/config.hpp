#pragma once

#define GROTHKIT_VERSION "0.1.0"

/// Marks a function that runs on both the host and the device.
#ifdef __CUDACC__
#define GROTHKIT_HD __host__ __device__
#else
#define GROTHKIT_HD
#endif

// Device code keeps limbs in registers only when it is inlined and unrolled. The host compiler inlines as it sees fit:
// forcing it there multiplies build times and gains nothing.
#if defined(__CUDA_ARCH__)
#define GROTHKIT_INLINE __host__ __device__ __forceinline__
#define GROTHKIT_OUTLINE __host__ __device__ __noinline__
#define GROTHKIT_UNROLL _Pragma("unroll")
#define GROTHKIT_NO_UNROLL _Pragma("unroll 1")
#else
#define GROTHKIT_INLINE GROTHKIT_HD inline
#define GROTHKIT_OUTLINE GROTHKIT_HD
#define GROTHKIT_NO_UNROLL
#if defined(__CUDACC__)
#define GROTHKIT_UNROLL
#else
#define GROTHKIT_UNROLL _Pragma("GCC unroll 16")
#endif
#endif
