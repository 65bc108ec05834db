#pragma once

// The subcommands of a ceremony, and their arguments.

#include <grothkit/ceremony/options.hpp>
#include <string>
#include <utility>
#include <vector>

#include "../commands.hpp"

namespace grothkit {
class InputFile;
}

namespace cli {

struct CeremonyArguments {
  std::string r1cs{}, ptau{}, key{}, output{}, name{}, beacon{}, scratch{};
  unsigned exponent = 0, max_exponent = grothkit::CeremonyOptions{}.max_beacon_exponent;
  bool has_entropy = false;
  BackendArguments backend{};
  TimingArguments timing{};
};

void setup_from_ptau(const CeremonyArguments& arguments);
void prepare_ptau(const CeremonyArguments& arguments);
/// Applies the beacon if there is one.
void contribute(const CeremonyArguments& arguments);
[[nodiscard]] bool verify_key(const CeremonyArguments& arguments);
void bench_ceremony(const BenchArguments& arguments);

/// The lines that `info` prints for a ptau, or for the ceremony of a .zkey: each a name and a value.
using CeremonyFacts = std::vector<std::pair<const char*, std::string>>;
CeremonyFacts ceremony_facts(const grothkit::InputFile& file);

}  // namespace cli
