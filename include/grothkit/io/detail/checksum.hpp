#pragma once

// The checksums of this library's own files.

#include <cstddef>
#include <cstdint>
#include <grothkit/core/workers.hpp>
#include <span>
#include <vector>

namespace grothkit::detail {

// liblzma is part of every distribution's base system, but its header is not, so users need no further package.
extern "C" std::uint64_t lzma_crc64(const std::uint8_t* buf, std::size_t size, std::uint64_t crc) noexcept;

/// CRC-64/XZ.
inline std::uint64_t crc64(std::span<const std::byte> bytes) {
  return lzma_crc64(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size(), 0);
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
