#pragma once

// How a caller describes another library's field elements and points, so that `msm` and `ntt` can read them.

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace grothkit {

/// `montgomery` is value * 2^(64 limbs) mod p, as in this library, arkworks, blst and gnark. In a field of
/// up to 32 bits it is value * 2^32 mod p.
enum class NumberForm { montgomery, plain };

enum class InfinityMark {
  zeros,   ///< x and y are zero
  zero_x,  ///< x is zero, whatever y is
  flag     ///< the byte at `flag_offset` has a bit of `flag_mask` set
};

/// Where the parts of a field element or an affine point lie in another library's type. A number has as many bytes as
/// this library's, and one that is not below the modulus is reduced. A coordinate in Fq2 is c0, then c1.
struct ElementFormat {
  static constexpr std::size_t after_x = ~std::size_t{0};

  NumberForm form = NumberForm::montgomery;
  std::endian byte_order = std::endian::little;
  std::size_t offset = 0;  ///< of the element, or of a point's x
  std::size_t y_offset = after_x;
  InfinityMark infinity = InfinityMark::zeros;
  std::size_t flag_offset = 0;
  std::uint8_t flag_mask = 0xff;
};

/// Specialise it to pass arrays of T to `msm` and `ntt`. The stride is `sizeof(T)`.
///
///   template <> struct grothkit::Layout<TheirScalar> {
///     using Value = Bn254::Fr;
///     static constexpr ElementFormat format{.form = NumberForm::plain};
///   };
template <class T>
struct Layout;

/// A type with a `Layout`.
template <class T>
concept Foreign = requires {
  typename Layout<T>::Value;
  { Layout<T>::format } -> std::convertible_to<ElementFormat>;
};

namespace detail {

template <class T>
struct LayoutOf {
  using Value = T;
  static constexpr ElementFormat format{};
};

template <Foreign T>
struct LayoutOf<T> : Layout<T> {};

}  // namespace detail

/// The field element or point that a T stands for: T itself, unless it has a `Layout`.
template <class T>
using ValueOf = typename detail::LayoutOf<T>::Value;

}  // namespace grothkit
