#pragma once

#include <cstddef>
#include <cstdint>
#include <grothkit/core/backend.hpp>
#include <grothkit/r1cs/detail/wide_counts.hpp>
#include <grothkit/r1cs/witness_view.hpp>
#include <span>

namespace grothkit::detail {

/// A witness where a backend can read it, whole or packed as it came. What the backend can address is borrowed. An
/// upload from pinned memory may go on until the backend has been waited for, unless it is made `aside`.
template <Prime F, BasicBackend B>
class BackendWitness {
 public:
  BackendWitness() = default;

  BackendWitness(const B& backend, const WitnessView<F>& host, std::size_t wide_count, bool aside)
      : view_(host), wide_counts_(host, wide_count), aside_(aside) {
    const ScopedTimer timer =
        aside ? ScopedTimer{backend.timeline(), "upload witness"} : ScopedTimer{backend, "upload witness"};
    place(backend, view_.whole, host.whole_count, whole_);
    place(backend, view_.ones, ceil_div(host.size - host.whole_count, 64), ones_);
    place(backend, view_.wide, host.wide_words, wide_);
    place(backend, view_.wide_values, wide_count, wide_values_);
  }

  const WitnessView<F>& view() const noexcept { return view_; }
  const WideCounts& wide_counts() const noexcept { return wide_counts_; }

 private:
  template <class T>
  void place([[maybe_unused]] const B& backend, [[maybe_unused]] const T*& data, [[maybe_unused]] std::size_t size,
             [[maybe_unused]] BufferOf<B, T>& copy) {
    if constexpr (!ResidentArray<std::span<const T>, B>) {
      const std::span<const T> values{data, size};
      if (!aside_) {
        copy = backend.template allocate<T>(size);
        upload_large<T>(backend, values, copy);
      } else if constexpr (AsideBackend<B, T>) {
        copy = backend.upload_aside(values);
      } else {
        copy = to_backend(backend, values);
      }
      data = copy.data();
    }
  }

  BufferOf<B, F> whole_, wide_values_;
  BufferOf<B, std::uint64_t> ones_;
  BufferOf<B, DensityWord> wide_;
  WitnessView<F> view_;
  WideCounts wide_counts_;
  bool aside_ = false;
};

}  // namespace grothkit::detail
