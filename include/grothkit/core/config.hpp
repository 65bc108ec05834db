#pragma once

// The version, and the macros that let one function compile for both the host and a device.

#define GROTHKIT_VERSION "0.2.0"

// Define GROTHKIT_NO_ASSEMBLY, in every file of a program, to keep the host's arithmetic to plain C++.
#if defined(__x86_64__) && !defined(__CUDA_ARCH__) && !defined(GROTHKIT_NO_ASSEMBLY)
#define GROTHKIT_DETAIL_X86
#endif

/// Marks a function that runs on both the host and the device.
#ifdef __CUDACC__
#define GROTHKIT_HD __host__ __device__
#else
#define GROTHKIT_HD
#endif

// Device code keeps limbs in registers only when it is inlined and unrolled. On the host, copies of the multiplier in
// every formula would multiply build times and gain nothing, so it stays out of line there. A leaf is one such
// function with all that it calls inlined.
#if defined(__CUDA_ARCH__)
#define GROTHKIT_INLINE __host__ __device__ __forceinline__
#define GROTHKIT_OUTLINE __host__ __device__ __noinline__
#define GROTHKIT_HOST_OUTLINE GROTHKIT_INLINE
#define GROTHKIT_HOST_LEAF GROTHKIT_INLINE
#define GROTHKIT_UNROLL _Pragma("unroll")
#define GROTHKIT_NO_UNROLL _Pragma("unroll 1")
#else
#define GROTHKIT_INLINE GROTHKIT_HD inline
#define GROTHKIT_OUTLINE GROTHKIT_HD
#define GROTHKIT_HOST_OUTLINE GROTHKIT_HD __attribute__((noinline))
#define GROTHKIT_HOST_LEAF GROTHKIT_HD __attribute__((noinline, flatten))
#define GROTHKIT_NO_UNROLL
#if defined(__CUDACC__)
#define GROTHKIT_UNROLL
#else
#define GROTHKIT_UNROLL _Pragma("GCC unroll 16")
#endif
#endif
