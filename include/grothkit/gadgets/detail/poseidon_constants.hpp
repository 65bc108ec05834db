#pragma once

// Derives Poseidon's round constants and matrix [GKRRS21], and runs its permutation.

#include <array>
#include <bitset>
#include <cstddef>
#include <grothkit/field/prime_field.hpp>
#include <initializer_list>
#include <utility>
#include <vector>

namespace grothkit::detail {

/// The self-shrinking Grain generator from which the Poseidon paper draws its constants.
class Grain {
 public:
  /// The paper's code for an S-box that is a power is 0. Filecoin's constants were drawn with 1.
  Grain(std::size_t field_bits, std::size_t width, std::size_t full_rounds, std::size_t partial_rounds,
        std::size_t sbox = 0) {
    // Each is a value and its length: a prime field, the S-box, the parameters, and a filling of ones.
    const std::pair<std::size_t, unsigned> fields[] = {{1, 2},
                                                       {sbox, 4},
                                                       {field_bits, 12},
                                                       {width, 12},
                                                       {full_rounds, 10},
                                                       {partial_rounds, 10},
                                                       {~std::size_t{0}, 30}};
    std::size_t at = 0;
    for (const auto& [value, length] : fields) {
      for (unsigned bit = length; bit-- > 0;) state_[at++] = (value >> bit & 1) != 0;
    }
    for (int i = 0; i < 160; ++i) step();
  }

  /// As many bits as the modulus has, highest first.
  template <Prime F>
  typename F::Int draw() {
    typename F::Int value;
    for (unsigned bit = F::bits; bit-- > 0;) {
      while (!step()) step();
      value.limbs[bit / 64] |= std::uint64_t{step()} << (bit % 64);
    }
    return value;
  }

 private:
  bool step() {
    bool next = false;
    for (const std::size_t tap : {0U, 13U, 23U, 38U, 51U, 62U}) next = next != state_[tap];
    (state_ >>= 1)[79] = next;
    return next;
  }

  std::bitset<80> state_;
};

/// The permutation with x^5 and circomlib's numbers of rounds, which are for 128-bit security on about 255 bits.
template <Prime F, std::size_t Width>
class PoseidonPermutation {
  static_assert(Width >= 2 && Width <= 17, "Poseidon takes 1 to 16 inputs");
  static_assert(F::bits >= 250 && F::bits <= 256, "Poseidon's numbers of rounds are for fields of 250 to 256 bits");
  static_assert(typename F::Int{F::modulus}.divide(5) != 1, "Poseidon needs a field in which x^5 is a permutation");

 public:
  static constexpr std::size_t full_rounds = 8;
  static constexpr std::size_t partial_rounds =
      std::array<std::size_t, 16>{56, 57, 56, 60, 60, 63, 64, 63, 60, 66, 60, 65, 70, 60, 64, 68}[Width - 2];
  static constexpr std::size_t sboxes = full_rounds * Width + partial_rounds;

  static const PoseidonPermutation& instance() {
    static const PoseidonPermutation permutation;
    return permutation;
  }

  /// Runs on field elements or on linear combinations, and returns the first element. `sbox` is called in order.
  template <class T, class Sbox>
  T run(std::array<T, Width> state, Sbox sbox) const {
    for (std::size_t round = 0;; ++round) {
      const bool full = round < full_rounds / 2 || round >= full_rounds / 2 + partial_rounds;
      for (std::size_t i = 0; i < Width; ++i) state[i] += constants_[round * Width + i];
      for (std::size_t i = 0; i < (full ? Width : 1); ++i) state[i] = sbox(state[i]);
      if (round + 1 == full_rounds + partial_rounds) return mix(0, state);
      std::array<T, Width> mixed;
      for (std::size_t i = 0; i < Width; ++i) mixed[i] = mix(i, state);
      state = std::move(mixed);
    }
  }

 private:
  PoseidonPermutation() {
    Grain grain{F::bits, Width, full_rounds, partial_rounds};
    while (constants_.size() < (full_rounds + partial_rounds) * Width) {
      if (const auto value = grain.draw<F>(); value < F::modulus) constants_.emplace_back(value);
    }
    F points[2 * Width];  // of a Cauchy matrix; these are reduced, not drawn again
    for (F& point : points) {
      const auto value = grain.draw<F>();
      point = value < F::modulus ? value : value - F::modulus;
    }
    for (std::size_t i = 0; i < Width * Width; ++i) matrix_.push_back(points[i / Width] + points[Width + i % Width]);
    batch_invert(matrix_);
  }

  template <class T>
  T mix(std::size_t row, const std::array<T, Width>& state) const {
    T sum;
    for (std::size_t j = 0; j < Width; ++j) sum += state[j] * matrix_[row * Width + j];
    if constexpr (!Prime<T>) sum.normalize();
    return sum;
  }

  std::vector<F> constants_, matrix_;
};

}  // namespace grothkit::detail
