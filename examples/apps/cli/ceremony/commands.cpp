// grothkit setup from a ptau, ptau prepare, zkey contribute, beacon and verify, and what info says of them.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/crypto.h>

#include <filesystem>
#include <functional>

#include "../../common/curves.hpp"
#include "arguments.hpp"
#include "start.hpp"

namespace cli {
namespace {

using namespace grothkit;

std::string hex(std::span<const std::uint8_t> bytes) { return fmt::format("{:02x}", fmt::join(bytes, "")); }

Beacon beacon_of(const CeremonyArguments& arguments) {
  const char* const digits = arguments.beacon.c_str() + (arguments.beacon.starts_with("0x") ? 2 : 0);
  Beacon beacon{std::vector<std::uint8_t>(255), arguments.exponent};
  std::size_t size = 0;
  if (OPENSSL_hexstr2buf_ex(beacon.value.data(), beacon.value.size(), &size, digits, '\0') != 1 || size == 0)
    throw InputError("the beacon's HASH must be 1 to 255 bytes, as two hexadecimal digits each");
  beacon.value.resize(size);
  return beacon;
}

template <class C>
CeremonyFacts facts_of(const std::optional<CeremonyRecord<C>>& record) {
  if (!record) return {{"ceremony", "none: whoever made this key could forge proofs"}};
  CeremonyFacts facts{{"circuit hash", hex(record->circuit_hash)},
                      {"contributions", fmt::format("{}", record->contributions.size())}};
  std::size_t number = 0;
  for (const Contribution<C>& entry : record->contributions) {
    // The name comes last, so that nothing in it can pass for another field.
    std::string line = fmt::format("{} {}", ++number, hex(hash_of(entry)));
    if (entry.beacon) line += fmt::format(" beacon {} 2^{}", hex(entry.beacon->value), entry.beacon->exponent);
    if (!entry.name.empty()) line += " name " + printable(entry.name);
    facts.emplace_back("contribution", std::move(line));
  }
  return facts;
}

/// One command's inputs, output and timings.
class Step {
 public:
  explicit Step(const CeremonyArguments& arguments) : arguments_(arguments), run_(checked_timing(arguments)) {}

  Run& run() { return run_; }

  template <class C>
  R1cs<typename C::Fr> read(const InputFile& circuit) {
    return run_.timed("read circuit",
                      [&] { return read_circuit<typename C::Fr>(circuit, Workers{arguments_.backend.threads}); });
  }

  /// The driver's buffers and the kernels' stacks cannot be wiped, so only the user's own choice puts a secret there.
  void keep_secret_off_the_card() {
    if (!leaves_the_choice()) return;
    backend_.kind = "cpu";
    run_.note("backend: cpu (which keeps the secret off the card)");
  }

  /// The work grows with the size of `input`.
  template <class C>
  void on_backend(const InputFile& input, const std::function<void(const Ceremony<C>&)>& work) {
    constexpr std::size_t least_for_a_card = 128_KiB;  // a circuit of about a thousand rows
    const CeremonyOptions options{.scratch_folder = scratch_folder(), .max_beacon_exponent = arguments_.max_exponent};
    with_any_backend(
        run_, backend_, [&](const AnyBackend& backend) { work(ceremony_on<C>(backend, run_, options)); },
        leaves_the_choice() && input.size() < least_for_a_card);
  }

  void commit(OutputFile& file) {
    take_stop_signals_on_this_thread();
    run_.timed("commit", [&] { file.commit(); });
    run_.finish();
  }

  /// It keeps out of an output that goes to standard output.
  void print(const char* name, const std::string& value) {
    const std::string line = fmt::format("{:<15}{}", fmt::format("{}:", name), value);
    descriptor_of(arguments_.output) == STDOUT_FILENO ? run_.note(line) : run_.result(line);
  }

 private:
  bool leaves_the_choice() const { return backend_.kind == "auto" && !backend_.device; }

  /// The paths are checked before the timings open any.
  static TimingArguments checked_timing(const CeremonyArguments& arguments) {
    require_distinct({arguments.r1cs, arguments.ptau, arguments.key},
                     {arguments.output, arguments.timing.log, arguments.timing.trace});
    return arguments.timing;
  }

  /// The system's temporary folder is often in memory, so the output's own is better where it has one.
  std::filesystem::path scratch_folder() const {
    if (!arguments_.scratch.empty()) return arguments_.scratch;
    std::error_code ignored;
    const bool in_folder = !descriptor_of(arguments_.output) && !std::filesystem::is_other(arguments_.output, ignored);
    return in_folder ? place_of(arguments_.output).parent_path() : "";
  }

  const CeremonyArguments& arguments_;
  BackendArguments backend_ = arguments_.backend;
  Run run_;
};

}  // namespace

void setup_from_ptau(const CeremonyArguments& arguments) {
  Step step{arguments};
  const InputFile circuit{arguments.r1cs};
  with_curve_of(circuit, {FileKind::r1cs, FileKind::compiled_circuit}, [&]<class C>(C) {
    const Ptau<C> ptau{arguments.ptau};
    OutputFile file{arguments.output, OutputKind::proving_key, replace_rule};
    const auto r1cs = step.read<C>(circuit);
    CeremonyHash hash{};
    step.on_backend<C>(circuit, [&](const Ceremony<C>& ceremony) { hash = ceremony.setup(file, r1cs, ptau); });
    step.commit(file);
    step.print("circuit hash", hex(hash));
    if (ptau.contributions() == 0)
      step.run().note("warning: the ptau records no contribution; if it had none, no later one makes this key safe");
  });
  step.run().note(
      "note: anyone can forge proofs for this key until it has a contribution: see grothkit zkey contribute");
}

void prepare_ptau(const CeremonyArguments& arguments) {
  Step step{arguments};
  const InputFile input{arguments.ptau};
  with_curve_of(input, {FileKind::ptau}, [&]<class C>(C) {
    const Ptau<C> ptau{input};
    OutputFile file{arguments.output, OutputKind::powers_of_tau, replace_rule};
    step.on_backend<C>(input, [&](const Ceremony<C>& ceremony) { ceremony.prepare(file, ptau); });
    step.commit(file);
  });
}

void contribute(const CeremonyArguments& arguments) {
  const std::optional<Beacon> beacon = arguments.beacon.empty() ? std::nullopt : std::optional{beacon_of(arguments)};
  Step step{arguments};
  const InputFile key{arguments.key};
  with_curve_of(key, {FileKind::zkey}, [&]<class C>(C) {
    OutputFile file{arguments.output, OutputKind::proving_key, replace_rule};
    Contribution<C> entry;
    if (arguments.has_entropy)
      step.run().note("note: the entropy is not used: the secret comes from the operating system");
    if (!beacon) step.keep_secret_off_the_card();
    step.on_backend<C>(key, [&](const Ceremony<C>& ceremony) {
      entry = beacon ? ceremony.apply_beacon(file, key, *beacon, arguments.name)
                     : ceremony.contribute(file, key, arguments.name);
    });
    step.commit(file);
    step.print("contribution", hex(hash_of(entry)));
    const auto before = read_ceremony_record<C>(key);
    if (beacon && ((before && before->contributions.empty()) || has_only_beacons(key)))
      step.run().note(fmt::format("{}: it has {}", forgeable_warning, only_beacons));
  });
}

bool verify_key(const CeremonyArguments& arguments) {
  Step step{arguments};
  const InputFile circuit{arguments.r1cs};
  try {
    with_curve_of(circuit, {FileKind::r1cs, FileKind::compiled_circuit}, [&]<class C>(C) {
      const Ptau<C> ptau{arguments.ptau};
      const InputFile key{arguments.key};
      const std::optional<std::string> weakness = open_zkey<C>(key).verifying_key().weakness();
      const auto r1cs = step.read<C>(circuit);
      CeremonyRecord<C> record;
      step.on_backend<C>(circuit, [&](const Ceremony<C>& ceremony) { record = ceremony.verify(r1cs, ptau, key); });
      step.run().finish();
      for (const auto& [name, value] : facts_of<C>(record)) step.print(name, value);
      if (weakness) step.run().note(fmt::format("{}: it has {}", forgeable_warning, *weakness));
      warn_if_only_beacons(key);
    });
  } catch (const CeremonyError& error) {
    step.run().result(fmt::format("invalid: {}", error.what()));
    return false;
  }
  step.run().result("valid");
  return true;
}

CeremonyFacts ceremony_facts(const InputFile& file) {
  CeremonyFacts facts;
  with_curve_of(file, {FileKind::zkey, FileKind::ptau}, [&]<class C>(C) {
    if (file_kind(file) == FileKind::zkey) {
      facts = facts_of(read_ceremony_record<C>(file));
      return;
    }
    const Ptau<C> ptau{file};
    facts = {{"power", fmt::format("{}, for a domain of up to {}", ptau.power(), std::size_t{1} << ptau.power())},
             {"prepared", ptau.is_prepared() ? "yes" : "no"},
             {"contributions", fmt::format("{}", ptau.contributions())}};
  });
  return facts;
}

}  // namespace cli
