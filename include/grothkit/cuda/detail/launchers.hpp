#pragma once

// The kernels' launchers, declared for any C++ file. <grothkit/cuda/instantiate.cuh> defines them.

#include <cstddef>
#include <cstdint>
#include <grothkit/cuda/detail/bucket_slices.hpp>
#include <grothkit/cuda/detail/device_queue.hpp>
#include <grothkit/msm/detail/bucket_fold.hpp>
#include <grothkit/poly/detail/ntt_pass.hpp>
#include <grothkit/r1cs/density.hpp>
#include <grothkit/r1cs/sparse_matrix.hpp>

namespace grothkit::detail {

/// A counting sort of the non-zero digits of `window_count` windows, from `first_window` on.
template <Prime F>
struct DigitSort {
  const F* scalars = nullptr;
  std::uint32_t size = 0;
  Windows windows;
  unsigned first_window = 0, window_count = 0;
  unsigned range_bits = 0;           ///< each window is scattered in 2^range_bits ranges of buckets
  Digit* digits = nullptr;           ///< scratch, `size` for each window
  std::uint32_t* offsets = nullptr;  ///< buckets() + 1 of them, zero to begin with
  std::uint32_t* entries = nullptr;

  GROTHKIT_INLINE std::uint32_t buckets() const { return window_count * windows.buckets(); }
};

template <Prime F>
struct FieldLaunchers {
  static void twiddles(const DeviceQueue& queue, F* table, const F& root, unsigned log_size);
  static void scale_tables(const DeviceQueue& queue, F* tables, const CoefficientScale<F>& scale);
  static void ntt_pass(const DeviceQueue& queue, F* values, const NttPass<F>& pass, unsigned threads);
  static void reverse(const DeviceQueue& queue, F* values, unsigned log_size);
  /// out = a * b - c, where a null c is zero.
  static void multiply(const DeviceQueue& queue, F* out, const F* a, const F* b, const F* c, std::size_t size);
  static void subtract_reversed(const DeviceQueue& queue, F* out, const F* a, const F* b, const F& factor,
                                unsigned log_size);
  static void select(const DeviceQueue& queue, const DensityWord* density, const F* values, F* out, std::size_t size);
  static void import_array(const DeviceQueue& queue, const Strided<F>& from, F* to);
  static void export_array(const DeviceQueue& queue, const F* from, const Strided<F>& to);
  static void evaluate(const DeviceQueue& queue, const MatrixView<F>& matrix, const F* witness, F* out,
                       std::size_t size);
  static void sort_digits(const std::shared_ptr<const DeviceQueue>& queue, const DigitSort<F>& sort);
};

template <Group G>
struct GroupLaunchers {
  /// How many slices the device runs at once.
  static std::uint32_t resident_slices(const DeviceQueue& queue);
  static void accumulate(const DeviceQueue& queue, const BucketSlices<G>& job);
  static void merge(const DeviceQueue& queue, const BucketSlices<G>& job, std::uint32_t stride);
  static void fold(const DeviceQueue& queue, Point<G>* buckets, std::uint32_t count, FoldLevel level);
  /// Copies out the `width` sums of each of `windows` folded windows.
  static void gather(const DeviceQueue& queue, const Point<G>* buckets, Point<G>* planes, unsigned windows,
                     unsigned width);
  static void import_array(const DeviceQueue& queue, const Strided<Affine<G>>& from, Affine<G>* to);
  static void fixed_base(const DeviceQueue& queue, const FixedBaseJob<G>& job);
};

}  // namespace grothkit::detail
