// The commands that need Boost, in a build that has none.

#include <grothkit/core/error.hpp>

#include "commands.hpp"

constexpr const char* no_boost =
    "this build has no engine; install Boost 1.81 or later with Boost.URL (Debian 12: libboost-url1.81-dev, Ubuntu: "
    "libboost-url-dev) and build again";

void apps::serve(const ServeArguments& /*arguments*/) { throw grothkit::InputError(no_boost); }
void cli::bench_pipeline(const BenchArguments& /*arguments*/) { throw grothkit::InputError(no_boost); }
