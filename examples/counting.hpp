#pragma once

// A backend that is derived from another, for the examples that show how to change one.

#include <atomic>
#include <cstddef>
#include <grothkit/msm/msm.hpp>
#include <memory>

/// A backend is a policy: derive from one and replace what you like. This one counts its MSMs, and passes them on.
template <grothkit::BasicBackend Base>
struct Counting : Base {
  explicit Counting(const Base& base) : Base(base) {}

  template <class Scalars, class... Bases>
  auto start_msm(Scalars scalars, grothkit::MsmOptions options, Bases... bases) const {
    counts->sums += sizeof...(Bases);
    counts->points += (bases.size() + ...);
    return Base::start_msm(scalars, options, bases...);
  }

  struct Counts {
    std::atomic<std::size_t> sums, points;
  };
  std::shared_ptr<Counts> counts = std::make_shared<Counts>();  // copies of a backend share its state
};
