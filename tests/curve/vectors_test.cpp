#include "support/backends.hpp"
#include "support/eip.hpp"

using namespace grothkit;

TEST_CASE("the EIP-196 and EIP-197 vectors pass", "[curve][shared]") {
  const auto data = test::shared_data();
  if (!data) return;
  using Call = test::Precompile<Bn254>;
  const auto folder = *data / "vectors/eip-196-197";
  test::check_vectors<Bn254>(folder / "bn256Add.json", &Call::add<G1Group<Bn254>>);
  test::check_vectors<Bn254>(folder / "bn256ScalarMul.json", &Call::multiply<G1Group<Bn254>>);
  test::check_vectors<Bn254>(folder / "bn256Pairing.json", &Call::pairing);
}

TEST_CASE("the EIP-2537 vectors pass", "[curve][shared]") {
  const auto data = test::shared_data();
  if (!data) return;
  using C = Bls12_381;
  using Call = test::Precompile<C>;
  for (const std::string prefix : {"vectors/eip-2537/", "vectors/eip-2537/fail-"}) {
    test::check_vectors<C>(*data / (prefix + "add_G1_bls.json"), &Call::add<G1Group<C>>);
    test::check_vectors<C>(*data / (prefix + "add_G2_bls.json"), &Call::add<G2Group<C>>);
    test::check_vectors<C>(*data / (prefix + "mul_G1_bls.json"), &Call::multiply<G1Group<C>>);
    test::check_vectors<C>(*data / (prefix + "mul_G2_bls.json"), &Call::multiply<G2Group<C>>);
    test::check_vectors<C>(*data / (prefix + "pairing_check_bls.json"), &Call::pairing);
  }
  test::check_vectors<C>(*data / "vectors/eip-2537-geth/blsG1Add.json", &Call::add<G1Group<C>>);
  test::check_vectors<C>(*data / "vectors/eip-2537-geth/blsG2Add.json", &Call::add<G2Group<C>>);
  test::check_vectors<C>(*data / "vectors/eip-2537-geth/blsPairing.json", &Call::pairing);
}

BACKEND_TEST_CASE(msm_vectors, "the EIP-2537 MSM vectors pass", "[curve][shared]") {
  const auto data = test::shared_data();
  if (!data) return;
  using C = Bls12_381;
  for (const char* name : {"eip-2537/msm_G1_bls.json", "eip-2537/fail-msm_G1_bls.json"})
    test::check_vectors<C>(*data / "vectors" / name,
                           [&](auto& call) { return call.template msm<G1Group<C>>(backend); });
  for (const char* name : {"eip-2537-geth/blsG2MultiExp.json", "eip-2537/fail-msm_G2_bls.json"})
    test::check_vectors<C>(*data / "vectors" / name,
                           [&](auto& call) { return call.template msm<G2Group<C>>(backend); });
}
