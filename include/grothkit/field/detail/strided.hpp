#pragma once

// Reads and writes the elements of an array that has a `Layout`.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <grothkit/core/backend.hpp>
#include <grothkit/core/layout.hpp>
#include <grothkit/field/prime_field.hpp>
#include <span>
#include <type_traits>

namespace grothkit::detail {

template <std::size_t N>
GROTHKIT_INLINE BigInt<N> byte_reversed(const BigInt<N>& value) {
  BigInt<N> reversed;
  GROTHKIT_UNROLL
  for (std::size_t i = 0; i < N; ++i) {
    std::uint64_t x = value.limbs[N - 1 - i];
    x = (x >> 8 & 0x00ff00ff00ff00ff) | (x & 0x00ff00ff00ff00ff) << 8;
    x = (x >> 16 & 0x0000ffff0000ffff) | (x & 0x0000ffff0000ffff) << 16;
    reversed.limbs[i] = x >> 32 | x << 32;
  }
  return reversed;
}

/// The same for the bytes that an element of F has, which may be half a limb.
template <Prime F>
GROTHKIT_INLINE typename F::Int element_reversed(const typename F::Int& value) {
  if constexpr (sizeof(F) < sizeof value) {
    return byte_reversed(value) >> 32;
  } else {
    return byte_reversed(value);
  }
}

/// An array of field elements or affine points in any layout, described at run time, so that one kernel serves all.
template <class V>
struct Strided {
  std::byte* bytes = nullptr;  ///< written only through `set`
  std::size_t size = 0, stride = sizeof(V);
  ElementFormat format{};
  bool native = true;    ///< the elements are objects of type V
  bool resident = true;  ///< the backend can address them

  Strided part(std::size_t first, std::size_t count) const {
    return {bytes + first * stride, count, stride, format, native, resident};
  }

  GROTHKIT_INLINE V get(std::size_t i) const {
    if (native) return reinterpret_cast<const V*>(bytes)[i];
    const std::byte* element = bytes + i * stride;
    if constexpr (Prime<V>) {
      return read<V>(element + format.offset);
    } else {
      using F = typename V::Coordinate;
      if (format.infinity == InfinityMark::flag &&
          (static_cast<unsigned>(element[format.flag_offset]) & format.flag_mask) != 0)
        return {};
      const F x = read<F>(element + format.offset);
      if (format.infinity == InfinityMark::zero_x && x.is_zero()) return {};
      return {x, read<F>(element + y_offset(format))};
    }
  }

  /// Leaves the rest of the element as it was.
  GROTHKIT_INLINE void set(std::size_t i, const V& value) const
    requires Prime<V>
  {
    if (native) {
      reinterpret_cast<V*>(bytes)[i] = value;
      return;
    }
    auto raw = format.form == NumberForm::plain ? value.to_int() : value.montgomery();
    if (format.byte_order == std::endian::big) raw = element_reversed<V>(raw);
    ::memcpy(bytes + i * stride + format.offset, &raw, sizeof(V));
  }

  static GROTHKIT_INLINE constexpr std::size_t y_offset(const ElementFormat& format) {
    return format.y_offset == ElementFormat::after_x ? format.offset + sizeof(V) / 2 : format.y_offset;
  }

 private:
  template <class F>
  GROTHKIT_INLINE F read(const std::byte* at) const {
    if constexpr (Prime<F>) {
      typename F::Int raw;
      ::memcpy(static_cast<void*>(&raw), at, sizeof(F));
      if (format.byte_order == std::endian::big) raw = element_reversed<F>(raw);
      const F value = F::from_montgomery_unchecked(raw);
      if (format.form == NumberForm::montgomery && value.is_canonical()) return value;
      // The multipliers take their second operand a word at a time, so that one need not be reduced.
      constexpr auto r = Modulus<typename F::Spec>::r, r_squared = Modulus<typename F::Spec>::r_squared;
      return F::from_montgomery_unchecked(format.form == NumberForm::plain ? r_squared : r) * value;
    } else {
      return {read<typename F::Base>(at), read<typename F::Base>(at + sizeof(F) / 2)};
    }
  }
};

template <class T, class V = ValueOf<T>>
Strided<V> strided(const T* data, std::size_t size, bool resident = true) {
  constexpr ElementFormat format = LayoutOf<T>::format;
  if constexpr (Prime<V>) {
    static_assert(format.offset + sizeof(V) <= sizeof(T), "this Layout puts the element outside its type");
  } else {
    static_assert(format.offset + sizeof(V) / 2 <= sizeof(T) &&
                      Strided<V>::y_offset(format) + sizeof(V) / 2 <= sizeof(T) && format.flag_offset < sizeof(T),
                  "this Layout puts a coordinate or the flag outside its type");
  }
  return {reinterpret_cast<std::byte*>(const_cast<T*>(data)), size, sizeof(T), format, !Foreign<T>, resident};
}

/// An array on the host or in the memory of backend B.
template <BasicBackend B, ArrayFor<B> Array>
auto strided_for(const Array& values) {
  return strided(values.data(), values.size(), ResidentArray<Array, B>);
}

}  // namespace grothkit::detail
