#pragma once

// Zcash's encoding of points, which bellman's files use: plain big-endian coordinates, c1 before c0, with three flags
// in the first byte.

#include <fmt/format.h>

#include <array>
#include <cstddef>
#include <cstring>
#include <grothkit/curve/validate.hpp>
#include <grothkit/field/detail/strided.hpp>
#include <grothkit/field/square_root.hpp>
#include <optional>
#include <span>

namespace grothkit {
namespace detail {

inline constexpr std::byte compressed_flag{0x80}, infinity_flag{0x40}, larger_flag{0x20}, all_flags{0xe0};

template <Field F>
void put_coordinate(const F& value, std::byte* out) {
  if constexpr (Prime<F>) {
    const auto reversed = byte_reversed(value.to_int());
    std::memcpy(out, &reversed, sizeof reversed);
  } else {
    put_coordinate(value.c1, out);
    put_coordinate(value.c0, out + sizeof(F) / 2);
  }
}

/// False if a number is not below the modulus.
template <Field F>
bool get_coordinate(const std::byte* in, F& value) {
  if constexpr (Prime<F>) {
    typename F::Int raw;
    std::memcpy(&raw, in, sizeof raw);
    raw = byte_reversed(raw);
    if (raw >= F::modulus) return false;
    value = F::from_int_unchecked(raw);
    return true;
  } else {
    return get_coordinate(in, value.c1) && get_coordinate(in + sizeof(F) / 2, value.c0);
  }
}

template <Field F>
bool is_larger_than_negation(const F& y) {
  if constexpr (Prime<F>) {
    return y.to_int() > Modulus<typename F::Spec>::half;
  } else {
    return is_larger_than_negation(y.c1.is_zero() ? y.c0 : y.c1);
  }
}

}  // namespace detail

/// A group whose coordinates leave three bits for the flags. BN254's leave two.
template <class G, class Base = typename detail::PrimeSubfield<typename G::Coordinate>::Type>
concept EncodableGroup = Group<G> && Base::bits + 3 <= 8 * sizeof(Base);

/// A compressed point is x alone.
enum class PointEncoding { compressed, uncompressed };

template <EncodableGroup G>
constexpr std::size_t encoded_size(PointEncoding encoding) {
  return (encoding == PointEncoding::compressed ? 1 : 2) * sizeof(typename G::Coordinate);
}

template <PointEncoding Encoding, EncodableGroup G>
std::array<std::byte, encoded_size<G>(Encoding)> encode_point(const Affine<G>& point) {
  std::array<std::byte, encoded_size<G>(Encoding)> bytes{};
  detail::put_coordinate(point.x, bytes.data());
  if constexpr (Encoding == PointEncoding::compressed) {
    bytes[0] |= detail::compressed_flag;
    if (detail::is_larger_than_negation(point.y)) bytes[0] |= detail::larger_flag;
  } else {
    detail::put_coordinate(point.y, bytes.data() + sizeof point.x);
  }
  if (point.is_infinity()) bytes[0] |= detail::infinity_flag;
  return bytes;
}

namespace detail {

/// Returns what is wrong, as `point_fault` does. `in` has the size of one of the two encodings.
template <EncodableGroup G>
const char* decoding_fault(std::span<const std::byte> in, PointCheck check, Affine<G>& point) {
  using F = typename G::Coordinate;
  std::array<std::byte, 2 * sizeof(F)> bytes{};
  std::memcpy(bytes.data(), in.data(), in.size());
  const bool compressed = in.size() == sizeof(F);
  const auto has = [&](std::byte flag) { return (in[0] & flag) != std::byte{}; };
  bytes[0] &= ~all_flags;
  if (has(compressed_flag) != compressed) return compressed ? "is not marked as compressed" : "is marked as compressed";
  if (has(larger_flag) && (!compressed || has(infinity_flag))) return "has a sign flag where none belongs";
  if (!get_coordinate(bytes.data(), point.x) || !get_coordinate(bytes.data() + sizeof(F), point.y))
    return "has a coordinate that is not below the field's prime";
  if (has(infinity_flag)) return point.is_infinity() ? nullptr : "is marked as infinity but has coordinates";
  if (compressed) {
    const std::optional<F> y = square_root((point.x.square() + G::a()) * point.x + G::spec.b);
    if (!y) return "is not on the curve";
    point.y = is_larger_than_negation(*y) == has(larger_flag) ? *y : -*y;
  }
  return point.is_infinity() ? "is all zeros but is not marked as infinity" : point_fault(point, check);
}

}  // namespace detail

/// Throws `InputError` unless the bytes are the one encoding of a point in the subgroup, which may be infinity.
template <PointEncoding Encoding, EncodableGroup G>
Affine<G> decode_point(std::span<const std::byte> bytes) {
  if (bytes.size() != encoded_size<G>(Encoding))
    throw InputError(
        fmt::format("an encoded {} point has {} bytes, not {}", G::name, encoded_size<G>(Encoding), bytes.size()));
  Affine<G> point;
  if (const char* fault = detail::decoding_fault(bytes, PointCheck::subgroup, point))
    throw InputError(fmt::format("the encoded {} point {}", G::name, fault));
  return point;
}

}  // namespace grothkit
