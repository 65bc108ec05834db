#pragma once

// The checksums of this library's own files. Boost.CRC is not used, because their readers need only fmt.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <grothkit/core/workers.hpp>
#include <span>
#include <utility>
#include <vector>

namespace grothkit::detail {

/// CRC-64/XZ. Every fourth word has a remainder of its own, so that the processor can work on four at once.
inline std::uint64_t crc64(std::span<const std::byte> bytes) {
  constexpr std::size_t chains = 4, stride = 8 * chains;
  // Entry 256 k + b is the remainder of the byte b followed by k zero bytes.
  static const std::vector<std::uint64_t> table = [] {
    std::vector<std::uint64_t> entries(256 * stride);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      entries[i] = i < 256 ? i : entries[i - 256];
      for (int bit = 0; bit < 8; ++bit) entries[i] = entries[i] >> 1 ^ (entries[i] & 1) * 0xc96c5795d7870f42;
    }
    return entries;
  }();
  std::uint64_t remainders[chains]{~std::uint64_t{0}};
  for (; bytes.size() >= 2 * stride; bytes = bytes.subspan(stride)) {
    GROTHKIT_UNROLL
    for (std::size_t chain = 0; chain < chains; ++chain) {
      std::uint64_t word = 0;
      std::memcpy(&word, bytes.data() + 8 * chain, 8);
      word ^= std::exchange(remainders[chain], 0);
      GROTHKIT_UNROLL
      for (std::size_t k = 0; k < 8; ++k) remainders[chain] ^= table[256 * (stride - 1 - k) + (word >> (8 * k) & 0xff)];
    }
  }
  // Each remainder joins the first where its next word begins.
  std::uint64_t crc = remainders[0];
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (i % 8 == 0 && i != 0 && i < stride) crc ^= remainders[i / 8];
    crc = crc >> 8 ^ table[(crc ^ std::to_integer<std::uint64_t>(bytes[i])) & 0xff];
  }
  return ~crc;
}

/// The CRC of the CRCs of each mebibyte, so that threads can share the work.
inline std::uint64_t checksum(std::span<const std::byte> bytes, const Workers& workers) {
  std::vector<std::uint64_t> parts(ceil_div(bytes.size(), 1_MiB));
  workers.for_ranges(bytes.size(), 1_MiB, [&](std::size_t begin, std::size_t end) {
    parts[begin / 1_MiB] = crc64(bytes.subspan(begin, end - begin));
  });
  return crc64(std::as_bytes(std::span{parts}));
}

}  // namespace grothkit::detail
