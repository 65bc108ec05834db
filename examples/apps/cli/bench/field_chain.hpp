#pragma once

// The chain of multiplications that bench field times, on the host and on a device.

#include <cstddef>
#include <grothkit/field/prime_field.hpp>

namespace grothkit {
class Cuda;
}

namespace cli {

/// value * factor^length, one dependent multiplication after another.
template <grothkit::Prime F>
GROTHKIT_HD F multiply_chain(F value, const F& factor, unsigned length) {
  for (unsigned i = 0; i < length; ++i) value *= factor;
  return value;
}

/// Queues one chain for each of `count` values on the device, a multiple of 256.
template <grothkit::Prime F>
void multiply_chains(const grothkit::Cuda& backend, F* values, std::size_t count, const F& factor, unsigned length);

}  // namespace cli
