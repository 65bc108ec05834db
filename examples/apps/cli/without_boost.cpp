// `bench pipeline`, in a build with no Boost.

#include <grothkit/core/error.hpp>

#include "commands.hpp"

void cli::bench_pipeline(const BenchArguments& /*arguments*/) {
  throw grothkit::InputError(
      "this build has no engine; install Boost 1.81 or later (Debian 12: libboost1.81-dev, Ubuntu: libboost-dev) and "
      "build again");
}
