#pragma once

// Adds and multiplies a batch of affine points, on one thread of the host or a device. Each step of a batch shares one
// inversion [Mon87].

#include <cstddef>
#include <cstdint>
#include <grothkit/poly/detail/scalar_split.hpp>

namespace grothkit::detail {

/// How a backend's threads take their points.
struct BatchShape {
  unsigned size = 0;
  /// Digits at every fourth bit keep the threads of a warp in step. Otherwise they slide, and are a third fewer.
  bool aligned = false;
};

/// A device keeps a batch's tables in local memory, which it reserves for every thread that it can hold.
inline constexpr unsigned host_batch = 32, device_batch = 4;

/// A scalar's two parts as signed digits, each of which names one of eight multiples of a point: 1 to 8 if they are
/// aligned, and otherwise the odd ones to 15.
template <Group G>
struct SplitDigits {
  static constexpr unsigned entries = 8;

  std::int8_t at[G::Scalar::bits + 5][2];  ///< the entry, from 1, with its sign; or 0
  unsigned length, largest;

  GROTHKIT_OUTLINE void assign(const typename G::Scalar& scalar, const ScalarSplit<G>& map, bool aligned) {
    SignedInt<ScalarSplit<G>::limbs> parts[2];
    map.split(scalar, parts);
    length = largest = 0;
    const unsigned width = aligned ? 4 : 5;
    GROTHKIT_NO_UNROLL
    for (unsigned part = 0; part < 2; ++part) {
      const auto& value = parts[part].magnitude;
      const unsigned end = value.bit_width();
      for (unsigned bit = 0, carry = 0; bit < end || carry != 0;) {
        if (!aligned && value.bit(bit) == (carry != 0)) {
          ++bit;
          continue;
        }
        unsigned size = carry;
        for (unsigned i = 0; i < width; ++i) size += value.bit(bit + i) ? 1U << i : 0U;
        carry = size > 1U << (width - 1) ? 1 : 0;
        if (carry != 0) size = (1U << width) - size;
        set(bit, part, aligned ? size : (size + 1) / 2, parts[part].negative != (carry != 0));
        bit += width;
      }
    }
  }

  /// The scalar may be a secret. The stores are volatile, since nothing reads them.
  GROTHKIT_INLINE void wipe() {
    for (unsigned bit = 0; bit < length; ++bit) {
      for (volatile std::int8_t& digit : at[bit]) digit = 0;
    }
  }

 private:
  GROTHKIT_INLINE void set(unsigned bit, unsigned part, unsigned entry, bool negative) {
    for (; length <= bit; ++length) at[length][0] = at[length][1] = 0;
    at[bit][part] = static_cast<std::int8_t>(negative ? -static_cast<int>(entry) : static_cast<int>(entry));
    if (entry > largest) largest = entry;
  }
};

template <Group G>
class PointBatch {
  using C = typename G::Coordinate;
  using Digits = SplitDigits<G>;

 public:
#ifdef __CUDA_ARCH__
  static constexpr unsigned capacity = device_batch;
#else
  static constexpr unsigned capacity = host_batch;
#endif

  /// sums[i] += terms[i], in six multiplications. The arrays may be the same.
  static GROTHKIT_OUTLINE void add(Affine<G>* sums, const Affine<G>* terms, unsigned count) {
    C runs[capacity];  // zero where the line is vertical or a point is missing
    GROTHKIT_NO_UNROLL
    for (unsigned i = 0; i < count; ++i) {
      const Affine<G>&p = sums[i], &q = terms[i];
      if (!p.is_infinity() && !q.is_infinity()) runs[i] = p == q ? p.y + p.y : q.x - p.x;
    }
    invert(runs, count);
    GROTHKIT_NO_UNROLL
    for (unsigned i = 0; i < count; ++i) {
      const Affine<G> p = sums[i], q = terms[i];
      if (runs[i].is_zero()) {
        sums[i] = p.is_infinity() ? q : q.is_infinity() ? p : Affine<G>{};
        continue;
      }
      const C slope = product(p.x == q.x ? times<3>(square(p.x)) + G::a() : q.y - p.y, runs[i]);
      const C x = square(slope) - p.x - q.x;
      sums[i] = {x, product(slope, p.x - x) - p.y};
    }
  }

  /// points[i] *= scalars[i], for points of the subgroup. Only the multiples that a scalar's digits name are computed.
  static GROTHKIT_OUTLINE void multiply(Affine<G>* points, const typename G::Scalar* scalars, unsigned count,
                                        const ScalarSplit<G>& map, bool aligned) {
    Digits digits[capacity];
    Affine<G> table[Digits::entries][capacity], steps[capacity];
    unsigned largest = 0;
    GROTHKIT_NO_UNROLL
    for (unsigned i = 0; i < count; ++i) {
      digits[i].assign(points[i].is_infinity() ? typename G::Scalar{} : scalars[i], map, aligned);
      if (digits[i].largest > largest) largest = digits[i].largest;
      if (digits[i].largest > 1) steps[i] = points[i];
      table[0][i] = points[i];
    }
    if (!aligned) add(steps, steps, count);
    GROTHKIT_NO_UNROLL
    for (unsigned entry = 1; entry < largest; ++entry) {
      for (unsigned i = 0; i < count; ++i) {
        if (entry < digits[i].largest) table[entry][i] = table[entry - 1][i];
      }
      add(table[entry], steps, count);
    }

    C scales[capacity];  // zero where the result needs no division
    GROTHKIT_NO_UNROLL
    for (unsigned i = 0; i < count; ++i) {
      Jacobian sum;
      GROTHKIT_NO_UNROLL
      for (unsigned bit = digits[i].length; bit-- > 0;) {
        if (!sum.z.is_zero()) sum.twice();
        GROTHKIT_NO_UNROLL
        for (unsigned part = 0; part < 2; ++part) {
          const std::int8_t digit = digits[i].at[bit][part];
          if (digit == 0) continue;
          Affine<G> term = table[(digit < 0 ? -digit : digit) - 1][i];
          if (part == 1) term.x = term.x * map.beta;
          if (digit < 0) term.y = -term.y;
          sum.add(term);
        }
      }
      digits[i].wipe();
      points[i] = sum.z.is_zero() ? Affine<G>{} : Affine<G>{sum.x, sum.y};
      if (sum.z != C::one()) scales[i] = sum.z;
    }
    invert(scales, count);
    GROTHKIT_NO_UNROLL
    for (unsigned i = 0; i < count; ++i) {
      if (scales[i].is_zero()) continue;
      const C squared = square(scales[i]);
      points[i] = {product(points[i].x, squared), product(points[i].y, product(squared, scales[i]))};
    }
  }

 private:
  // A device calls these, which keeps its code small. By value, so that the operands stay in registers.
  static GROTHKIT_OUTLINE C product(C a, C b) { return a * b; }
  static GROTHKIT_OUTLINE C square(C a) { return a.square(); }
  static GROTHKIT_OUTLINE C dot(C a, C b, C c, C d) { return C::dot(a, b, c, d); }

  /// Zeros stay zero, and a batch of zeros costs no inversion.
  static GROTHKIT_OUTLINE void invert(C* values, unsigned count) {
    C before[capacity], total = C::one();
    GROTHKIT_NO_UNROLL
    for (unsigned i = 0; i < count; ++i) {
      before[i] = total;
      if (!values[i].is_zero()) total = product(total, values[i]);
    }
    if (total != C::one()) total = total.inverse();
    GROTHKIT_NO_UNROLL
    for (unsigned i = count; i-- > 0;) {
      if (values[i].is_zero()) continue;
      const C own = product(total, before[i]);
      total = product(total, values[i]);
      values[i] = own;
    }
  }

  /// (x / z^2, y / z^3), or infinity where z is zero. Most of the work is doubling, which is cheaper here than in XYZZ.
  struct Jacobian {
    C x, y, z;

    GROTHKIT_OUTLINE void twice() {
      const C yy2 = times<2>(square(y)), yy4 = yy2 + yy2, s = product(x, yy4);
      C slope = times<3>(square(x));
      if constexpr (!G::a_is_zero) slope = slope + product(G::a(), square(square(z)));
      z = product(y + y, z);
      x = square(slope) - s - s;
      y = dot(slope, s - x, -yy4, yy2);
    }

    GROTHKIT_OUTLINE void add(const Affine<G>& q) {
      if (q.is_infinity()) return;
      if (z.is_zero()) {
        *this = {q.x, q.y, C::one()};
        return;
      }
      const C zz = square(z), dx = product(q.x, zz) - x, dy = product(q.y, product(zz, z)) - y;
      if (dx.is_zero() && dy.is_zero()) return twice();
      const C dx2 = square(dx), dx3 = product(dx, dx2), scaled_x = product(x, dx2);
      z = product(z, dx);  // zero for opposite points
      x = square(dy) - dx3 - scaled_x - scaled_x;
      y = dot(dy, scaled_x - x, -y, dx3);
    }
  };
};

}  // namespace grothkit::detail
