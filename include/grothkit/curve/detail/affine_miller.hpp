#pragma once

// Many Miller loops side by side, for the verification of a batch of proofs.

#include <cstddef>
#include <cstdint>
#include <grothkit/curve/miller_loop.hpp>
#include <span>
#include <vector>

namespace grothkit::detail {

/// The product of many Miller functions, up to factors that the final exponentiation removes. The running points stay
/// affine and share an inversion in each step, and each line is scaled so that one coefficient is 1. That takes a
/// quarter less than `miller_loop` with points that are prepared for one use.
template <PairingCurve C>
class AffineMiller {
  using Fq = typename C::Fq;
  using Fq2 = typename C::Fq2;

 public:
  /// The points p are in G1 and the points q on the twist. Pairs with infinity count as one.
  AffineMiller(std::span<const G1<C>> p, std::span<const G2Affine<C>> q) {
    for (std::size_t i = 0; i < p.size(); ++i) {
      if (q[i].is_infinity()) continue;
      if (p[i].is_infinity()) {
        vouches_ = false;
        continue;
      }
      pairs_.push_back({q[i], q[i], -(p[i].x * p[i].zzz), p[i].zz * p[i].zzz});
      inverses_.push_back(p[i].zz * p[i].y);
    }
    batch_invert(inverses_);
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      pairs_[i].minus_x_over_y *= inverses_[i];
      pairs_[i].over_y *= inverses_[i];
    }
    if (!pairs_.empty()) run();
  }

  /// The product. It is right only if every q is in the subgroup.
  const Fq12<C>& value() const noexcept { return f_; }

  /// True if the loops have shown that every q is in the subgroup; see `miller_end`.
  bool vouches() const noexcept { return vouches_; }

 private:
  struct Pair {
    G2Affine<C> q, t;
    Fq minus_x_over_y, over_y;  // of p
    Fq2 rise{}, run{}, other_x{};
  };

  void run() {
    for (const std::int8_t digit : miller_digits<C>()) {
      f_ = f_.square();
      for (Pair& pair : pairs_) {
        pair.rise = times<3>(pair.t.x.square());
        pair.run = times<2>(pair.t.y);
        pair.other_x = pair.t.x;
      }
      follow_lines();
      if (digit != 0) add([&](const G2Affine<C>& q) { return digit > 0 ? q : -q; });
    }
    if (C::family.negative) {
      f_ = f_.conjugate();
      for (Pair& pair : pairs_) pair.t = -pair.t;
    }
    if constexpr (BnCurve<C>) {
      add([](const G2Affine<C>& q) { return twist_frobenius<C>(q); });
      add([](const G2Affine<C>& q) { return -twist_frobenius<C>(twist_frobenius<C>(q)); });
    }
    for (const Pair& pair : pairs_) vouches_ = vouches_ && pair.t == miller_end<C>(pair.q);
  }

  template <class Other>
  void add(Other other_of) {
    for (Pair& pair : pairs_) {
      const G2Affine<C> other = other_of(pair.q);
      pair.rise = other.y - pair.t.y;
      pair.run = other.x - pair.t.x;
      pair.other_x = other.x;
    }
    follow_lines();
  }

  void follow_lines() {
    for (std::size_t i = 0; i < pairs_.size(); ++i) inverses_[i] = pairs_[i].run.norm();
    batch_invert(inverses_);
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      Pair& pair = pairs_[i];
      if (inverses_[i].is_zero()) vouches_ = false;  // no point of the subgroup meets a vertical line
      const Fq2 slope = pair.rise * (pair.run.conjugate() * inverses_[i]), constant = slope * pair.t.x - pair.t.y;
      pair.t.x = slope.square() - pair.t.x - pair.other_x;
      pair.t.y = constant - slope * pair.t.x;
      multiply_line(slope * pair.minus_x_over_y, constant * pair.over_y);
    }
  }

  // What `times_line` does where at_y is 1, in ten products.
  void multiply_line(const Fq2& at_x, const Fq2& constant) {
    using U = UnreducedFq6<C>;
    if constexpr (C::family.twist == Twist::d) {
      f_ = {f_.c0 + U::product(f_.c1, at_x, constant).reduce().times_v(),
            f_.c1 + U::product(f_.c0, at_x, constant).reduce()};
    } else {
      f_ = {U::product(f_.c0, constant, at_x).reduce() + f_.c1.times_v().times_v(),
            U::product(f_.c1, constant, at_x).reduce() + f_.c0.times_v()};
    }
  }

  std::vector<Pair> pairs_;
  std::vector<Fq> inverses_;
  Fq12<C> f_ = Fq12<C>::one();
  bool vouches_ = miller_end_is_proof<C>;
};

}  // namespace grothkit::detail
