// grothkit prove.

#include <fmt/format.h>

#include <functional>
#include <future>
#include <grothkit/circom/symbols.hpp>
#include <grothkit/grothkit.hpp>
#include <grothkit/io/io.hpp>
#include <optional>
#include <utility>
#include <variant>
#include <vector>

#include "../common/any_prover.hpp"
#include "../common/brief_proofs.hpp"
#include "../common/curves.hpp"
#include "../common/generator.hpp"
#include "../common/process.hpp"
#include "../common/run_backend.hpp"
#include "commands.hpp"

namespace cli {
namespace {

using namespace grothkit;

/// A key whose matrices are read when it is made. It hands them over once, so that they are freed before the points
/// load.
template <KeySource Source>
class ReadAhead {
 public:
  using CurveType = typename Source::CurveType;
  using Matrices = KeyMatrices<typename CurveType::Fr>;

  explicit ReadAhead(const Source& key) : key_(key), matrices_(key.matrices()) {}

  const KeyHeader<CurveType>& header() const { return key_.header(); }
  Matrices matrices() const { return std::exchange(matrices_, {}); }

  template <Group G>
  void read(const Workers& workers, KeyList list, std::size_t offset, std::span<Affine<G>> out) const {
    key_.read(workers, list, offset, out);
  }

 private:
  const Source& key_;
  mutable Matrices matrices_;
};

template <KeySource Source>
void prove_with(Run& run, const ProveArguments& arguments, const Source& key) {
  using C = typename Source::CurveType;
  using Fr = typename C::Fr;
  // Whatever can be refused cheaply comes before the key is loaded.
  if (!key.has_matrices() && arguments.r1cs.empty())
    throw InputError(fmt::format("{} {}", arguments.key, needs_circuit));
  std::optional<ProofFiles> files;
  run.timed("open outputs", [&] { files.emplace(arguments.proof, arguments.public_values, key.header().wires); });
  if (const auto weakness = run.timed("check verifying key", [&] { return key.verifying_key().weakness(); }))
    run.note(fmt::format("{}: it has {}", forgeable_warning, *weakness));
  std::variant<std::vector<Fr>, Witness<Fr>> witness;
  bool brief = false;
  std::future<void> starting;  // CUDA takes as long to start as the witness and the matrices take to read
  run.timed("read witness", [&] {
    const Workers workers{arguments.backend.threads};  // here, so that starting and joining them is timed
    const WitnessFile source{run, arguments.generator, arguments.witness};
    const InputFile& file = source.file();
    if (const std::size_t size = wtns_size<Fr>(file); size != key.header().wires)
      throw InputError(fmt::format("{} has {} values but {} has {} wires; generate the witness from the key's circuit",
                                   file.name(), size, arguments.key, key.header().wires));
    const bool mostly_bits = is_mostly_bits_wtns<Fr>(file);
    brief = is_brief(arguments.backend, arguments.memory_budget, key.header(), mostly_bits);
    starting = start_cuda_early(arguments.backend, brief);
    if (mostly_bits) {
      witness = read_packed_wtns<Fr>(file, key.header().public_count(), workers);
    } else {
      witness = read_wtns<Fr>(file, workers);
    }
  });
  R1cs<Fr> r1cs;
  if (!arguments.r1cs.empty()) {
    run.timed("check witness", [&] {
      const Workers workers{arguments.backend.threads};
      r1cs = read_circuit<Fr>(arguments.r1cs, workers);
      key.header().require_shape(r1cs.constraints(), r1cs.public_count, r1cs.wires);
      const std::string& symbols = arguments.generator.symbols;
      const auto names = symbols.empty() ? std::nullopt : std::optional<InputFile>{symbols};
      std::visit([&](const auto& values) { check_witness(r1cs, values, names, workers); }, witness);
      if (key.has_matrices()) r1cs = {};
    });
  }

  // These need no backend. Much of the matrices' reading takes one thread, which leaves the others free for B in G1.
  const bool check_ahead = key.has_matrices() && !arguments.check_subgroups;
  std::optional<ReadAhead<Source>> with_matrices;
  if (key.has_matrices()) {
    run.timed(check_ahead ? "read matrices and B in G1" : "read matrices", [&] {
      const Workers workers{arguments.backend.threads};
      workers.for_each(check_ahead ? 2 : 1, [&](std::size_t task) {
        if (task == 0) with_matrices.emplace(key);
        if (task == 1) detail::for_key_chunks(key, workers, KeyList::b_g1, [](std::size_t, auto) {});
      });
    });
  }

  Proof<C> proof;
  const auto prove_on = [&](const AnyBackend& backend) {
    std::optional<AnyProver<C>> prover;
    run.timed("prepare key", [&] {
      const KeyOptions options{.check_subgroups = arguments.check_subgroups,
                               .memory_budget = arguments.memory_budget,
                               .check_b_g1 = !check_ahead};
      const LoadHooks hooks{.on_progress = std::bind_front(&Run::advance, &run)};
      if (with_matrices) {
        prover.emplace(backend, *with_matrices, options, hooks);
      } else {
        prover.emplace(backend, with_circuit(key, r1cs), options, hooks);
      }
    });
    if (!key.has_matrices()) run.timed("free circuit", [&] { r1cs = {}; });
    try {
      proof = std::visit([&](const auto& values) { return prover->prove(values, {.verify = !arguments.no_verify}); },
                         witness);
    } catch (const UnsatisfiedError& error) {
      if (arguments.r1cs.empty())
        throw UnsatisfiedError(fmt::format("{}; pass --r1cs to tell which, and which constraint fails", error.what()));
      throw InputError(fmt::format("the witness satisfies {}, so the key {} is damaged or was made for another circuit",
                                   printable(arguments.r1cs), printable(arguments.key)));
    }
    run.timed("free key", [&] { prover.reset(); });
  };
  with_any_backend(run, arguments.backend, prove_on, brief);

  run.timed("write files", [&] {
    write_as_asked(files->proof, arguments.proof, key.header(), proof);
    const auto* packed = std::get_if<Witness<Fr>>(&witness);
    files->public_values.write(
        to_json(packed != nullptr ? packed->public_values()
                                  : std::span<const Fr>{std::get<0>(witness)}.subspan(1, key.header().public_count())));
    files->commit();
  });
  run.timed("free witness", [&] { witness = std::vector<Fr>{}; });
}

}  // namespace

void prove(const ProveArguments& arguments) {
  ask_for_one_cuda_queue();
  require_distinct(
      {arguments.key, arguments.witness, arguments.r1cs, arguments.generator.wasm, symbols_path(arguments.generator)},
      {arguments.proof, arguments.public_values, arguments.timing.log, arguments.timing.trace});
  Run run{arguments.timing};
  const InputFile key_file = run.timed("open key file", [&] { return InputFile{arguments.key}; });
  const AnyKeyFile key =
      run.timed("read key header", [&] { return open_proving_key(key_file, arguments.backend.threads); });
  std::visit([&](const auto& source) { prove_with(run, arguments, source); }, key);
  run.finish();
}

}  // namespace cli
