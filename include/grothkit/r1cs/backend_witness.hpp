#pragma once

// A witness on a backend.

#include <cstddef>
#include <cstdint>
#include <grothkit/core/backend.hpp>
#include <grothkit/r1cs/detail/wide_counts.hpp>
#include <grothkit/r1cs/witness_view.hpp>
#include <optional>
#include <span>

namespace grothkit::detail {

/// The most that a `BackendWitness` allocates. A packed witness whose values are all wide takes three bits a wire more
/// than a plain one.
template <Prime F>
constexpr std::size_t witness_bytes(std::size_t wires) {
  return wires * sizeof(F) + wires / 2;
}

/// A witness where a backend can read it, whole or packed as it came. What the backend can address is borrowed. An
/// upload from pinned memory may go on until the backend has been waited for, unless it is made `aside`.
template <Prime F, BasicBackend B>
class BackendWitness {
 public:
  BackendWitness() = default;

  /// `wide` is the number of a packed witness's wide values. For a plain one it is an estimate, or empty.
  BackendWitness(const B& backend, const WitnessView<F>& host, std::optional<std::size_t> wide, bool aside)
      : view_(host), wide_count_(wide), wide_counts_(host, stored_wide_values()), aside_(aside) {
    const ScopedTimer timer =
        aside ? ScopedTimer{backend.timeline(), "upload witness"} : ScopedTimer{backend, "upload witness"};
    place(backend, view_.whole, host.whole_count, whole_);
    place(backend, view_.ones, ceil_div(host.size - host.whole_count, 64), ones_);
    place(backend, view_.wide, host.wide_words, wide_);
    place(backend, view_.wide_values, stored_wide_values(), wide_values_);
  }

  /// Borrows values that are in the backend's memory already.
  BackendWitness(SpanOf<B, const F> resident, std::optional<std::size_t> wide)
      : view_{resident.data(), resident.size()}, wide_count_(wide) {}

  // A copy's view would point into the original's buffers.
  BackendWitness(BackendWitness&&) noexcept = default;
  BackendWitness& operator=(BackendWitness&&) noexcept = default;

  const WitnessView<F>& view() const noexcept { return view_; }
  const std::optional<std::size_t>& wide_count() const noexcept { return wide_count_; }

  /// Null unless the witness is packed.
  const WideCounts* wide_counts() const noexcept { return is_packed() ? &wide_counts_ : nullptr; }

 private:
  bool is_packed() const noexcept { return view_.whole_count != view_.size; }
  std::size_t stored_wide_values() const noexcept { return is_packed() ? wide_count_.value_or(0) : 0; }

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

  BufferOf<B, DensityWord> wide_;
  BufferOf<B, std::uint64_t> ones_;
  BufferOf<B, F> wide_values_, whole_;
  WitnessView<F> view_;
  std::optional<std::size_t> wide_count_;
  WideCounts wide_counts_;
  bool aside_ = false;
};

}  // namespace grothkit::detail
