// The commands that need no backend: verify, the exports, check and info.

#include <fmt/format.h>

#include <algorithm>
#include <grothkit/circom/symbols.hpp>
#include <grothkit/cuda/tuning.hpp>
#include <grothkit/groth16/memory_plan.hpp>
#include <grothkit/groth16/qap.hpp>
#include <grothkit/groth16/verifier.hpp>
#include <grothkit/groth16/with_circuit.hpp>
#include <grothkit/io/io.hpp>

#include "../common/curves.hpp"
#include "../common/run.hpp"
#include "ceremony/arguments.hpp"
#include "commands.hpp"
#include "verify_batch.hpp"

namespace cli {
namespace {

using namespace grothkit;

template <class C>
void warn_if_forgeable(const VerifyingKey<C>& key) {
  if (const std::optional<std::string> weakness = key.weakness())
    (void)std::fprintf(stderr, "%s: it has %s\n", forgeable_warning, weakness->c_str());
}

/// The lines that `info` prints, gathered first so that a damaged file prints none.
class Facts {
 public:
  template <class Value>
  Facts& add(const char* name, const Value& value) {
    text_ += fmt::format("{:<15}{}\n", fmt::format("{}:", name), value);
    return *this;
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

template <class C, class Matrices>
void describe_plan(const KeyHeader<C>& key, const Matrices& matrices, const InfoArguments& arguments, Facts& facts) {
  const MemoryPlan plan = plan_memory(
      key, matrices, {.memory_budget = arguments.memory_budget, .copies = arguments.copies}, msm_costs(CudaTuning{}));
  std::string parts;
  for (const KeyList list : {KeyList::a, KeyList::b_g2, KeyList::l, KeyList::h})
    parts += fmt::format("{} {}, ", name_of(list), name_of(plan.of(list)));
  facts.add("plan", fmt::format("{}matrices {}", parts, name_of(plan.matrices)));
  if (plan.copies != 1) facts.add("copies", fmt::format("up to {} of each list, on a GPU", plan.copies));
  facts.add("steps", fmt::format("{} wires, {} H points", plan.wire_chunk, plan.h_chunk));
  facts.add("device memory", fmt::format("needs {} ({} bytes), may use up to {}", format_bytes(plan.least_bytes),
                                         plan.least_bytes, format_bytes(plan.backend_bytes)));
  facts.add("pinned memory", format_bytes(plan.host_bytes));
}

template <class C>
void describe_key(const KeyHeader<C>& key, Facts& facts) {
  facts.add("wires", key.wires).add("public values", key.public_count()).add("domain", key.domain_size);
  if (key.form().filters_wires) facts.add("wires used", fmt::format("{} in A, {} in B", key.a_count, key.b_count));
  key.verifying_key.validate(Workers{});
  warn_if_forgeable(key.verifying_key);
}

template <class C>
void describe(const InputFile& file, const InfoArguments& arguments, Facts& facts) {
  using Fr = typename C::Fr;
  facts.add("curve", C::name);
  if (file_kind(file) == FileKind::compiled_circuit) facts.add("identity", printable(CompiledCircuit{file}.identity()));
  if (file_kind(file) == FileKind::r1cs || file_kind(file) == FileKind::compiled_circuit) {
    const auto r1cs = read_circuit<Fr>(file, Workers{});
    facts.add("constraints", r1cs.constraints()).add("wires", r1cs.wires).add("public values", r1cs.public_count);
    facts.add("domain", Qap<Fr>::domain_size_for(r1cs.constraints(), r1cs.public_count));
    facts.add("terms", fmt::format("{} in A, {} in B, {} in C", r1cs.a.terms().size(), r1cs.b.terms().size(),
                                   r1cs.c.terms().size()));
  } else if (file_kind(file) == FileKind::wtns) {
    facts.add("values", read_wtns<Fr>(file, Workers{}).size());
  } else if (file_kind(file) == FileKind::zkey) {
    const Zkey<C> key{file};
    warn_if_only_beacons(file);
    describe_key(key.header(), facts);
    facts.add("terms", fmt::format("{} in A and B", key.term_count()));
    describe_plan(key.header(), key.matrices(), arguments, facts);
  } else if (is_proving_key(file_kind(file))) {
    const ProvingKeyFile<C> key{file, Workers{}};
    if (is_on_domain(key.header().convention)) facts.add("convention", key.header().form().name);
    describe_key(key.header(), facts);
    if (arguments.r1cs.empty()) return describe_plan(key.header(), key.matrices(), arguments, facts);
    describe_plan(key.header(), with_circuit(key, read_circuit<Fr>(arguments.r1cs, Workers{})).circuit(), arguments,
                  facts);
  } else if (file_kind(file) == FileKind::partial_key) {
    facts.add("to go on", "run the same prepare command again");
  } else if (file_kind(file) == FileKind::bellman_verifying_key ||
             (file_kind(file) == FileKind::json && json_kind(file) == JsonKind::verifying_key)) {
    const auto key = read_verifying_key<C>(file);
    key.validate(Workers{});
    facts.add("public values", key.public_count());
    warn_if_forgeable(key);
  } else {
    read_proof<C>(file);
    if (file_kind(file) == FileKind::json && holds(json_kind(file), JsonKind::public_values))
      facts.add("public values", read_public_json<Fr>(file).size());
  }
}

/// The file of the proof, which is that of the public values if no other is named. A pipe can be opened only once.
InputFile open_proof(const ClaimArguments& claim, const InputFile& public_values) {
  if (!claim.proof.empty()) return claim.proof == claim.public_values ? public_values : InputFile{claim.proof};
  const bool json = file_kind(public_values) == FileKind::json;
  if (!json || json_kind(public_values) != JsonKind::proof_and_public_values)
    public_values.fail(
        fmt::format("expected {} but found {}; if they are apart, name two files: PUBLIC, then PROOF",
                    name_of(JsonKind::proof_and_public_values),
                    json ? std::string{name_of(json_kind(public_values))} : describe_content(public_values)));
  return public_values;
}

/// The search for the curve takes proofs and keys alike, so it could not say which of them was expected.
void refuse_other_json(const InputFile& file, JsonKind expected) {
  if (file_kind(file) != FileKind::json) return;
  if (const JsonKind found = json_kind(file); !holds(found, expected))
    file.fail(fmt::format("expected {} but found {}", name_of(expected), name_of(found)));
}

AnyCurve curve_of_key(const InputFile& key) {
  refuse_other_json(key, JsonKind::verifying_key);
  return curve_of(key, {FileKind::json, FileKind::zkey, FileKind::bellman_verifying_key, FileKind::bellman_parameters,
                        FileKind::prepared_key});
}

}  // namespace

ExitStatus verify(const VerifyArguments& arguments) {
  const InputFile key{arguments.key};
  ExitStatus status = rejected;
  const auto verify_on_curve = [&]<class C>(C) {
    const Workers workers;
    const KeyUse use = arguments.development_key ? KeyUse::development : KeyUse::production;
    const Verifier<C> verifier{read_verifying_key<C>(key), use, workers};
    if (!arguments.development_key && has_only_beacons(key)) throw ForgeableKeyError(only_beacons);
    if (arguments.development_key) warn_if_forgeable(verifier.key());
    warn_if_only_beacons(key);
    if (arguments.batch || !arguments.more.empty()) {
      std::vector<std::string> paths{arguments.claim.public_values};
      if (!arguments.claim.proof.empty()) paths.push_back(arguments.claim.proof);
      paths.insert(paths.end(), arguments.more.begin(), arguments.more.end());
      status = verify_batch(verifier, paths, workers);
      return;
    }
    const InputFile public_values{arguments.claim.public_values};
    if (verify_files(verifier, public_values, open_proof(arguments.claim, public_values), workers)) status = success;
    fmt::print("{}\n",
               status == success ? "valid" : "invalid: the proof does not hold for this key and these public values");
  };
  std::visit(verify_on_curve, curve_of_key(key));
  return status;
}

void export_solidity(const std::string& key, const std::string& output) {
  require_distinct({key}, {output});
  const InputFile source{key};
  if (!std::holds_alternative<Bn254>(curve_of_key(source)))
    source.fail("it is for bls12-381, and the Solidity verifier is for bn254 only");
  try {
    if (has_only_beacons(source)) throw ForgeableKeyError(only_beacons);
    const std::string contract = to_solidity_verifier(read_verifying_key<Bn254>(source));
    OutputFile file{output, OutputKind::verifying_key, replace_rule};
    file.write(contract);
    file.commit();
  } catch (const ForgeableKeyError& error) {
    source.fail(error.what());  // as a plain error, since no option lets such a key on chain
  }
}

void export_verifying_key(const std::string& key, const std::string& output) {
  require_distinct({key}, {output});
  const auto write = [&]<class Source>(const Source& source) {
    source.verifying_key().validate(Workers{});
    warn_if_forgeable(source.verifying_key());
    OutputFile file{output, OutputKind::verifying_key, replace_rule};
    write_as_asked(file, output, source.header(), BellmanVerifyingKey<typename Source::CurveType>::of(source.header()));
    file.commit();
  };
  std::visit(write, open_proving_key(key));
}

void export_calldata(const ClaimArguments& claim) {
  const InputFile public_values{claim.public_values}, file = open_proof(claim, public_values);
  refuse_other_json(file, JsonKind::proof);
  with_curve_of(file, {FileKind::json, FileKind::bellman_proof}, [&]<class C>(C) {
    const Proof<C> points = read_proof<C>(file);
    fmt::print("{}\n", to_solidity_calldata(points, read_public_json<typename C::Fr>(public_values)));
  });
}

void check(const std::string& r1cs, const std::string& witness, const std::string& symbols) {
  Run run{{}};
  const InputFile circuit_file{r1cs};
  const auto names = symbols.empty() ? std::nullopt : std::optional<InputFile>{symbols};
  with_curve_of(circuit_file, {FileKind::r1cs, FileKind::compiled_circuit}, [&]<class C>(C) {
    const Workers workers;
    const auto circuit = run.timed("read circuit", [&] { return read_circuit<typename C::Fr>(circuit_file, workers); });
    const auto values = run.timed("read witness", [&] { return read_wtns<typename C::Fr>(witness, workers); });
    run.timed("check witness", [&] { check_witness(circuit, values, names, workers); });
    run.result(fmt::format("satisfied: all {} constraints hold", circuit.constraints()));
  });
}

void info(const InfoArguments& arguments) {
  const InputFile file{arguments.path};
  const FileKind kind = file_kind(file);
  if ((arguments.memory_budget || arguments.copies != 1) && !is_proving_key(kind))
    file.fail(fmt::format("{} is for a proving key, but this is {}",
                          arguments.memory_budget ? "--memory-budget" : "--precompute", describe_content(file)));
  if (!arguments.r1cs.empty() && kind != FileKind::bellman_parameters && kind != FileKind::prepared_key)
    file.fail(fmt::format("--r1cs is for a bellman Parameters file or a prepared key, but this is {}",
                          describe_content(file)));
  Facts facts;
  facts.add("kind", kind == FileKind::json ? name_of(json_kind(file)) : name_of(kind))
      .add("size", format_bytes(file.size()));
  if (kind == FileKind::json && json_kind(file) == JsonKind::public_values) {
    facts.add("public values", read_public_json<Bls12_381::Fr>(file).size());  // the larger field: the file names none
  } else if (kind == FileKind::ptau) {
    with_curve_of(file, {kind}, [&]<class C>(C) { facts.add("curve", C::name); });
  } else {
    with_curve_of(file, {kind}, [&]<class C>(C) { describe<C>(file, arguments, facts); });
  }
  if (kind == FileKind::ptau || kind == FileKind::zkey) {
    for (const auto& [name, value] : ceremony_facts(file)) facts.add(name, value);
  }
  fmt::print("{}", facts.text());
}

}  // namespace cli
