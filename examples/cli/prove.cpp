#include <fmt/core.h>

#include <grothkit/grothkit.hpp>
#include <grothkit/io/io.hpp>
#include <optional>
#include <vector>

#include "backends.hpp"
#include "curves.hpp"

namespace cli {
namespace {

using namespace grothkit;

template <class C>
void check_against_circuit(const InputFile& file, const KeyHeader<C>& key, const std::vector<typename C::Fr>& witness,
                           const Workers& workers) {
  const auto r1cs = read_r1cs<typename C::Fr>(file);
  if (r1cs.wires != key.wires || r1cs.public_count != key.public_count())
    file.fail(fmt::format("the circuit has {} wires and {} public values but the key was made for {} and {}",
                          r1cs.wires, r1cs.public_count, key.wires, key.public_count()));
  check_witness(r1cs, witness, workers);
}

template <class C>
void prove_on_curve(Run& run, const ProveArguments& arguments, const InputFile& key_file) {
  using Fr = typename C::Fr;
  // Whatever can be refused cheaply comes before the backend starts.
  std::optional<OutputFile> proof_file, public_file;
  const Zkey<C> key = run.timed("open files", [&] {
    proof_file.emplace(arguments.proof);
    public_file.emplace(arguments.public_values);
    return open_zkey<C>(key_file);
  });
  if (key.verifying_key().is_forgeable()) run.note(forgeable_warning);
  std::vector<Fr> witness =
      run.timed("read witness", [&] { return read_wtns<Fr>(arguments.witness, Workers{arguments.backend.threads}); });
  if (witness.size() != key.header().wires)
    throw InputError(fmt::format("{} has {} values but {} has {} wires; generate the witness from the key's circuit",
                                 arguments.witness, witness.size(), arguments.key, key.header().wires));
  if (!arguments.r1cs.empty()) {
    run.timed("check witness", [&] {
      check_against_circuit(arguments.r1cs, key.header(), witness, Workers{arguments.backend.threads});
    });
  }

  Proof<C> proof;
  with_backend(run, arguments.backend, [&]<class B>(const B& backend) {
    std::optional<Prover<C, B>> prover;
    run.timed("prepare key",
              [&] { prover.emplace(backend, key, KeyOptions{.check_subgroups = arguments.check_subgroups}); });
    try {
      proof = prover->prove(witness, {.verify = !arguments.no_verify});
    } catch (const UnsatisfiedError& error) {
      throw UnsatisfiedError(
          arguments.r1cs.empty()
              ? fmt::format("{}; pass --r1cs to find the constraint that fails", error.what())
              : fmt::format("{}; it does satisfy {}, so the key is for another circuit or is damaged", error.what(),
                            arguments.r1cs));
    }
    run.timed("free key", [&] { prover.reset(); });
  });

  run.timed("write files", [&] {
    proof_file->write(to_json(proof));
    public_file->write(to_json(std::span{witness}.subspan(1, key.header().public_count())));
    proof_file->flush();
    public_file->commit();
    proof_file->commit();
  });
  run.timed("free witness", [&] { witness = std::vector<Fr>{}; });
}

}  // namespace

void prove(const ProveArguments& arguments) {
  require_distinct({arguments.key, arguments.witness, arguments.r1cs},
                   {arguments.proof, arguments.public_values, arguments.timing.log, arguments.timing.trace});
  Run run{arguments.timing};
  const InputFile key{arguments.key};
  with_curve_of(key, FileKind::zkey, [&]<class C>(C) { prove_on_curve<C>(run, arguments, key); });
  run.finish();
}

}  // namespace cli
