#pragma once

// The butterflies of the host's NTT.

#include <cstddef>
#include <grothkit/cpu/detail/lanes.hpp>
#include <grothkit/poly/detail/ntt_pass.hpp>
#include <type_traits>

namespace grothkit::detail {

/// Runs a pass on consecutive tiles, one in each lane. They are copied out first: a tile's rows lie a power of two
/// apart, where they would all fall in the same cache sets. The twiddles and the scale's factor come from `as_factor`.
template <class L>
class LaneTiles {
  using F = typename L::Field;

 public:
  /// Values stay below 4p on the way down and below 2p on the way up, so a butterfly needs one conditional subtraction.
  template <bool Upward>
  using Slot = typename L::template Value<Upward ? 2 : 4>;

  /// If the pass has fewer tiles than there are lanes, several lanes do the same one.
  LaneTiles(const NttPass<F>& pass, const Strided<F>& values, std::size_t first) : pass_(pass), values_(values) {
    for (std::size_t lane = 0; lane < L::width; ++lane) {
      const std::size_t tile = (first + lane) % pass.tiles();
      origins_[lane] = pass.position(tile, 0);
      tops_[lane] = tile >> (pass.low - pass.column_bits);
    }
  }

  template <bool Upward>
  void run(Slot<Upward>* slots) const {
    if (pass_.scales_input) {
      L::run([&]() __attribute__((always_inline)) {
        for (unsigned slot = 0; slot < pass_.tile_size(); ++slot) slots[slot] = load(slot) * scale(slot, Upward);
      });
    } else {
      L::run([&]() __attribute__((always_inline)) {
        for (unsigned slot = 0; slot < pass_.tile_size(); ++slot) slots[slot] = load(slot);
      });
    }
    L::run([&]() __attribute__((always_inline)) {
      for (unsigned step = 0; step < pass_.stages; ++step)
        stage<Upward>(slots, Upward ? step : pass_.stages - 1 - step);
      for (unsigned slot = 0; slot < pass_.tile_size(); ++slot) {
        if (pass_.scales_output) slots[slot] = slots[slot] * scale(slot, !Upward);
        store(slot, slots[slot]);
      }
    });
  }

 private:
  GROTHKIT_DETAIL_LANES auto load(unsigned slot) const {
    F converted[L::width];
    const std::size_t offset = pass_.position(0, slot);
    if (!values_.native) convert_in(offset, converted);
    return L::load([&](std::size_t lane) { return values_.native ? element(offset, lane) : converted + lane; });
  }

  template <class Value>
  GROTHKIT_DETAIL_LANES void store(unsigned slot, const Value& value) const {
    F converted[L::width];
    const std::size_t offset = pass_.position(0, slot);
    L::store(value, [&](std::size_t lane) { return values_.native ? element(offset, lane) : converted + lane; });
    if (!values_.native) convert_out(offset, converted);
  }

  F* element(std::size_t offset, std::size_t lane) const {
    return reinterpret_cast<F*>(values_.bytes) + origins_[lane] + offset;
  }

  [[gnu::noinline]] void convert_in(std::size_t offset, F* to) const {
    for (std::size_t lane = 0; lane < L::width; ++lane) to[lane] = values_.get(origins_[lane] + offset);
  }

  [[gnu::noinline]] void convert_out(std::size_t offset, const F* from) const {
    for (std::size_t lane = 0; lane < L::width; ++lane) values_.set(origins_[lane] + offset, from[lane]);
  }

  GROTHKIT_DETAIL_LANES typename L::template Value<2> scale(unsigned slot, bool reversed) const {
    const CoefficientScale<F>& scale = pass_.scale;
    if (scale.tables == nullptr) return L::load([&](std::size_t) { return &scale.factor; });
    const std::size_t half = scale.table_size() / 2, offset = pass_.position(0, slot);
    std::size_t index[L::width];
    for (std::size_t lane = 0; lane < L::width; ++lane)
      index[lane] = reversed ? reverse_bits(origins_[lane] + offset, scale.log_size) : origins_[lane] + offset;
    return L::load([&](std::size_t lane) { return scale.tables + (index[lane] & (half - 1)); }) *
           L::load([&](std::size_t lane) { return scale.tables + half + (index[lane] >> scale.low_bits()); });
  }

  // An inverse twiddle is minus an entry of the table. Exchanging the two sides of the butterfly negates for free.
  template <bool Upward>
  GROTHKIT_DETAIL_LANES void stage(Slot<Upward>* slots, unsigned bit) const {
    const unsigned above = pass_.stages - 1 - bit, half = 1U << (pass_.column_bits + bit);
    const unsigned plus = pass_.inverse ? half : 0, minus = half - plus;
    for (std::size_t block = 0; block < std::size_t{1} << above; ++block, slots += 2 * half) {
      const auto twiddle = L::load([&](std::size_t lane) {
        const std::size_t index = tops_[lane] << above | block;
        return !pass_.inverse ? pass_.twiddles + index : index == 0 ? &minus_one_ : pass_.twiddles + mirrored(index);
      });
      for (Slot<Upward>* pair = slots; pair != slots + half; ++pair) {
        if constexpr (Upward) {
          const auto difference = pair[plus] - pair[minus];
          pair[0] = L::template reduced<2>(pair[0] + pair[half]);
          pair[half] = difference * twiddle;
        } else {
          const auto v = pair[half] * twiddle;
          const auto u = L::template reduced<2>(pair[0]);
          pair[plus] = u + v;
          pair[minus] = u - v;
        }
      }
    }
  }

  const NttPass<F>& pass_;
  const Strided<F>& values_;
  F minus_one_ = -pass_.twiddles[0];
  std::size_t origins_[L::width], tops_[L::width];  // each tile's first position, and its bits above the pass's
};

}  // namespace grothkit::detail
