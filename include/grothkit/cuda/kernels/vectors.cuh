#pragma once

// The kernels that work on vectors element by element, the product of a matrix and a witness, and their launchers.

#include <cstddef>
#include <cstdint>
#include <grothkit/cuda/detail/launchers.hpp>
#include <grothkit/cuda/kernels/launch.cuh>

namespace grothkit::detail {

/// The value that the thread `lane ^ distance` of the warp passes in.
template <Prime F>
__device__ __forceinline__ F exchange(unsigned mask, const F& value, int distance) {
  typename F::Int form;
  GROTHKIT_UNROLL
  for (unsigned i = 0; i < F::Int::limb_count; ++i)
    form.limbs[i] = __shfl_xor_sync(mask, value.montgomery().limbs[i], distance);
  return F::from_montgomery_unchecked(form);
}

template <Prime F>
__global__ void multiply_kernel(F* out, const F* a, const F* b, const F* c, std::size_t size) {
  const std::size_t i = thread_index();
  if (i >= size) return;
  const F product = F{a[i]} * F{b[i]};
  out[i] = c == nullptr ? product : product - F{c[i]};
}

template <Prime F>
__global__ void subtract_reversed_kernel(F* out, const F* a, const F* b, const F factor, unsigned bits) {
  const std::size_t i = thread_index();
  if ((i >> bits) == 0) out[reverse_bits(i, bits)] = (F{a[i]} - F{b[i]}) * factor;
}

template <Prime F>
__global__ void gather_wires_kernel(const GatherJob<F> job) {
  if (thread_index() < job.count) job.run(thread_index());
}

template <class V>
__global__ void import_kernel(const Strided<V> from, V* to) {
  const std::size_t i = thread_index();
  if (i < from.size) to[i] = from.get(i);
}

template <Prime F>
__global__ void export_kernel(const F* from, const Strided<F> to) {
  const std::size_t i = thread_index();
  if (i < to.size) to.set(i, F{from[i]});
}

template <Prime F>
__device__ __forceinline__ F warp_total(F part) {
  for (int distance = warp_size / 2; distance > 0; distance /= 2) part += exchange(whole_warp, part, distance);
  return part;
}

// A warp takes a slice. In it, a thread takes a short row alone, and the warp shares each long one.
template <Prime F>
__global__ void evaluate_kernel(const MatrixSlices<F> slices, const WitnessView<F> witness, F* out, F* heads) {
  const std::size_t index = thread_index() / warp_size;
  const unsigned lane = threadIdx.x % warp_size;
  if (index >= slices.count) return;
  const auto slice = slices.slice(index);
  for (std::size_t row = slice.row + lane; slices.reaches(slice, row - lane); row += warp_size) {
    const bool reached = slices.reaches(slice, row);
    const auto [first, last] = reached ? slices.terms(slice, row) : typename MatrixSlices<F>::Terms{};
    const bool is_long = last - first > warp_size;
    F total = slices.matrix.sum(first, is_long ? first : last, 1, witness);
    for (unsigned waiting = __ballot_sync(whole_warp, is_long); waiting != 0; waiting &= waiting - 1) {
      const int owner = __ffs(static_cast<int>(waiting)) - 1;
      const F sum = warp_total(slices.matrix.sum(__shfl_sync(whole_warp, first, owner) + lane,
                                                 __shfl_sync(whole_warp, last, owner), warp_size, witness));
      if (static_cast<int>(lane) == owner) total = sum;
    }
    if (reached) *(slices.is_head(slice, row) ? heads + index : out + row) = total;
  }
}

template <Prime F>
__global__ void add_heads_kernel(const MatrixSlices<F> slices, F* out, const F* heads) {
  const std::size_t index = thread_index() / warp_size;
  if (index >= slices.count) return;
  const auto slice = slices.slice(index);
  const std::size_t count = slices.heads_from(index, slice);
  if (count == 0) return;
  F part;
  for (std::size_t i = threadIdx.x % warp_size; i < count; i += warp_size) part += F{heads[index + i]};
  part = warp_total(part);
  if (threadIdx.x % warp_size == 0) out[slice.row] += part;
}

template <Prime F>
void FieldLaunchers<F>::multiply(const DeviceQueue& queue, F* out, const F* a, const F* b, const F* c,
                                 std::size_t size) {
  launch(queue, "multiplying vectors", {size}, multiply_kernel<F>, out, a, b, c, size);
}

template <Prime F>
void FieldLaunchers<F>::subtract_reversed(const DeviceQueue& queue, F* out, const F* a, const F* b, const F& factor,
                                          unsigned log_size) {
  launch(queue, "subtracting vectors", {std::size_t{1} << log_size}, subtract_reversed_kernel<F>, out, a, b, factor,
         log_size);
}

template <Prime F>
void FieldLaunchers<F>::gather(const DeviceQueue& queue, const GatherJob<F>& job) {
  launch(queue, "gathering wires", {job.count}, gather_wires_kernel<F>, job);
}

template <Prime F>
void FieldLaunchers<F>::import_array(const DeviceQueue& queue, const Strided<F>& from, F* to) {
  launch(queue, "converting field elements", {from.size}, import_kernel<F>, from, to);
}

template <Prime F>
void FieldLaunchers<F>::export_array(const DeviceQueue& queue, const F* from, const Strided<F>& to) {
  launch(queue, "converting field elements back", {to.size}, export_kernel<F>, from, to);
}

template <Group G>
void GroupLaunchers<G>::import_array(const DeviceQueue& queue, const Strided<Affine<G>>& from, Affine<G>* to) {
  launch(queue, "converting points", {from.size}, import_kernel<Affine<G>>, from, to);
}

template <Prime F>
void FieldLaunchers<F>::evaluate(const DeviceQueue& queue, const MatrixSlices<F>& slices, const WitnessView<F>& witness,
                                 F* out, F* heads) {
  launch(queue, "evaluating constraints", {slices.count * warp_size}, evaluate_kernel<F>, slices, witness, out, heads);
  launch(queue, "joining long constraints", {slices.count * warp_size}, add_heads_kernel<F>, slices, out, heads);
}

}  // namespace grothkit::detail
