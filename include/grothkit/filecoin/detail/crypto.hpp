#pragma once

// Bytes as Filecoin lays them out, and OpenSSL's hashes, ChaCha20 and base64, for use outside the circuits.

#include <openssl/core_names.h>
#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <grothkit/core/workers.hpp>
#include <grothkit/filecoin/circuit.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace grothkit::filecoin::detail {

using grothkit::detail::ceil_div;

/// An element is stored as 32 little-endian bytes, not in Montgomery form.
inline Bytes32 bytes_of(const Fr& value) { return std::bit_cast<Bytes32>(value.to_int()); }

/// Empty unless the number is below r.
inline std::optional<Fr> element_of(const Bytes32& bytes) {
  const auto number = std::bit_cast<Fr::Int>(bytes);
  return number < Fr::modulus ? std::optional{Fr::from_int_unchecked(number)} : std::nullopt;
}

/// The low 254 bits, which are always an element.
inline Fr truncated(Bytes32 bytes) {
  bytes[31] &= 0x3f;
  return Fr::from_int_unchecked(std::bit_cast<Fr::Int>(bytes));
}

/// The number in the machine's byte order, which is little-endian, from `offset` on.
template <class T>
T load(std::span<const std::uint8_t> bytes, std::size_t offset = 0) {
  T value{};
  std::memcpy(&value, bytes.subspan(offset, sizeof value).data(), sizeof value);
  return value;
}

inline void require_openssl(bool succeeded, const char* action) {
  if (!succeeded) throw ResourceError(fmt::format("OpenSSL could not compute {}", action));
}

/// The input of a hash, built from its parts. Integers are little-endian unless they go through `big_endian`.
class Message {
 public:
  template <class... Parts>
  explicit Message(const Parts&... parts) {
    (add(parts), ...);
  }

  void add(std::string_view text) { bytes_ += text; }
  void add(std::span<const std::uint8_t> bytes) { bytes_.append(bytes.begin(), bytes.end()); }
  void add(const Fr& value) { add(bytes_of(value)); }

  template <std::unsigned_integral T>
  void add(T value) {
    add(std::bit_cast<std::array<std::uint8_t, sizeof value>>(value));
  }

  const std::string& bytes() const noexcept { return bytes_; }

  Bytes32 sha256() const { return digest<32>(EVP_sha256()); }
  std::array<std::uint8_t, 64> blake2b_512() const { return digest<64>(EVP_blake2b512()); }

  Bytes32 keyed_blake2b_256(std::string_view key) const {
    Bytes32 result{};
    std::size_t size = result.size();
    const OSSL_PARAM options[] = {OSSL_PARAM_construct_size_t(OSSL_MAC_PARAM_SIZE, &size), OSSL_PARAM_construct_end()};
    require_openssl(EVP_Q_mac(nullptr, "BLAKE2BMAC", nullptr, nullptr, options, key.data(), key.size(),
                              reinterpret_cast<const unsigned char*>(bytes_.data()), bytes_.size(), result.data(),
                              result.size(), nullptr) != nullptr,
                    "BLAKE2b");
    return result;
  }

 private:
  template <std::size_t Size>
  std::array<std::uint8_t, Size> digest(const EVP_MD* hash) const {
    std::array<std::uint8_t, Size> result{};
    require_openssl(EVP_Digest(bytes_.data(), bytes_.size(), result.data(), nullptr, hash, nullptr) == 1, "a hash");
    return result;
  }

  std::string bytes_;
};

inline std::uint32_t big_endian(std::uint32_t value) { return __builtin_bswap32(value); }
inline std::uint64_t big_endian(std::uint64_t value) { return __builtin_bswap64(value); }

/// One block of the key stream of RFC 8439, whose nonce has 12 bytes.
inline std::array<std::uint8_t, 64> chacha20_block(const Bytes32& key, std::string_view nonce, std::uint32_t block) {
  const std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> cipher{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
  const Message start{block, nonce};
  std::array<std::uint8_t, 64> stream{};
  int size = 0;
  require_openssl(cipher != nullptr &&
                      EVP_EncryptInit_ex(cipher.get(), EVP_chacha20(), nullptr, key.data(),
                                         reinterpret_cast<const unsigned char*>(start.bytes().data())) == 1 &&
                      EVP_EncryptUpdate(cipher.get(), stream.data(), &size, stream.data(), 64) == 1,
                  "ChaCha20");
  return stream;
}

/// For less than 1 GiB.
inline std::string to_base64(std::string_view bytes) {
  std::string text(4 * ceil_div(bytes.size(), 3), '\0');  // OpenSSL's closing zero lands on the string's own
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()), reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

/// Empty unless the text is standard base64 with its padding. Groups of four letters stand alone, so threads share
/// them.
inline std::optional<std::string> from_base64(std::string_view text, const Workers& workers) {
  const std::size_t padding = text.size() - std::min(text.find('='), text.size());
  if (text.size() % 4 != 0 || padding > 2 || (padding == 2 && text.back() != '=')) return std::nullopt;
  std::string bytes(text.size() / 4 * 3, '\0');
  std::atomic<bool> sound{true};
  workers.for_ranges(text.size() / 4, 65536, [&](std::size_t first, std::size_t end) {
    const auto groups = static_cast<int>(end - first);
    if (EVP_DecodeBlock(reinterpret_cast<unsigned char*>(&bytes[3 * first]),
                        reinterpret_cast<const unsigned char*>(&text[4 * first]), 4 * groups) != 3 * groups)
      sound = false;
  });
  bytes.resize(bytes.size() - padding);
  return sound ? std::optional{std::move(bytes)} : std::nullopt;
}

}  // namespace grothkit::filecoin::detail
