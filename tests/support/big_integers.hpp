#pragma once

// Boost's big integers, as answers that share no code with the fields.

#include <boost/multiprecision/cpp_int.hpp>
#include <grothkit/core/bigint.hpp>

namespace test {

using Big = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>, boost::multiprecision::et_off>;

template <std::size_t N>
Big to_big(const grothkit::BigInt<N>& value) {
  Big result;
  for (std::size_t i = N; i-- > 0;) result = (result << 64) + value.limbs[i];
  return result;
}

template <class Int>
Int from_big(Big value) {
  Int result;
  for (std::uint64_t& limb : result.limbs) {
    limb = static_cast<std::uint64_t>(value & ~std::uint64_t{0});
    value >>= 64;
  }
  return result;
}

}  // namespace test
