#pragma once

// The kernels' launchers, declared for any C++ file. <grothkit/cuda/instantiate.cuh> defines them.

#include <cstddef>
#include <cstdint>
#include <grothkit/core/backend.hpp>
#include <grothkit/cuda/detail/affine_slices.hpp>
#include <grothkit/cuda/detail/device_queue.hpp>
#include <grothkit/cuda/detail/digit_sort.hpp>
#include <grothkit/cuda/detail/wire_split.hpp>
#include <grothkit/msm/detail/bucket_fold.hpp>
#include <grothkit/msm/detail/fixed_base_batch.hpp>
#include <grothkit/msm/detail/shifted_copies.hpp>
#include <grothkit/poly/detail/ntt_pass.hpp>
#include <grothkit/r1cs/detail/matrix_slices.hpp>
#include <grothkit/r1cs/witness_view.hpp>

namespace grothkit::detail {

/// The threads that share a point of G.
template <Group G>
inline constexpr unsigned lanes_of = Quadratic<typename G::Coordinate> ? 2 : 1;

template <ItemJob Job>
struct JobLauncher {
  static void run(const DeviceQueue& queue, std::size_t count, const Job& job);
};

template <Prime F>
struct FieldLaunchers {
  static void twiddles(const DeviceQueue& queue, F* table, const F& root, unsigned log_size);
  static void scale_tables(const DeviceQueue& queue, F* tables, const CoefficientScale<F>& scale);
  static void ntt_pass(const DeviceQueue& queue, F* values, std::size_t batch, const NttPass<F>& pass,
                       unsigned threads);
  static void reverse(const DeviceQueue& queue, F* values, std::size_t batch, unsigned log_size);
  /// out = a * b - c, where a null c is zero.
  static void multiply(const DeviceQueue& queue, F* out, const F* a, const F* b, const F* c, std::size_t size);
  static void subtract_reversed(const DeviceQueue& queue, F* out, const F* a, const F* b, const F& factor,
                                unsigned log_size);
  static void gather(const DeviceQueue& queue, const GatherJob<F>& job);
  static void import_array(const DeviceQueue& queue, const Strided<F>& from, F* to);
  static void export_array(const DeviceQueue& queue, const F* from, const Strided<F>& to);
  static void evaluate(const DeviceQueue& queue, const MatrixSlices<F>& slices, const WitnessView<F>& witness, F* out,
                       F* heads);
  static void split_wires(const DeviceQueue& queue, const WireSplit<F>& split);
  static void sort_digits(const std::shared_ptr<const DeviceQueue>& queue, const DigitSort<F>& sort);
  static void separate_bases(const DeviceQueue& queue, const SeparateBasesJob<F>& job);
};

template <Group G>
struct GroupLaunchers {
  /// How many slices the device runs at once.
  static std::uint32_t resident_slices(const DeviceQueue& queue, bool affine);
  static void clear_unused(const DeviceQueue& queue, const BucketSlices<G>& job);
  static void accumulate(const DeviceQueue& queue, const AffineSlices<G>& job);
  static void accumulate(const DeviceQueue& queue, const BucketSlices<G>& job);
  static void merge(const DeviceQueue& queue, const BucketSlices<G>& job, std::uint32_t stride);
  static void fold(const DeviceQueue& queue, Point<G>* buckets, std::uint32_t count, FoldLevel level);
  /// Copies out the `rows.width` sums of each folded row.
  static void gather(const DeviceQueue& queue, const Point<G>* buckets, Point<G>* planes, const BucketRows& rows);
  static void to_affine(const DeviceQueue& queue, const Point<G>* from, Affine<G>* to, std::size_t count);
  static void import_array(const DeviceQueue& queue, const Strided<Affine<G>>& from, Affine<G>* to);
  static void shifted_copies(const DeviceQueue& queue, const ShiftedCopiesJob<G>& job);
  static void fixed_base(const DeviceQueue& queue, const FixedBaseJob<G>& job);
};

}  // namespace grothkit::detail
