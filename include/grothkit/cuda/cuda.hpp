#pragma once

// The GPU backend, for any C++ file. One .cu file of the program must instantiate the kernels for each curve in use:
// see <grothkit/cuda/instantiate.cuh>.

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <grothkit/core/backend.hpp>
#include <grothkit/core/host_buffer.hpp>
#include <grothkit/cuda/detail/foreign.hpp>
#include <grothkit/cuda/detail/msm_parts.hpp>
#include <grothkit/cuda/detail/ntt.hpp>
#include <grothkit/cuda/detail/upload_stream.hpp>
#include <grothkit/cuda/device_buffer.hpp>
#include <grothkit/cuda/pinned.hpp>
#include <grothkit/msm/fixed_base.hpp>
#include <grothkit/msm/prepared_bases.hpp>
#include <grothkit/r1cs/backend_matrix.hpp>
#include <grothkit/r1cs/packed_scalars.hpp>
#include <memory>
#include <span>
#include <string_view>
#include <tuple>

namespace grothkit {

/// The device memory of a backend's buffers and work, in bytes. Each figure adds up two pools: one for `upload_aside`
/// and one for all else. Neither reuses what the other keeps. With `CudaOptions::kept_memory` there is one pool, and
/// with `memory_pool` the figures are that pool's, the caller's own use included.
struct DeviceMemory {
  std::size_t in_use = 0;
  std::size_t peak = 0;  ///< the pools may peak at different times, so after `upload_aside` it is an upper bound
  std::size_t held = 0;  ///< taken from the driver: what is in use, and what is kept for reuse
};

/// The backend that computes on one CUDA device. Calls queue their work on one stream and return; results are read with
/// `download` or a sum's `get`, which wait. Safe to use from many threads, leaves the caller's current device
/// and its last error alone, and starts no other device.
class Cuda {
 public:
  template <class T>
  using Buffer = DeviceBuffer<T>;
  template <class T>
  using Span = DeviceSpan<T>;
  template <Group G>
  using PendingSum = detail::DeviceSum<G>;

  template <class T>
  using HostArray = detail::PinnedArray<T>;

  template <class T>
  struct Stream : detail::UploadStream<T> {
    Stream(const Cuda& backend, std::size_t capacity) : detail::UploadStream<T>(backend.context_, capacity) {}
  };

  Cuda() : Cuda(CudaOptions{}) {}

  /// Throws `DeviceError` if there is no such device, or it is one that the kernels cannot run on.
  explicit Cuda(const CudaOptions& options) : context_(std::make_shared<const detail::CudaContext>(options)) {}

  int device() const noexcept { return queue().device(); }
  std::string_view device_name() const noexcept { return queue().properties().name; }
  cudaStream_t stream() const noexcept { return queue().stream(); }
  const Workers& workers() const noexcept { return context_->workers; }
  Timeline* timeline() const noexcept { return context_->timeline(); }

  void synchronize() const {
    queue().synchronize();
    context_->collect_spans();
  }

  /// Waits for the device, then frees the cached twiddle tables and all memory that is kept for reuse.
  void release_memory() const {
    context_->twiddles.clear();
    queue().trim();
    context_->staging.trim();
  }

  DeviceMemory memory() const {
    return {queue().pool_bytes(cudaMemPoolAttrUsedMemCurrent), queue().pool_bytes(cudaMemPoolAttrUsedMemHigh),
            queue().pool_bytes(cudaMemPoolAttrReservedMemCurrent)};
  }

  /// What this backend could still allocate, less a margin for the driver.
  std::optional<std::size_t> available_memory() const {
    const detail::DeviceScope scope{queue().context()};
    std::size_t free = 0, total = 0;
    check_cuda(cudaMemGetInfo(&free, &total), "reading the device's free memory");
    const DeviceMemory own = memory();
    free += own.held - own.in_use;
    return free - std::min(free / 2, 512_MiB + free / 64);
  }

  template <class T>
  HostArray<T> allocate_host(std::size_t size) const {
    return {context_->queue, size};
  }

  /// The elements start out unset.
  template <class T>
  Buffer<T> allocate(std::size_t size) const {
    return context_->allocate<T>(size);
  }

  /// If `from` is pinned, it must stay unchanged until the backend has been waited for.
  template <class T>
  void upload_async(std::span<const T> from, Span<T> to) const {
    detail::require_same_size(from.size(), to.size(), "a copy");
    queue().copy(to.data(), from.data(), from.size_bytes(), cudaMemcpyHostToDevice);
  }

  /// The same, but a large array in pageable memory goes through pinned chunks that all threads fill, which is several
  /// times as fast as the driver's own staging. That waits for the work that is queued.
  template <class T>
  void upload_staged(std::span<const T> from, Span<T> to) const {
    if (!gains_by_staging(from)) return upload_async(from, to);
    detail::require_same_size(from.size(), to.size(), "a copy");
    fill(to, chunks_of(from));
  }

  /// A copy in a new buffer, made beside the work that is queued and not after it. It is done on return.
  template <class T>
  Buffer<T> upload_aside(std::span<const T> from) const {
    Buffer<T> buffer{context_->queue, from.size(), detail::Pool::aside};
    if (gains_by_staging(from)) {
      send_in_chunks(buffer.span(), chunks_of(from), false);
    } else {
      queue().copy_aside(buffer.data(), from.data(), from.size_bytes());
    }
    return buffer;
  }

  template <class T>
  void download(Span<const T> from, std::span<T> to) const {
    detail::require_same_size(from.size(), to.size(), "a copy");
    queue().copy(to.data(), from.data(), to.size_bytes(), cudaMemcpyDeviceToHost);
    synchronize();
  }

  /// Has `produce(offset, chunk)` write all of `to`, in pinned chunks: one is copied while the next is produced. The
  /// copies wait once for the work that is queued, and not for what other threads queue later.
  template <class T, std::invocable<std::size_t, std::span<T>> Produce>
  void fill(Span<T> to, Produce&& produce) const {
    send_in_chunks(to, produce, true);
  }

  template <class T>
  void zero(Span<T> values) const {
    queue().zero(values.data(), values.size() * sizeof(T));
  }

  /// A thread for each item. One .cu file must instantiate the job's kernel: see <grothkit/cuda/instantiate.cuh>.
  template <ItemJob Job>
  void run_each(std::size_t count, const Job& job) const {
    detail::JobLauncher<Job>::run(queue(), count, job);
  }

  template <Prime F>
  void transform(const Domain<F>& domain, Span<F> values, NttDirection direction, NttOrder order) const {
    if (const std::size_t batch = detail::batch_size(domain, values.size()); batch != 0)
      detail::device_ntt(*context_, domain, values.data(), batch, direction, order);
  }

  /// out = a * b, element by element.
  template <Prime F>
  void multiply(Span<F> out, Span<const F> a, Span<const F> b) const {
    for (const std::size_t size : {a.size(), b.size()}) detail::require_same_size(out.size(), size, "multiply");
    detail::FieldLaunchers<F>::multiply(queue(), out.data(), a.data(), b.data(), nullptr, out.size());
  }

  /// a = a * b - c, element by element.
  template <Prime F>
  void multiply_subtract(Span<F> a, Span<const F> b, Span<const F> c) const {
    for (const std::size_t size : {b.size(), c.size()}) detail::require_same_size(a.size(), size, "multiply_subtract");
    detail::FieldLaunchers<F>::multiply(queue(), a.data(), a.data(), b.data(), c.data(), a.size());
  }

  /// out = (a - b) * factor, in bit-reversed order. `out` must be neither of the others.
  template <Prime F>
  void subtract_reversed(Span<F> out, Span<const F> a, Span<const F> b, const F& factor) const {
    for (const std::size_t size : {a.size(), b.size()})
      detail::require_same_size(out.size(), size, "subtract_reversed");
    detail::FieldLaunchers<F>::subtract_reversed(queue(), out.data(), a.data(), b.data(), factor,
                                                 detail::reversible_bits(out.size()));
  }

  template <Prime F>
  void gather(const GatherJob<F>& job) const {
    detail::FieldLaunchers<F>::gather(queue(), job);
  }

  template <Prime F>
  void evaluate(const MatrixView<F>& matrix, const WitnessView<F>& witness, Span<F> out) const {
    detail::require_matrix_fits(matrix, witness.size, out.size());
    zero(out.subspan(matrix.rows, out.size() - matrix.rows));
    if (matrix.rows == 0) return;
    Buffer<F> heads = allocate<F>(detail::matrix_slice_count(matrix.rows, matrix.columns));
    detail::FieldLaunchers<F>::evaluate(queue(), {matrix, heads.size()}, witness, out.data(), heads.data());
  }

  template <Prime F, Group... G>
  std::tuple<PendingSum<G>...> start_msm(Span<const F> scalars, const MsmOptions& options,
                                         Span<const Affine<G>>... bases) const
    requires(std::same_as<typename G::Scalar, F> && ...)
  {
    (detail::require_msm_sizes(bases.size(), scalars.size(), options), ...);
    return detail::device_repeating_msm(context_, scalars, options, bases...);
  }

  /// A batch in which each sum has its own bases, sorted and added up as one.
  template <Group G>
  PendingSum<G> start_msm_each(Span<const typename G::Scalar> scalars, const MsmOptions& options,
                               Span<const Affine<G>> bases) const {
    detail::require_msm_each_sizes(bases.size(), scalars.size(), options);
    detail::require_device_msm_size(bases.size());
    return std::get<0>(detail::device_msm(context_, scalars, {.separate = true}, options, bases));
  }

  /// The overload below skips the zeros of a packed witness, and adds up its ones with no sort.
  static constexpr bool takes_packed_scalars = true;

  template <Prime F, Group... G>
  std::tuple<PendingSum<G>...> start_msm(const PackedScalars<F>& scalars, const MsmOptions& options,
                                         Span<const Affine<G>>... bases) const
    requires(std::same_as<typename G::Scalar, F> && ...)
  {
    (detail::require_msm_sizes(bases.size(), scalars.size(), options), ...);
    return detail::device_split_msm(context_, scalars.wires, scalars.skipped, scalars.most_wide, options, bases...);
  }

  /// Converts an array with a `Layout` on the device. A host array crosses the bus as it is.
  template <class V>
  Buffer<V> import_array(const Strided<V>& from) const {
    return detail::imported(*context_, from);
  }

  template <Prime F>
  void export_array(Span<const F> from, const Strided<F>& to) const {
    detail::require_same_size(from.size(), to.size, "a copy");
    detail::for_device_parts(*context_, to, true, [&](const Strided<F>& part, std::size_t first) {
      detail::FieldLaunchers<F>::export_array(queue(), from.data() + first, part);
    });
  }

  template <Group G>
  void multiply_fixed_base(const FixedBaseJob<G>& job) const {
    detail::GroupLaunchers<G>::fixed_base(queue(), job);
  }

  template <Group G>
  void shift_copies(const ShiftedCopiesJob<G>& job) const {
    detail::GroupLaunchers<G>::shifted_copies(queue(), job);
  }

  MsmCosts msm_costs() const { return grothkit::msm_costs(context_->tuning); }

  /// Every stride-th of the values in the device's memory. It waits for the queued work.
  template <class T>
  HostBuffer<T> download_every(const T* values, std::size_t stride, std::size_t count) const {
    HostBuffer<T> some{count};
    const detail::DeviceScope scope{queue().context()};
    check_cuda(cudaMemcpy2DAsync(some.data(), sizeof(T), values, stride * sizeof(T), sizeof(T), count,
                                 cudaMemcpyDeviceToHost, stream()),
               "sampling scalars");
    synchronize();
    return some;
  }

  /// Null without a timeline.
  DeviceClock* device_clock() const noexcept { return context_->device_clock(); }

 private:
  const detail::DeviceQueue& queue() const noexcept { return *context_->queue; }

  template <class T>
  bool gains_by_staging(std::span<const T> from) const {
    if (from.size_bytes() < 8_MiB) return false;
    const detail::DeviceScope scope{queue().context()};
    cudaPointerAttributes memory{};
    check_cuda(cudaPointerGetAttributes(&memory, from.data()), "asking whether memory is pinned");
    return memory.type == cudaMemoryTypeUnregistered;
  }

  template <class T>
  auto chunks_of(std::span<const T> from) const {
    return [this, from](std::size_t offset, std::span<T> chunk) {
      detail::parallel_copy(workers(), from.subspan(offset, chunk.size()), chunk);
    };
  }

  /// Copies what `produce` writes, through two pinned chunks and on a stream of its own. It is done on return.
  template <class T, class Produce>
  void send_in_chunks(Span<T> to, Produce&& produce, bool after_queue) const {
    const std::size_t chunk = std::min(to.size(), detail::ceil_div(32_MiB, sizeof(T)));
    const detail::DeviceScope scope{queue().context()};
    detail::Staging<T> stages[] = {{context_->staging, chunk}, {context_->staging, to.size() > chunk ? chunk : 0}};
    const detail::OwnedStream copies = detail::make_stream();
    if (after_queue) check_cuda(cudaStreamWaitEvent(copies.get(), queue().record().get()), "ordering an upload");
    for (std::size_t offset = 0; offset < to.size(); offset += chunk) {
      detail::Staging<T>& stage = stages[offset / chunk % 2];
      const std::size_t count = std::min(chunk, to.size() - offset);
      produce(offset, stage.wait().first(count));
      stage.send(copies.get(), to.data() + offset, count);
    }
    for (const detail::Staging<T>& stage : stages) stage.wait();
  }

  std::shared_ptr<const detail::CudaContext> context_;
};

static_assert(BasicBackend<Cuda> && StagingBackend<Cuda, int> && AsideBackend<Cuda, int> &&
              SamplingBackend<Cuda, int> && CachingBackend<Cuda> && DeviceTimed<Cuda>);

}  // namespace grothkit

// The CMake target grothkit::compiled_cuda defines this, and has the instantiations.
#ifdef GROTHKIT_COMPILED_CUDA
#include <grothkit/curves/bls12_381.hpp>
#include <grothkit/curves/bn254.hpp>
#include <grothkit/groth16/detail/instances.hpp>

GROTHKIT_DETAIL_PROVER(extern template, grothkit::Bn254, grothkit::Cuda);
GROTHKIT_DETAIL_PROVER(extern template, grothkit::Bls12_381, grothkit::Cuda);
#endif
