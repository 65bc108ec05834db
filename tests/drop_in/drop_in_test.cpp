#include <grothkit/io/io.hpp>

#include "support/backends.hpp"
#include "support/shell.hpp"
#include "support/squares.hpp"

using namespace grothkit;

namespace {

template <class B>
std::string backend_variable(const B& /*backend*/) {
  return std::is_same_v<B, Cpu> ? "GROTHKIT_BACKEND=cpu " : "GROTHKIT_BACKEND=cuda ";
}

/// The file that supraseal_caller.c reads.
struct CallerInput {
  using Fr = Bls12_381::Fr;
  std::string bytes;

  template <class T>
  void put(std::span<const T> values) {
    bytes.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  }

  void put_word(std::uint64_t word) { put<std::uint64_t>({&word, 1}); }

  void put_scalars(const std::vector<Fr>& values) {
    put_word(values.size());
    put<Fr>(values);
  }

  /// As bellperson hands it over, with a row for each input.
  void put_assignment(ProvingAssignment<Fr> from) {
    const Bitmap* const densities[] = {&from.a_aux_density, &from.b_input_density, &from.b_aux_density};
    for (const Bitmap* density : densities) {
      put_word(density->size());
      put(density->words());
    }
    for (const Bitmap* density : densities) put_word(density->count());
    from.a.insert(from.a.end(), from.inputs.begin(), from.inputs.end());
    from.b.resize(from.a.size());
    from.c.resize(from.a.size());
    for (const auto* values : {&from.a, &from.b, &from.c, &from.inputs, &from.aux}) put_scalars(*values);
  }
};

}  // namespace

BACKEND_TEST_CASE(supraseal, "a C caller of supraseal-c2's interface gets the library's own proofs", "[drop_in]") {
  using C = Bls12_381;
  using Fr = C::Fr;
  const test::Shell shell;
  const std::vector<Fr> r{Fr::random(), 0}, s{Fr::random(), 0};
  CallerInput input;
  input.put_scalars(r);
  input.put_scalars(s);
  CallerInput expected;
  std::vector<std::string> key_files;
  std::size_t least = 0;
  for (const std::size_t squarings : {200U, 150U}) {
    const auto key = setup<C>(Cpu{}, record<Fr>(test::Squares<Fr>{1, squarings}), Convention::bellman);
    const test::ScratchFolder folder;
    OutputFile file{folder / "key"};
    write_bellman_parameters(file, key);
    file.commit();
    key_files.push_back(test::read_file(folder / "key"));
    const Prover prover{Cpu{}, open_bellman_parameters<C>(folder / "key"), {.keep_b_g1 = true}};
    least = std::max(least, prover.key().plan().least_bytes);
    for (std::size_t i = 0; i < 2; ++i) {
      ProvingAssignment<Fr> assignment;
      test::Squares<Fr>{5 + i, squarings}(assignment);
      input.put_assignment(assignment);
      const Proof<C> proof = prover.prove(assignment, {.blinding = ClassicBlinding<Fr>{r[i], s[i]}});
      REQUIRE(Verifier<C>{key.header().verifying_key}.verify(proof, assignment.public_values()));
      expected.put<Proof<C>>({&proof, 1});
    }
  }
  shell.write("assignments", input.bytes);
  std::string damaged = key_files[0];
  damaged.back() ^= 1;
  shell.write("damaged.params", damaged);
  const auto call = [&](const char* program, const std::string& settings) {
    for (std::size_t i = 0; i < 2; ++i) shell.write(fmt::format("{}.params", i), key_files[i]);
    shell.write("proofs", "");
    return shell.run_program(program, "", backend_variable(backend) + settings);
  };
  const std::string room_for_one = fmt::format("GROTHKIT_THREADS=3 GROTHKIT_MEMORY_BUDGET={}", least);
  for (const auto& [program, settings] :
       {std::pair{"supraseal_c2_caller", room_for_one}, {"supraseal_c2_curio_caller", ""}}) {
    const test::Outcome outcome = call(program, settings);
    CAPTURE(program, outcome.err);
    CHECK((outcome.status == 0 && shell.read("proofs") == expected.bytes));
  }
  CHECK_CONTAINS(call("supraseal_c2_caller", "GROTHKIT_MEMORY_BUDGET=1KiB").err, "the memory budget is 1.0 KiB");
  for (const char* name : {"BACKEND", "DEVICE", "THREADS", "MEMORY_BUDGET"}) {
    const std::string error = call("supraseal_c2_caller", fmt::format("GROTHKIT_{}=", name)).err;
    // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the macro takes temporaries too
    CHECK_CONTAINS(error, fmt::format("GROTHKIT_{} must be", name));
  }
}

BACKEND_TEST_CASE(all_streamed, "a key that is streamed by choice gives the same proof", "[drop_in]") {
  using Fr = Bn254::Fr;
  const test::Squares<Fr> circuit{3, 500};
  const auto key = setup<Bn254>(Cpu{}, record<Fr>(circuit), Convention::bellman);
  const ProveOptions<Fr> fixed{.blinding = Rerandomization<Fr>{5, 6}};
  const Proof<Bn254> expected = Prover{Cpu{}, key}.prove(circuit.witness(), fixed);
  for (const std::size_t spare : {std::size_t{0}, 1_GiB}) {
    const Prover prover{backend, key, {.memory_budget = 1_GiB, .spare_bytes = spare, .streamed = true}};
    const MemoryPlan& plan = prover.key().plan();
    CHECK((plan.of(KeyList::b_g2) == Placement::streamed && plan.matrices == Placement::streamed));
    CHECK((plan.backend_bytes < 1_MiB) == (spare != 0));
    CHECK(prover.prove(circuit.witness(), fixed) == expected);
  }
  CHECK_ERROR(ResourceError, "needs at least", Prover{backend, key, {.memory_budget = 1_KiB, .streamed = true}});
}

BACKEND_TEST_CASE(rapidsnark_calls, "a C caller of rapidsnark's interface gets its codes and sizes", "[drop_in]") {
  const test::Shell shell{"bn254/multiplier"};
  shell.write("other.wtns", test::read_file(test::own_data("bn254/domain_edge/witness.wtns")));
  for (const char* caller : {"rapidsnark_caller", "rapidsnark_static_caller"}) {
    const test::Outcome outcome = shell.run_program(caller, "", backend_variable(backend));
    CAPTURE(caller, outcome.err);
    CHECK(outcome.status == 0);
  }
}

TEST_CASE("rapidsnark's programs take its arguments and give its verdicts", "[drop_in]") {
  const test::Shell shell;
  const auto reports = [&](const char* program, const std::string& arguments, int status, const char* text,
                           const std::string& settings = "") {
    const test::Outcome outcome = shell.run_program(program, arguments, settings);
    CHECK(outcome.status == status);
    CHECK_CONTAINS(outcome.err, text);
  };
  const std::string proving = "circuit.zkey witness.wtns p.json in.json";
  REQUIRE(shell.run_program("prover", proving).status == 0);
  CHECK(shell.run("verify verification_key.json public.json p.json").out == "valid\n");
  reports("verifier", "verification_key.json in.json proof.json", 0, "Result: Valid proof\n");
  shell.write("zeros.json", "[0, 0]");
  reports("verifier", "verification_key.json zeros.json p.json", 1, "Result: Invalid proof\n");
  reports("verifier", "circuit.r1cs in.json p.json", 1,
          "Error: circuit.r1cs: expected a JSON verifying key but found an .r1cs");
  std::string wide = "\xff\xfe";
  for (const char c : shell.read("p.json")) wide += {c, '\0'};
  shell.write("wide.json", wide);
  reports("verifier", "verification_key.json in.json wide.json", 0, "Result: Valid proof\n");
  shell.write("large.json", "[");
  reports("verifier", "verification_key.json large.json p.json", 1, "JSON files may have 256",
          "truncate -s 1T large.json &&");
  REQUIRE(shell.run_program("prover", "/dev/stdin witness.wtns p.json in.json", "cat circuit.zkey |").status == 0);
  reports("verifier", "verification_key.json public.json p.json", 0, "Result: Valid proof\n");
  reports("verifier", "", 1, "Usage: verifier");
  const std::string proof = shell.read("p.json");
  reports("prover", "witness.wtns circuit.zkey p.json in.json", 1, "Error: witness.wtns: expected a .zkey");
  reports("prover", "circuit.zkey witness.wtns witness.wtns in.json", 1, "is the same file as");
  reports("prover", "absent witness.wtns p.json in.json", 1, "Error: absent: cannot open it");
  reports("prover", proving, 1, "p.json: cannot write it", "ulimit -f 1;");  // 512 bytes
  for (const char* name : {"BACKEND", "DEVICE", "THREADS", "MEMORY_BUDGET"})
    reports("prover", proving, 1, name, fmt::format("GROTHKIT_{}=1x", name));
  CHECK(shell.read("p.json") == proof);
}

BACKEND_TEST_CASE(supraseal_partition, "the porep circuit proves through supraseal-c2's interface", "[drop_in]") {
  const test::Shell shell;
  const test::Outcome outcome = shell.run_program("supraseal_benchmark", "16 keys", backend_variable(backend));
  CAPTURE(outcome.err);
  CHECK(outcome.status == 0);
  CHECK_CONTAINS(outcome.out, "call 4: ");
}
