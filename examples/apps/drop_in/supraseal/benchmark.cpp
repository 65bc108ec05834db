// Times a partition of the porep circuit through supraseal-c2's interface, from pageable memory as bellperson has it.
// Usage: supraseal_benchmark LOG_SIZE FOLDER. It makes the key in that folder unless it is there: tens of GiB at 2^27.

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <grothkit/grothkit.hpp>
#include <grothkit/io/bellman.hpp>

#include "../../../porep/porep.hpp"
#include "../settings.hpp"
#include "supraseal_c2.h"

namespace {

using namespace grothkit;
using Curve = Bls12_381;
using Fr = Curve::Fr;

void check(SuprasealError error) {
  const std::unique_ptr<char, void (*)(void*)> message{error.message, std::free};
  if (error.code != 0) throw Error(message ? message.get() : "out of host memory");
}

void write_key(const drop_in::Settings& settings, unsigned log_size, const std::filesystem::path& path) {
  const auto write = [&]<class B>(const B& backend) {
    const R1cs<Fr> r1cs = record<Fr>(Porep{log_size, 0, backend.workers()}, backend.workers());
    create_directories(path.parent_path());
    OutputFile file{path};
    write_bellman_parameters(file, KeyGenerator<Curve, B>{backend, r1cs, Convention::bellman}, backend.workers());
    file.commit();
  };
  std::visit(write, apps::make_backend(settings.backend));
}

/// Adds bellperson's row for each input, and lends the arrays.
SuprasealAssignment as_bellperson_has_it(ProvingAssignment<Fr>& cs) {
  cs.a.insert(cs.a.end(), cs.inputs.begin(), cs.inputs.end());
  cs.b.resize(cs.a.size());
  cs.c.resize(cs.a.size());
  const auto scalars = [](const auto& values) { return reinterpret_cast<const SuprasealScalar*>(values.data()); };
  return {.a_aux_density = cs.a_aux_density.words().data(),
          .a_aux_bit_len = cs.a_aux_density.size(),
          .a_aux_popcount = cs.a_aux_density.count(),
          .b_inp_density = cs.b_input_density.words().data(),
          .b_inp_bit_len = cs.b_input_density.size(),
          .b_inp_popcount = cs.b_input_density.count(),
          .b_aux_density = cs.b_aux_density.words().data(),
          .b_aux_bit_len = cs.b_aux_density.size(),
          .b_aux_popcount = cs.b_aux_density.count(),
          .a = scalars(cs.a),
          .b = scalars(cs.b),
          .c = scalars(cs.c),
          .abc_size = cs.a.size(),
          .inp_assignment_data = scalars(cs.inputs),
          .inp_assignment_size = cs.inputs.size(),
          .aux_assignment_data = scalars(cs.aux),
          .aux_assignment_size = cs.aux.size()};
}

void run(unsigned log_size, const std::filesystem::path& folder) {
  const auto settings = drop_in::Settings::from_environment();
  const auto path = folder / fmt::format("porep-{}.params", log_size);
  if (!exists(path)) write_key(settings, log_size, path);
  const Verifier<Curve> verifier{open_bellman_parameters<Curve>(path).verifying_key()};
  SuprasealSrs srs{};
  check(create_SRS(&srs, path.c_str(), false));
  const std::unique_ptr<SuprasealSrs, void (*)(SuprasealSrs*)> owner{&srs, drop_SRS};

  const Workers workers{settings.backend.threads};
  ProvingAssignment<Fr> cs;
  for (int call = 0; call <= 4; ++call) {  // call 0 also waits for what is left of the key's load
    cs.clear();
    Porep{log_size, SecureRandom{}(), workers}(cs);
    const SuprasealAssignment circuit = as_bellperson_has_it(cs);
    const auto r = std::bit_cast<SuprasealScalar>(Fr::random()), s = std::bit_cast<SuprasealScalar>(Fr::random());
    SuprasealProof proof{};
    const auto start = std::chrono::steady_clock::now();
    check(generate_groth16_proofs_c(&circuit, 1, &r, &s, &proof, &srs));
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    if (!verifier.verify(std::bit_cast<Proof<Curve>>(proof), cs.public_values())) throw Error("the proof is wrong");
    fmt::print("2^{} on the {}, call {}: {:.0f} ms, verified\n", log_size,
               apps::uses_cuda(settings.backend) ? "GPU" : "CPU", call, time.count());
    (void)std::fflush(stdout);
  }
}

}  // namespace

int main(int argc, char** argv) {
  return drop_in::guarded(
      [&] {
        const auto log_size = BigInt<1>::parse(argc == 3 ? argv[1] : "");
        if (!log_size || log_size->limbs[0] > 30 || *argv[2] == '\0')
          throw InputError("usage: supraseal_benchmark LOG_SIZE FOLDER, with a LOG_SIZE from 16 to 30");
        run(static_cast<unsigned>(log_size->limbs[0]), argv[2]);
        return 0;
      },
      [](const char* message) {
        (void)std::fprintf(stderr, "error: %s\n", message);
        return 1;
      });
}
