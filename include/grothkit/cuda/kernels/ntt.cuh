#pragma once

// The kernels of the NTT, and their launchers.

#include <cstddef>
#include <cstdint>
#include <grothkit/cuda/detail/launchers.hpp>
#include <grothkit/cuda/detail/ntt_tile.hpp>
#include <grothkit/cuda/kernels/launch.cuh>
#include <grothkit/cuda/tuning.hpp>

namespace grothkit::detail {

/// A tile in shared memory, in planes of 16 bytes an element (8 for an odd limb count, and 4 if that is all it has), so
/// that neighbouring threads use neighbouring banks.
template <Prime F>
struct SharedSlots {
  using Words = typename PtxArithmetic<typename F::Spec>::Words;
  static constexpr unsigned words = sizeof(F) / 4, piece = words % 4 == 0 ? 4 : words % 2 == 0 ? 2 : 1;
  struct alignas(4 * piece) Piece {
    std::uint32_t at[piece];
  };

  Piece* pieces;
  unsigned size;

  /// Bits 3 and 4 are mixed into the low three, so that eight threads use all banks at any stride of the butterflies.
  static GROTHKIT_INLINE unsigned place(unsigned slot) { return slot ^ (0x2570U >> (slot >> 1 & 12) & 7); }

  GROTHKIT_INLINE Words get(unsigned slot) const {
    Words value;
    GROTHKIT_UNROLL
    for (unsigned plane = 0; plane < words / piece; ++plane) {
      const Piece part = pieces[plane * size + place(slot)];
      for (unsigned i = 0; i < piece; ++i) value.at[plane * piece + i] = part.at[i];
    }
    return value;
  }

  GROTHKIT_INLINE void set(unsigned slot, const Words& value) const {
    GROTHKIT_UNROLL
    for (unsigned plane = 0; plane < words / piece; ++plane) {
      Piece part;
      for (unsigned i = 0; i < piece; ++i) part.at[i] = value.at[plane * piece + i];
      pieces[plane * size + place(slot)] = part;
    }
  }
};

template <Prime F, bool Upward>
__global__ void __launch_bounds__(ntt_most_threads, sizeof(F) <= 32 ? 3 : 1)
    ntt_pass_kernel(F* values, const __grid_constant__ NttPass<F> pass) {
  extern __shared__ uint4 ntt_tile[];
  const unsigned size = pass.tile_size();
  const NttTile<F, Upward> tile{pass, blockIdx.x};
  const Contiguous<F> own{values + (std::size_t{blockIdx.y} << pass.scale.log_size)};
  const SharedSlots<F> slots{reinterpret_cast<typename SharedSlots<F>::Piece*>(ntt_tile), size};
  GROTHKIT_NO_UNROLL
  for (unsigned slot = threadIdx.x; slot < size; slot += blockDim.x) slots.set(slot, tile.load(own, slot));
  __syncthreads();
  GROTHKIT_NO_UNROLL
  for (unsigned step = 0; step + 1 < pass.stages; step += 2) {
    GROTHKIT_NO_UNROLL
    for (unsigned group = threadIdx.x; group < size / 4; group += blockDim.x)
      tile.template butterflies<2>(slots, step, group);
    __syncthreads();
  }
  if (pass.stages % 2 != 0) {
    GROTHKIT_NO_UNROLL
    for (unsigned group = threadIdx.x; group < size / 2; group += blockDim.x)
      tile.template butterflies<1>(slots, pass.stages - 1, group);
    __syncthreads();
  }
  GROTHKIT_NO_UNROLL
  for (unsigned slot = threadIdx.x; slot < size; slot += blockDim.x) tile.store(own, slot, slots.get(slot));
}

template <Prime F>
__global__ void twiddles_kernel(F* table, const F root, unsigned bits) {
  const std::size_t j = thread_index();
  if ((j >> bits) == 0) table[j] = pow(root, reverse_bits(j, bits));
}

template <Prime F>
__global__ void scale_tables_kernel(F* tables, const CoefficientScale<F> scale) {
  const std::size_t k = thread_index();
  if (k < scale.table_size()) tables[k] = scale.table_entry(k);
}

template <Prime F>
__global__ void reverse_kernel(F* values, unsigned bits) {
  const std::size_t i = thread_index();
  if ((i >> bits) == 0) swap_with_reversed(Contiguous<F>{values + (std::size_t{blockIdx.y} << bits)}, i, bits);
}

template <Prime F>
void FieldLaunchers<F>::twiddles(const DeviceQueue& queue, F* table, const F& root, unsigned log_size) {
  launch(queue, "computing twiddles", {(std::size_t{1} << log_size) / 2}, twiddles_kernel<F>, table, root,
         log_size - 1);
}

template <Prime F>
void FieldLaunchers<F>::scale_tables(const DeviceQueue& queue, F* tables, const CoefficientScale<F>& scale) {
  launch(queue, "computing coset factors", {scale.table_size(), 64}, scale_tables_kernel<F>, tables, scale);
}

template <Prime F>
void FieldLaunchers<F>::ntt_pass(const DeviceQueue& queue, F* values, std::size_t batch, const NttPass<F>& pass,
                                 unsigned threads) {
  launch(queue, "running an NTT pass",
         {pass.tiles() * threads, threads, static_cast<unsigned>(batch), pass.tile_size() * sizeof(F)},
         pass.upward ? ntt_pass_kernel<F, true> : ntt_pass_kernel<F, false>, values, pass);
}

template <Prime F>
void FieldLaunchers<F>::reverse(const DeviceQueue& queue, F* values, std::size_t batch, unsigned log_size) {
  launch(queue, "permuting an NTT's result",
         {std::size_t{1} << log_size, default_threads, static_cast<unsigned>(batch)}, reverse_kernel<F>, values,
         log_size);
}

}  // namespace grothkit::detail
