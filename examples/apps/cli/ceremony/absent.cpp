// The subcommands of a ceremony, in a build that lacks what they need.

#include <grothkit/core/error.hpp>

#include "arguments.hpp"

namespace cli {

constexpr const char* no_ceremonies = "this build has no ceremonies; install OpenSSL 3 (libssl-dev) and build again";

void setup_from_ptau(const CeremonyArguments& /*arguments*/) { throw grothkit::InputError(no_ceremonies); }
void prepare_ptau(const CeremonyArguments& /*arguments*/) { throw grothkit::InputError(no_ceremonies); }
void contribute(const CeremonyArguments& /*arguments*/) { throw grothkit::InputError(no_ceremonies); }
bool verify_key(const CeremonyArguments& /*arguments*/) { throw grothkit::InputError(no_ceremonies); }
void bench_ceremony(const BenchArguments& /*arguments*/) { throw grothkit::InputError(no_ceremonies); }
CeremonyFacts ceremony_facts(const grothkit::InputFile& /*file*/) { return {{"ceremony", no_ceremonies}}; }

}  // namespace cli
