#include <boost/crc.hpp>
#include <fstream>
#include <grothkit/io/io.hpp>

#include "support/backends.hpp"
#include "support/sections.hpp"
#include "support/shell.hpp"

using namespace grothkit;

namespace {

const char* const kept_identity = "multiplier, revision 1";

std::string kept_sample() { return test::read_file(test::own_data("formats/compiled-circuit-1.gkcc")); }

R1cs<Bn254::Fr> compiled_from(const std::string& bytes, const char* identity = kept_identity) {
  return read_compiled_circuit<Bn254::Fr>(InputFile::from_memory(bytes, "circuit"), identity);
}

}  // namespace

TEST_CASE("the checksum is CRC-64/XZ", "[io]") {
  CHECK(detail::crc64(std::as_bytes(std::span{std::string_view{"123456789"}})) == 0x995dc9bbdf1939fa);
  auto random = test::generator();
  std::vector<std::byte> bytes;
  for (; bytes.size() < 300; bytes.push_back(static_cast<std::byte>(random()))) {
    boost::crc_optimal<64, 0x42f0e1eba9ea3693, ~std::uint64_t{0}, ~std::uint64_t{0}, true, true> expected;
    expected.process_bytes(bytes.data(), bytes.size());
    REQUIRE(detail::crc64(bytes) == expected.checksum());
  }
}

TEST_CASE("a compiled circuit of version 1 opens, and is what is written", "[io]") {
  const R1cs<Bn254::Fr> r1cs = compiled_from(kept_sample());
  CHECK((r1cs.wires == 4 && r1cs.public_count == 1));
  CHECK_NOTHROW(check_witness(r1cs, std::vector<Bn254::Fr>{1, 33, 3, 11}));
  CHECK_THROWS_AS(check_witness(r1cs, std::vector<Bn254::Fr>{1, 34, 3, 11}), UnsatisfiedError);
  const test::ScratchFolder folder;
  OutputFile file{folder / "circuit"};
  write_compiled_circuit(file, read_r1cs<Bn254::Fr>(test::own_data("bn254/multiplier/circuit.r1cs")), kept_identity);
  file.commit();
  CHECK((test::read_file(folder / "circuit") == kept_sample()));
}

TEST_CASE("a stale or damaged compiled circuit is refused", "[io]") {
  const std::string good = kept_sample();
  CHECK_ERROR(InputError, "stale: it holds the circuit \"multiplier, revision 1\" but \"other\"",
              compiled_from(good, "other"));
  CHECK_ERROR(InputError, "field of bn254",
              read_compiled_circuit<Bls12_381::Fr>(InputFile::from_memory(good, "c"), kept_identity));
  CHECK_ERROR(InputError, "checksum of its terms", compiled_from(test::patched(good, 6, 0, 3U)));
  for (std::size_t at = 0; at < good.size(); ++at) {
    CAPTURE(at);
    std::string changed = good;
    changed[at] ^= 4;
    REQUIRE_THROWS_AS(compiled_from(changed), InputError);
    REQUIRE_THROWS_AS(compiled_from(good.substr(0, at)), InputError);
  }
  using Matrix = SparseMatrix<Bn254::Fr>;
  CHECK_ERROR(InputError, "do not agree", Matrix{{0, 1}, {{0, 2}}, {1, -1}});
  CHECK_ERROR(InputError, "do not agree", Matrix{{0, 2, 1}, {{0, 0}}, {1, -1}});
}

TEST_CASE("a witness file is packed as it is read", "[io]") {
  const InputFile file{"examples/circuits/mixed/witness.wtns"};
  const Witness<Bn254::Fr> packed = read_packed_wtns<Bn254::Fr>(file, 8, Workers{2});
  CHECK((packed.unpack() == read_wtns<Bn254::Fr>(file) && packed.wide_count() < packed.aux_count()));
}

BACKEND_TEST_CASE(packed_command, "the command proves a witness of bits", "[cli]") {
  const test::ScratchFolder folder;
  Recorder<Bn254::Fr> cs;
  for (std::uint64_t i = 0; i < 9; ++i) make_public(cs, gadgets::Word<decltype(cs)>::allocate(cs, 1000 + i));
  OutputFile circuit{folder / "r1cs"}, witness{folder / "wtns"};
  write_r1cs(circuit, cs.r1cs());
  write_wtns(witness, cs.witness().unpack());
  circuit.commit();
  witness.commit();
  CHECK((is_mostly_bits_wtns<Bn254::Fr>(folder / "wtns") &&
         !is_mostly_bits_wtns<Bn254::Fr>(test::own_data("bn254/domain_edge/witness.wtns"))));
  const test::Shell shell;
  const std::string r1cs = (folder / "r1cs").string(), flag = test::backend_flag(backend);
  CHECK(shell.run("setup " + r1cs + " key" + flag).status == 0);
  CHECK(shell.run("prove key " + (folder / "wtns").string() + " p in --r1cs " + r1cs + flag).status == 0);
  CHECK_CONTAINS(shell.read("in"), "\"1008\"");
}

TEST_CASE("offsets beyond 4 GiB and 2^32 terms are right", "[io]") {
  using C = Bls12_381;
  // A file with a hole for its 6 GiB of H, and one point at the end of that.
  const test::ScratchFolder folder;
  const std::size_t h = (std::size_t{1} << 26) - 1;
  const auto point = encode_point<PointEncoding::uncompressed>(G1Affine<C>::generator());
  {
    std::ofstream out{folder / "key", std::ios::binary};
    const auto put = [&](const auto& bytes) {
      out.write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
    };
    put(to_bellman(BellmanVerifyingKey<C>::of(setup<C>(Cpu{}, R1cs<C::Fr>{}, Convention::bellman).header())));
    put(std::string{"\x03\xff\xff\xff"});
    out.seekp(static_cast<std::streamoff>(96 * (h - 1)), std::ios::cur);
    put(point);
    put(std::string(7, '\0') + '\1');
    put(point);
    put(std::string(8, '\0'));
  }
  const auto key = open_bellman_parameters<C>(folder / "key");
  G1Affine<C> points[2];
  key.read(Workers{1}, KeyList::h, h - 1, std::span{points}.subspan(0, 1));
  key.read(Workers{1}, KeyList::a, 0, std::span{points}.subspan(1, 1));
  CHECK((key.header().domain_size == h + 1 && points[0] == G1Affine<C>::generator() && points[1] == points[0]));

  const std::uint64_t far = (std::uint64_t{1} << 33) - 1, offsets[] = {far, far + 2};
  const MatrixTerm terms[] = {{1, MatrixTerm::one}, {0, MatrixTerm::minus_one}};
  const C::Fr witness[] = {1, 8};
  CHECK(MatrixView<C::Fr>{offsets, terms, nullptr, 1, 2, far}.row_times(0, witness) == C::Fr{7});
}

BACKEND_TEST_CASE(budget_command, "the command plans and proves within a budget", "[cli]") {
  const test::Shell shell{"bn254/multiplier"};
  shell.write("circuit.gkcc", kept_sample());
  CHECK_CONTAINS(shell.run("info circuit.gkcc").out, "identity:      multiplier, revision 1\nconstraints:   1");
  CHECK_CONTAINS(shell.run("info circuit.zkey --memory-budget 1GiB").out, "H resident, matrices resident");
  const std::string prove =
      "prove circuit.zkey witness.wtns p.json in.json --r1cs circuit.gkcc" + test::backend_flag(backend);
  shell.refuses("info circuit.zkey --memory-budget 9KiB", 3, "but the memory budget is 9.0 KiB");
  shell.refuses(prove + " --memory-budget 9KiB", 3, "needs at least");
  shell.refuses(prove + " --memory-budget -1", 2, "expected a size");
  shell.refuses("info circuit.gkcc --memory-budget 1GiB", 2, "is for a proving key");
  shell.refuses("info circuit.zkey --r1cs circuit.r1cs", 2, "is for a bellman");
  CHECK(shell.run(prove + " --memory-budget 0.5MiB").status == 0);
}
