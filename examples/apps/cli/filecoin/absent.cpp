// The `filecoin` subcommands, in a build that lacks what they need.

#include <grothkit/core/error.hpp>

#include "arguments.hpp"

namespace cli {

[[noreturn]] static void refuse_filecoin() {
  throw grothkit::InputError(
      "this build has no Filecoin; install Boost 1.81 or later and OpenSSL 3 (libssl-dev), and build again");
}

void filecoin_prove(const FilecoinArguments& /*arguments*/) { refuse_filecoin(); }
bool filecoin_verify(const FilecoinArguments& /*arguments*/) { refuse_filecoin(); }
void filecoin_setup(const FilecoinArguments& /*arguments*/) { refuse_filecoin(); }
void filecoin_prepare(const FilecoinArguments& /*arguments*/) { refuse_filecoin(); }
void filecoin_sample(const FilecoinArguments& /*arguments*/) { refuse_filecoin(); }
void filecoin_export(const FilecoinArguments& /*arguments*/) { refuse_filecoin(); }
void bench_filecoin(const BenchArguments& /*bench*/, const FilecoinArguments& /*arguments*/) { refuse_filecoin(); }

}  // namespace cli
