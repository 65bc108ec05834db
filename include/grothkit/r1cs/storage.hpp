#pragma once

// Where a `LinearCombination` keeps its terms. A policy's `Buffer<T>` is a value type with `push_back`, `data`, `size`
// and a `resize` that is only asked to shrink.

#include <algorithm>
#include <cstddef>
#include <grothkit/core/sizes.hpp>
#include <memory>
#include <utility>
#include <vector>

namespace grothkit {
namespace detail {

template <class T, std::size_t N>
class InlineBuffer {
 public:
  InlineBuffer() noexcept {}  // NOLINT(modernize-use-equals-default): leaves `near_` unset
  InlineBuffer(const InlineBuffer& other) : far_(other.far_) { copy_near(other); }
  InlineBuffer(InlineBuffer&& other) noexcept : far_(std::move(other.far_)) { copy_near(other); }
  ~InlineBuffer() = default;

  InlineBuffer& operator=(InlineBuffer other) noexcept {
    far_ = std::move(other.far_);
    copy_near(other);
    return *this;
  }

  void push_back(const T& value) {
    if (far_.empty() && near_size_ < N) {
      std::construct_at(near_ + near_size_++, value);
      return;
    }
    if (far_.empty()) {
      far_.reserve(2 * N);
      far_.assign(near_, near_ + N);
      near_size_ = 0;
    }
    far_.push_back(value);
  }

  void resize(std::size_t size) {
    if (far_.empty()) {
      near_size_ = size;
    } else {
      far_.resize(size);
    }
  }

  T* data() noexcept { return far_.empty() ? near_ : far_.data(); }
  const T* data() const noexcept { return far_.empty() ? near_ : far_.data(); }
  std::size_t size() const noexcept { return near_size_ + far_.size(); }

 private:
  void copy_near(const InlineBuffer& other) noexcept {
    near_size_ = other.near_size_;
    std::uninitialized_copy_n(other.near_, near_size_, near_);
  }

  std::vector<T> far_;  // holds all the terms, or none
  std::size_t near_size_ = 0;
  union {
    T near_[N];  // NOLINT(readability-identifier-naming): as private as its union
  };
};

/// The calling thread's spare vectors. A buffer may be returned on another thread than the one it came from.
template <class T>
class Spares {
 public:
  static void take(std::vector<T>& into) noexcept {
    if (Spares* own = local(); own != nullptr && own->count_ != 0) into.swap(own->vectors_[--own->count_]);
  }

  static void keep(std::vector<T>& used) noexcept {
    Spares* own = local();
    if (own == nullptr || own->count_ == most || used.capacity() * sizeof(T) > largest) return;
    used.clear();
    used.swap(own->vectors_[own->count_++]);
  }

  Spares(const Spares&) = delete;
  Spares& operator=(const Spares&) = delete;

 private:
  // A thread keeps at most most * largest bytes.
  static constexpr std::size_t most = 256, largest = 1_MiB;

  Spares() = default;
  ~Spares() { ended() = true; }

  static bool& ended() noexcept {
    thread_local bool flag = false;
    return flag;
  }

  /// Null once the thread's own objects are destroyed, which a static combination outlives.
  static Spares* local() noexcept {
    if (ended()) return nullptr;
    thread_local Spares spares;
    return &spares;
  }

  std::vector<T> vectors_[most];
  std::size_t count_ = 0;
};

template <class T>
class RecycledBuffer {
 public:
  RecycledBuffer() = default;
  RecycledBuffer(RecycledBuffer&&) noexcept = default;

  RecycledBuffer(const RecycledBuffer& other) {
    if (other.size() == 0) return;
    Spares<T>::take(values_);
    values_ = other.values_;
  }

  RecycledBuffer& operator=(RecycledBuffer other) noexcept {
    values_.swap(other.values_);
    return *this;
  }

  ~RecycledBuffer() {
    if (values_.capacity() != 0) Spares<T>::keep(values_);
  }

  void push_back(const T& value) {
    if (values_.capacity() == 0) Spares<T>::take(values_);
    values_.push_back(value);
  }

  void resize(std::size_t size) { values_.resize(size); }
  T* data() noexcept { return values_.data(); }
  const T* data() const noexcept { return values_.data(); }
  std::size_t size() const noexcept { return values_.size(); }

 private:
  std::vector<T> values_;
};

template <class T>
struct NoBuffer {
  static void push_back(const T& /*value*/) noexcept {}
  static void resize(std::size_t /*size*/) noexcept {}
  static T* data() noexcept { return nullptr; }
  static std::size_t size() noexcept { return 0; }
};

/// Drops every term, for the system that reads none.
struct NoStorage {
  template <class T>
  using Buffer = NoBuffer<T>;
};

}  // namespace detail

/// A `std::vector` for each combination.
struct HeapStorage {
  template <class T>
  using Buffer = std::vector<T>;
};

/// Up to N terms in the object itself, and more on the heap.
template <std::size_t N>
  requires(N > 0)
struct InlineStorage {
  template <class T>
  using Buffer = detail::InlineBuffer<T, N>;
};

/// Vectors that go back to a list for each thread, so that a steady state allocates nothing. The default.
struct RecycledStorage {
  template <class T>
  using Buffer = detail::RecycledBuffer<T>;
};

template <class S>
concept TermStorage = requires(typename S::template Buffer<int> buffer) {
  buffer.push_back(0);
  buffer.resize(buffer.size());
  { buffer.data() } -> std::same_as<int*>;
};

}  // namespace grothkit
