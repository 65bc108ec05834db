#pragma once

// A ceremony's hashes and its stream of random words, from OpenSSL.

#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <grothkit/ceremony/record.hpp>
#include <grothkit/core/error.hpp>
#include <grothkit/io/point_encoding.hpp>
#include <memory>
#include <span>

namespace grothkit::detail {

inline void require_crypto(bool succeeded, const char* algorithm) {
  if (!succeeded) throw ResourceError(fmt::format("OpenSSL could not run {}, which a ceremony needs", algorithm));
}

/// A point as snarkjs hashes it: plain big-endian coordinates, c1 before c0, and zeros for infinity.
template <Group G>
void put_hashed_form(const Affine<G>& point, std::byte* out) {
  put_coordinate(point.x, out);
  put_coordinate(point.y, out + sizeof point.x);
}

class Hasher {
 public:
  // Not by name: OpenSSL 3.0.13, as in Ubuntu 24.04, finds "BLAKE2B-512" only once something else has loaded it.
  explicit Hasher(const EVP_MD* algorithm = EVP_blake2b512()) : algorithm_(EVP_MD_get0_name(algorithm)) {
    require(context_ != nullptr && EVP_DigestInit_ex(context_.get(), algorithm, nullptr) == 1);
  }

  void add(std::span<const std::byte> bytes) {
    require(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
  }

  void add(std::span<const std::uint8_t> bytes) { add(std::as_bytes(bytes)); }

  template <Group G>
  void add(const Affine<G>& point) {
    std::array<std::byte, sizeof(Affine<G>)> bytes;
    put_hashed_form(point, bytes.data());
    add(bytes);
  }

  /// What is public of a contribution.
  template <PairingCurve C>
  void add(const Contribution<C>& entry) {
    for (const G1Affine<C>* point : {&entry.delta, &entry.base, &entry.base_d}) add(*point);
    add(entry.challenge_d);
    add(entry.transcript);
  }

  /// Starts afresh. A shorter hash fills the front.
  CeremonyHash finish() {
    CeremonyHash hash{};
    require(EVP_DigestFinal_ex(context_.get(), hash.data(), nullptr) == 1 &&
            EVP_DigestInit_ex2(context_.get(), nullptr, nullptr) == 1);
    return hash;
  }

 private:
  void require(bool succeeded) const { require_crypto(succeeded, algorithm_); }

  const char* algorithm_;
  std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

/// ChaCha20's words, as snarkjs draws them: the key is the seed's first eight big-endian words.
class WordStream {
 public:
  explicit WordStream(CeremonyHash seed) {
    for (auto* word = seed.data(); word != seed.data() + 32; word += 4) std::reverse(word, word + 4);
    constexpr std::uint8_t counter_and_nonce[16]{};
    require_crypto(context_ != nullptr &&
                       EVP_EncryptInit_ex(context_.get(), EVP_chacha20(), nullptr, seed.data(), counter_and_nonce) == 1,
                   "ChaCha20");
  }

  std::uint32_t word() {
    if (used_ == words_.size()) {
      words_ = {};
      auto* const bytes = reinterpret_cast<unsigned char*>(words_.data());
      int written = 0;
      require_crypto(EVP_EncryptUpdate(context_.get(), bytes, &written, bytes, sizeof words_) == 1, "ChaCha20");
      used_ = 0;
    }
    return words_[used_++];
  }

  std::uint64_t limb() {
    const std::uint64_t high = word();
    return high << 32 | word();
  }

 private:
  std::unique_ptr<EVP_CIPHER_CTX, void (*)(EVP_CIPHER_CTX*)> context_{EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free};
  std::array<std::uint32_t, 256> words_{};
  std::size_t used_ = words_.size();
};

}  // namespace grothkit::detail
