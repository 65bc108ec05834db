// `serve`, in a build with no Boost.URL.

#include <grothkit/core/error.hpp>

#include "serve.hpp"

void apps::serve(const ServeArguments& /*arguments*/) {
  throw grothkit::InputError(
      "this build has no service; install Boost.URL 1.81 or later (Debian 12: libboost-url1.81-dev, Ubuntu: "
      "libboost-url-dev) and build again");
}
