// The files of a prepared key and of a partly prepared one.

#include <grothkit/io/io.hpp>

#include "support/backends.hpp"
#include "support/circuits.hpp"

using namespace grothkit;

namespace {

template <KeySource Source>
std::string prepared_bytes(const Source& key, StoreMatrices store = StoreMatrices::yes) {
  const test::ScratchFolder folder;
  OutputFile file{folder / "key"};
  write_prepared_key(file, key, Workers{2}, store);
  file.commit();
  return test::read_file(folder / "key");
}

/// Prepares each sample of up to 2^11 rows under `root`, and returns how many that were.
template <class B>
std::size_t compare_prepared_samples(const B& backend, const std::filesystem::path& root) {
  std::size_t count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{root}) {
    if (entry.path().filename() != "circuit.zkey") continue;
    const std::filesystem::path folder = entry.path().parent_path();
    CAPTURE(folder);
    visit_curve_of<Bn254, Bls12_381>(entry.path(), [&]<class C>(C) {
      using Fr = typename C::Fr;
      const ProvingKeyFile<C> original{entry.path()};
      if (original.header().domain_size > 2048) return;
      const R1cs<Fr> r1cs = read_r1cs<Fr>(folder / "circuit.r1cs");
      const std::string bytes = prepared_bytes(KeyOnDomain{backend, original, r1cs});
      const ProvingKeyFile<C> prepared{InputFile::from_memory(bytes, "key")};
      const std::vector<Fr> witness = read_wtns<Fr>(folder / "witness.wtns");
      const ProveOptions<Fr> fixed{Rerandomization<Fr>{3, 4}};
      CHECK(Prover{backend, prepared}.prove(witness, fixed) == Prover{backend, original}.prove(witness, fixed));
      ++count;
    });
  }
  return count;
}

}  // namespace

BACKEND_TEST_CASE(own_prepared, "the project's samples give the same proofs once they are prepared", "[io]") {
  CHECK(compare_prepared_samples(backend, test::own_data("")) >= 4);
}

BACKEND_TEST_CASE(shared_prepared, "the shared samples give the same proofs once they are prepared", "[io][shared]") {
  if (const auto data = test::shared_data()) CHECK(compare_prepared_samples(backend, *data / "circom") >= 8);
}

TEST_CASE("the kept prepared key and checkpoint of version 1 still open", "[io]") {
  using Fr = Bn254::Fr;
  const Cpu cpu;
  const std::filesystem::path sample = test::own_data("bn254/multiplier");
  const ProvingKeyFile<Bn254> original{sample / "circuit.zkey"};
  const R1cs<Fr> r1cs = read_r1cs<Fr>(sample / "circuit.r1cs");
  const std::vector<Fr> witness = read_wtns<Fr>(sample / "witness.wtns");
  const ProveOptions<Fr> fixed{Rerandomization<Fr>{3, 4}};
  const Proof<Bn254> expected = Prover{cpu, original}.prove(witness, fixed);

  const PreparedKeyFile<Bn254> kept{test::own_data("formats/prepared-key-1.gkey")};
  CHECK(Prover{cpu, kept}.prove(witness, fixed) == expected);
  CHECK_NOTHROW(kept.require_origin(original.header(), "the sample"));
  CHECK_ERROR(InputError, "prepared-key-1.gkey: it is stale: it was not prepared from another",
              kept.require_origin(setup<Bn254>(cpu, r1cs).header(), "another"));

  const InputFile checkpoint{test::own_data("formats/partial-key-1.partial")};
  const PartialKey<Bn254> from = PartialKeyFormat<Bn254>{original.header(), r1cs, cpu.workers()}.read(checkpoint);
  CHECK(from.steps_done == 6);
  CHECK(Prover{cpu, KeyOnDomain{cpu, original, r1cs, {}, from}}.prove(witness, fixed) == expected);
  CHECK_ERROR(InputError, "made for another key",
              PartialKeyFormat<Bn254>{setup<Bn254>(cpu, r1cs).header(), r1cs, cpu.workers()}.read(checkpoint));
  CHECK_ERROR(InputError, "made for another circuit",
              PartialKeyFormat<Bn254>{original.header(), {}, cpu.workers()}.read(checkpoint));
}

TEST_CASE("any range of a prepared key's list is read, and damage in its blocks is named", "[io]") {
  const Cpu cpu;
  auto random = test::generator();
  const auto instance = test::random_instance<Bn254::Fr>(8192, random);
  const ProvingKey<Bn254> key = setup<Bn254>(cpu, instance.r1cs, Convention::snarkjs_on_domain);
  std::string bytes = prepared_bytes(key, StoreMatrices::no);
  const PreparedKeyFile<Bn254> file{InputFile::from_memory(bytes, "key")};
  const auto range = [&](const auto& source, std::size_t first, std::size_t count) {
    std::vector<G1Affine<Bn254>> points(count);
    source.read(cpu.workers(), KeyList::l, first, std::span{points});
    return points;
  };
  const std::size_t wires = instance.r1cs.wires;
  for (const auto& part : {std::pair<std::size_t, std::size_t>{0, wires},
                           {5, 9},
                           {2047, 2},
                           {2048, 2048},
                           {1000, 6000},
                           {wires - 1, 1},
                           {wires, 0}})
    CHECK(range(file, part.first, part.second) == range(key, part.first, part.second));

  CHECK_FALSE(file.has_matrices());
  CHECK_ERROR(InputError, "with_circuit", Prover{cpu, file});
  CHECK_NOTHROW(Prover{cpu, with_circuit(file, instance.r1cs)}.prove(instance.witness));

  // Two points change places, which leaves each on the curve.
  const std::vector<G1Affine<Bn254>> pair = range(key, 3000, 2);
  const std::size_t at = bytes.find(std::string_view{reinterpret_cast<const char*>(pair.data()), 128});
  REQUIRE(at != std::string::npos);
  std::swap_ranges(&bytes[at], &bytes[at + 64], &bytes[at + 64]);
  CHECK(range(file, 0, 2048) == range(key, 0, 2048));
  CHECK_ERROR(InputError, "key: the checksum of its points 2048 to 4095 in list L is wrong", range(file, 2040, 9));
  CHECK_ERROR(InputError, "make a KeyOnDomain", prepared_bytes(setup<Bn254>(cpu, R1cs<Bn254::Fr>{})));
}
