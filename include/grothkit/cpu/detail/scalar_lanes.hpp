#pragma once

// The inner loops of the MSM and the NTT are written once, over "lanes": a few elements of a field that are computed
// side by side. A kind of lanes has
//   width                 the number of elements
//   Value<K>              integers below Kp that stand for them, with +, -, *, `square` and `dot`
//   extra_bits            a product is ab / (R 2^extra_bits), where R is the factor of the Montgomery form
//   load, store           from and to `*at(lane)`; what is stored is fully reduced
//   reduced<K>, shifted<S>, signed_difference
//   run(work)             calls `work` in a function that is compiled for the lanes' instructions

#include <cstddef>
#include <cstdint>
#include <grothkit/field/prime_field.hpp>

/// Code over lanes must be inlined into `run`, to be compiled for its instructions.
#define GROTHKIT_DETAIL_LANES __attribute__((always_inline)) inline

namespace grothkit::detail {

/// Fully reduced elements in the general registers. Two at a time, so that a multiplication need not wait for the last.
template <Prime F, class Arithmetic>
struct ScalarLanes {
  using Field = F;
  using Int = typename F::Int;
  static constexpr std::size_t width = 2;
  static constexpr unsigned extra_bits = 0;

  struct Pair {
    Int first, second;

    friend GROTHKIT_DETAIL_LANES Pair operator+(const Pair& a, const Pair& b) { return add(a, b); }
    friend GROTHKIT_DETAIL_LANES Pair operator-(const Pair& a, const Pair& b) { return subtract(a, b); }
    friend GROTHKIT_DETAIL_LANES Pair operator-(const Pair& a) { return subtract({}, a); }

    friend GROTHKIT_DETAIL_LANES Pair operator*(const Pair& a, const Pair& b) {
      return {Arithmetic::multiply(a.first, b.first), Arithmetic::multiply(a.second, b.second)};
    }

    friend GROTHKIT_DETAIL_LANES Pair square(const Pair& a) {
      return {Arithmetic::square(a.first), Arithmetic::square(a.second)};
    }

    friend GROTHKIT_DETAIL_LANES Pair dot(const Pair& a, const Pair& b, const Pair& c, const Pair& d) {
      if constexpr (Arithmetic::M::headroom >= 3) {
        return {Arithmetic::dot(a.first, b.first, c.first, d.first),
                Arithmetic::dot(a.second, b.second, c.second, d.second)};
      } else {
        return a * b + c * d;
      }
    }
  };

  template <std::uint64_t Bound>
  using Value = Pair;

  template <class At>
  static GROTHKIT_DETAIL_LANES Pair load(At at) {
    return {at(0)->montgomery(), at(1)->montgomery()};
  }

  template <class At>
  static GROTHKIT_DETAIL_LANES void store(const Pair& value, At at) {
    *at(0) = F::from_montgomery_unchecked(value.first);
    *at(1) = F::from_montgomery_unchecked(value.second);
  }

  template <std::uint64_t Bound>
  static GROTHKIT_DETAIL_LANES Pair reduced(const Pair& value) {
    return value;
  }

  template <unsigned Bits>
    requires(Bits == 0)
  static GROTHKIT_DETAIL_LANES Pair shifted(const Pair& value) {
    return value;
  }

  /// a - b in the lanes whose flip is 0, and -a - b where it is -1. The flips are random, so it must not branch.
  static GROTHKIT_DETAIL_LANES Pair signed_difference(const Pair& a, const std::int64_t* flips, const Pair& b) {
    const Pair both[] = {a, -a};
    return Pair{both[-flips[0]].first, both[-flips[1]].second} - b;
  }

  template <class Work>
  static void run(Work work) {
    work();
  }

  [[gnu::noinline]] static Pair add(const Pair& a, const Pair& b) {
    return {Arithmetic::add(a.first, b.first), Arithmetic::add(a.second, b.second)};
  }

  [[gnu::noinline]] static Pair subtract(const Pair& a, const Pair& b) {
    return {Arithmetic::subtract(a.first, b.first), Arithmetic::subtract(a.second, b.second)};
  }
};

}  // namespace grothkit::detail
