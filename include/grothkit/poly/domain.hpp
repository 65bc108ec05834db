#pragma once

// The points on which polynomials are evaluated: a group of roots of unity, or a coset of one.

#include <fmt/format.h>

#include <bit>
#include <cstddef>
#include <grothkit/core/error.hpp>
#include <grothkit/field/square_root.hpp>

namespace grothkit {

/// A prime field whose spec names a `generator`.
template <class F>
concept NttField = Prime<F> && requires { F{F::Spec::generator}; };

/// The points shift * root^i for i below `size`, a power of two.
template <Prime F>
class Domain {
 public:
  /// With the root generator^((p - 1) / size) and no shift.
  explicit Domain(std::size_t size)
    requires NttField<F>
      : Domain(from_generator(size, F::Spec::generator)) {}

  /// Key formats differ in the generator, and so in the root. Any non-square will do.
  static Domain from_generator(std::size_t size, const F& generator) {
    return from_root(size, pow(generator, (F::modulus - typename F::Int{{1}}) >> checked_log(size)));
  }

  static Domain from_root(std::size_t size, const F& root) {
    const unsigned log_size = checked_log(size);
    if (size == 1 ? root != F::one() : pow(root, size / 2) != -F::one())
      throw InputError(fmt::format("the root of a domain of {0} points must have order {0}", size));
    return Domain{log_size, root};
  }

  /// The coset whose points are `factor` times these.
  Domain shifted_by(const F& factor) const {
    if (factor.is_zero()) throw InputError("a domain cannot be shifted by zero");
    Domain coset = *this;
    coset.shift_ *= factor;
    coset.inverse_shift_ = coset.shift_.inverse();
    return coset;
  }

  std::size_t size() const noexcept { return std::size_t{1} << log_size_; }
  unsigned log_size() const noexcept { return log_size_; }
  const F& root() const noexcept { return root_; }
  const F& shift() const noexcept { return shift_; }
  const F& inverse_shift() const noexcept { return inverse_shift_; }
  const F& inverse_size() const noexcept { return inverse_size_; }

 private:
  Domain(unsigned log_size, const F& root) : log_size_(log_size), root_(root), inverse_size_(F{size()}.inverse()) {}

  static unsigned checked_log(std::size_t size) {
    if (!std::has_single_bit(size))
      throw InputError(fmt::format("a domain's size must be a power of two, not {}", size));
    const auto log_size = static_cast<unsigned>(std::countr_zero(size));
    if (log_size > two_adicity<F>)
      throw InputError(
          fmt::format("this field has no domain of 2^{} points; its largest has 2^{}", log_size, two_adicity<F>));
    return log_size;
  }

  unsigned log_size_;
  F root_, inverse_size_;
  F shift_ = F::one(), inverse_shift_ = F::one();
};

}  // namespace grothkit
