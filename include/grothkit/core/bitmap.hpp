#pragma once

// A list of bits, for packed witnesses and sets of wires.

#include <bit>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/sizes.hpp>
#include <span>
#include <utility>
#include <vector>

namespace grothkit {
namespace detail {

/// The low `count` bits, for a count up to 64.
GROTHKIT_INLINE constexpr std::uint64_t low_mask(std::size_t count) {
  return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1;
}

GROTHKIT_INLINE std::size_t count_ones(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return static_cast<std::size_t>(__popcll(word));
#else
  return static_cast<std::size_t>(std::popcount(word));
#endif
}

}  // namespace detail

/// A growing list of bits. Bit i is bit i % 64 of word i / 64, and the rest of the last word is zero.
class Bitmap {
 public:
  Bitmap() = default;

  /// A list of `size` zeros.
  explicit Bitmap(std::size_t size) : words_(detail::ceil_div(size, 64)), size_(size) {}

  /// `words` has as many words as hold `size` bits, and zeros beyond those.
  static Bitmap from_words(std::vector<std::uint64_t> words, std::size_t size) {
    detail::require_same_size(words.size(), detail::ceil_div(size, 64), "a bitmap");
    Bitmap bitmap;
    bitmap.words_ = std::move(words);
    bitmap.size_ = size;
    return bitmap;
  }

  std::size_t size() const noexcept { return size_; }
  std::span<const std::uint64_t> words() const noexcept { return words_; }

  bool operator[](std::size_t i) const noexcept { return ((words_[i / 64] >> (i % 64)) & 1) != 0; }
  void set(std::size_t i) noexcept { words_[i / 64] |= std::uint64_t{1} << (i % 64); }

  /// Sets bit `first + i` for each bit i that `word` has. All of those must exist.
  void set_each(std::size_t first, std::uint64_t word) noexcept {
    const std::uint64_t low = word << (first % 64), high = word >> 1 >> (63 - first % 64);
    if (low != 0) words_[first / 64] |= low;
    if (high != 0) words_[first / 64 + 1] |= high;
  }

  /// The number of bits that are set.
  std::size_t count() const noexcept {
    std::size_t total = 0;
    for (const std::uint64_t word : words_) total += detail::count_ones(word);
    return total;
  }

  void push_back(bool bit) { append(bit ? 1 : 0, 1); }

  /// Appends the low `count` bits of `word`, at most 64.
  void append(std::uint64_t word, std::size_t count) {
    word &= detail::low_mask(count);
    const std::size_t used = size_ % 64;
    if (size_ + count > 64 * words_.size()) words_.push_back(used == 0 ? word : word >> (64 - used));
    if (used != 0) words_[size_ / 64] |= word << used;
    size_ += count;
  }

  /// Appends the bits of another bitmap from `first` on.
  void append(const Bitmap& other, std::size_t first = 0) {
    for (std::size_t i = first, end = other.size_; i < end; i += 64 - i % 64)
      append(other.words_[i / 64] >> (i % 64), detail::lesser(64 - i % 64, end - i));
  }

  void reserve(std::size_t size) { words_.reserve(detail::ceil_div(size, 64)); }

  void clear() noexcept {
    words_.clear();
    size_ = 0;
  }

  friend bool operator==(const Bitmap&, const Bitmap&) = default;

 private:
  std::vector<std::uint64_t> words_;
  std::size_t size_ = 0;
};

}  // namespace grothkit
