// Jobs: their witnesses and public values against Rust's, and what is said of a wrong or malformed one.

#include <openssl/evp.h>

#include <functional>
#include <grothkit/filecoin/circuits/post.hpp>

#include "support/backends.hpp"
#include "support/filecoin.hpp"

using namespace grothkit;
namespace fc = grothkit::filecoin;

namespace {

using fc::Fr;
using Json = nlohmann::json;

std::string digest_of(std::span<const Fr> wires) {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> hash{EVP_MD_CTX_new(), EVP_MD_CTX_free};
  EVP_DigestInit(hash.get(), EVP_sha256());
  for (const Fr& value : wires) EVP_DigestUpdate(hash.get(), value.to_int().limbs, 32);
  std::string digest(32, '\0');
  EVP_DigestFinal(hash.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return digest;
}

/// Checks each partition of the folder's jobs whose line in witnesses.jsonl `wanted` picks, and returns their number.
std::size_t check_witnesses(const std::filesystem::path& folder, const std::function<bool(const Json&)>& wanted) {
  const Workers workers;
  std::size_t checked = 0;
  for (const Json& line : test::json_lines(folder / "witnesses.jsonl")) {
    if (!wanted(line)) continue;
    const std::string name = line["job"];
    const std::size_t k = line["partition"];
    CAPTURE(name, k);
    const fc::Job job = fc::read_job(folder / "jobs" / (name + ".json"), {}, workers);
    const std::size_t partition = std::holds_alternative<fc::PostJob>(job) ? 0 : k;
    std::vector<Fr> wires(line["wires"]);
    fc::fill_witness(job, partition, wires, workers);
    CHECK((digest_of(wires) == test::from_hex(line["sha256"])));
    const std::vector<Fr> values = fc::public_values(fc::statement_of(job), partition);
    CHECK(std::equal(values.begin(), values.end(), wires.begin() + 1));
    ++checked;
    if (wires.size() > 20'000'000) continue;
    CHECK((fc::witness_of(job, partition, workers).unpack() == wires));
    CHECK((values == test::decimals(Json::parse(test::read_file(folder / "public" / (name + ".json")))[partition])));
  }
  return checked;
}

bool is_tiny(const Json& line) { return line["job"].get<std::string>().find("2KiB") != std::string::npos; }

/// The message for a reference job after `spoil`, which goes through the job's file again.
template <class Kind, class Exception = UnsatisfiedError>
std::string complaint(const std::string& name, const std::function<void(Kind&)>& spoil) {
  Kind job = std::get<Kind>(test::reference_job(name));
  spoil(job);
  return test::error_of<Exception>([&] { fc::check(fc::decode(fc::encode(job))); });
}

std::string refusal(const std::string& text, const fc::SectorOwner& owner = {}) {
  return test::error_of<InputError>([&] { return fc::read_job(InputFile::from_memory(text, "job"), owner); });
}

std::string file_of(const fc::Job& job) { return fc::to_json(fc::encode(job)); }

Json bare_c1(const fc::Request& request) {
  const std::string inner = Json::parse(request.vanilla_proof)["Phase1Out"];
  return Json::parse(fc::detail::from_base64(inner, Workers{1}).value_or(""));
}

}  // namespace

TEST_CASE("the witnesses and public values of the 2 KiB jobs are Rust's", "[filecoin]") {
  CHECK(check_witnesses(test::own_data("filecoin"), is_tiny) == 9);
}

TEST_CASE("the witnesses and public values of the larger jobs are Rust's", "[filecoin][shared]") {
  const auto folder = test::shared_data();
  if (folder) CHECK(check_witnesses(*folder / "filecoin/reference", std::not_fn(is_tiny)) >= 11);
}

TEST_CASE("a job is written as Rust wrote it", "[filecoin]") {
  for (const std::string& name : std::initializer_list<std::string>{"porep-2KiB-synthetic", "update-2KiB",
                                                                    "window-2KiB-v1-second-short", "winning-2KiB"}) {
    Json theirs = Json::parse(test::read_file(test::job_path(name)));
    const Json ours = Json::parse(file_of(test::reference_job(name)));
    for (const char* field : {"vanillaProof", "vanillaProofs", "randomness", "commROld", "commRNew", "commDNew",
                              "proofKind", "registeredProof", "sectorSize"})
      CHECK((ours.value(field, Json{}) == theirs[field]));
  }
}

TEST_CASE("a job is the same in every spelling that protobuf, Go or an editor gives it", "[filecoin]") {
  const fc::Job job = test::reference_job("porep-2KiB");
  const std::string expected = file_of(job);
  const fc::Request request = fc::encode(job);
  const fc::SectorOwner owner{request.miner_id, request.sector_number};
  const auto reread = [](const std::string& text, const fc::SectorOwner& given = {}) {
    return file_of(fc::read_job(InputFile::from_memory(text, "job"), given));
  };
  CHECK((reread(request.vanilla_proof, {request.miner_id}) == expected));
  CHECK((reread(bare_c1(request).dump(2), owner) == expected));  // with every object's keys in alphabetical order
  CHECK((reread("\xef\xbb\xbf" + expected + "\r\n") == expected));
  const Json terse{{"proof_kind", 1},
                   {"priority", "NORMAL"},
                   {"miner_id", request.miner_id},
                   {"sector_number", request.sector_number},
                   {"randomness", nullptr},
                   {"vanilla_proof", fc::detail::to_base64(bare_c1(request).dump())}};
  CHECK((reread(terse.dump()) == expected));
  CHECK(Json::parse(fc::to_json({.request_id = "a\"\n\\b"}))["requestId"] == "a\"\n\\b");
  CHECK_CONTAINS(refusal(request.vanilla_proof), "which miner");
  CHECK_CONTAINS(refusal(bare_c1(request).dump(), {request.miner_id}), "which sector");
  CHECK_CONTAINS(refusal(expected, {1}), "others were given");
}

TEST_CASE("a malformed job is refused with its cause", "[filecoin]") {
  const auto changed = [](const std::string& name, const char* field, const Json& value) {
    Json job = Json::parse(test::read_file(test::job_path(name)));
    job[field] = value;
    return refusal(job.dump());
  };
  CHECK_CONTAINS(changed("window-2KiB", "sectorSize", 8388608), "sector size 8388608");
  CHECK_CONTAINS(changed("window-2KiB", "registeredProof", 0), "is winning-2KiB");
  CHECK_CONTAINS(changed("window-2KiB", "registeredProof", 15), "no registered type of PoSt");
  CHECK_CONTAINS(changed("window-2KiB", "registeredProof", "-1"), "must be a whole number");
  CHECK_CONTAINS(changed("window-2KiB", "randomness", std::string(43, '/') + "="), "not below the field's prime");
  CHECK_CONTAINS(changed("window-2KiB", "randomness", "AAAA"), "has 3 bytes, not 32");
  CHECK_CONTAINS(changed("window-2KiB", "randomness", "AA=A"), "standard base64");
  CHECK_CONTAINS(changed("window-2KiB", "vanillaProofs", Json::array()), "1 to 2 sectors, not 0");
  CHECK_CONTAINS(changed("window-2KiB", "vanillaProofs", {"", "", ""}), "1 to 2 sectors, not 3");
  CHECK_CONTAINS(changed("window-2KiB", "miner", 7), "unknown field \"miner\"");
  CHECK_CONTAINS(changed("window-2KiB", "miner_id", 7), "minerId twice");
  CHECK_CONTAINS(changed("window-2KiB", "proofKind", 0), "must be POREP_SEAL_COMMIT");
  CHECK_CONTAINS(changed("winning-2KiB", "partitionIndex", 1), "no partition 1");
  CHECK_CONTAINS(changed("porep-2KiB", "registeredProof", 15), "non-interactive PoRep");
  CHECK_CONTAINS(changed("porep-2KiB", "registeredProof", 10), "its C1 output is for StackedDrg2KiBV1_1");
  CHECK_CONTAINS(changed("update-2KiB", "vanillaProofs", {"", ""}), "takes 1 vanilla proofs");
  const std::string text = test::read_file(test::job_path("porep-2KiB"));
  CHECK_CONTAINS(refusal(text.substr(0, text.size() / 2)), "cut off");
  CHECK_CONTAINS(refusal(R"({"proofKind":1,"proofKind":2})"), "appears twice");
  CHECK_CONTAINS(refusal("[1, 2]"), "neither a Filecoin job");
  CHECK_CONTAINS(refusal(std::string(1000, '[')), "too deep");
  std::string many = "[";
  for (std::size_t i = 0; i <= 1 << 20; ++i) many += "0,";
  CHECK_CONTAINS(refusal(many + "0]"), "more than 1048576 values");
  const test::ScratchFolder folder;
  test::write_file(folder / "huge", "{");
  std::filesystem::resize_file(folder / "huge", 100_GiB);
  CHECK_ERROR(InputError, "a job may have 256", fc::read_job(folder / "huge"));

  fc::Request request = fc::encode(test::reference_job("window-2KiB"));
  const auto spoilt = [&](const std::function<void(std::vector<std::string>&)>& spoil) {
    fc::Request copy = request;
    spoil(copy.vanilla_proofs);
    return test::error_of<InputError>([&] { return fc::decode(copy); });
  };
  CHECK_CONTAINS(spoilt([](auto& proofs) { std::swap(proofs[0], proofs[1]); }), "ascending order");
  CHECK_CONTAINS(spoilt([](auto& proofs) { proofs[1] = proofs[0]; }), "ascending order");
  CHECK_CONTAINS(spoilt([](auto& proofs) { proofs[1].pop_back(); }),
                 "vanilla proof 1: sectors[0].comm_r_last is cut off");
  CHECK_CONTAINS(spoilt([](auto& proofs) { proofs[0] += "x"; }), "1 bytes after its end");
  CHECK_CONTAINS(spoilt([](auto& proofs) { proofs[0][55] = 1; }),
                 "72057594037927946 items, but this type of proof has 10");
  CHECK_CONTAINS(spoilt([](auto& proofs) { proofs[0][39] = '\x7f'; }), "comm_r is not below");

  request = fc::encode(test::reference_job("porep-2KiB"));
  const auto in_c1 = [&](const char* pointer, const Json& value) {
    Json c1 = bare_c1(request);
    c1[Json::json_pointer{pointer}] = value;
    return refusal(c1.dump(), {1, 1});
  };
  CHECK_CONTAINS(in_c1("/registered_proof", "StackedDrg2KiBV1_2_Feat_NonInteractivePoRep"), "non-interactive PoRep");
  CHECK_CONTAINS(in_c1("/registered_proof", "StackedDrg8MiBV1"), "must hold just StackedDrg8MiBV1");
  CHECK_CONTAINS(in_c1("/seed", std::vector<int>(32)), "must not be zero");
  CHECK_CONTAINS(in_c1("/ticket/31", 256), "ticket must be a list of 32 numbers");
  CHECK_CONTAINS(in_c1("/ticket/32", 0), "ticket must be a list of 32 numbers");
  CHECK_CONTAINS(in_c1("/vanilla_proofs/StackedDrg2KiBV1/0/1/comm_d_proofs/data/Single/path/path/3/index", 2),
                 "[0][1].comm_d_proofs.data.Single.path.path[3] has the index 2 among 2");

  fc::Job handmade = test::reference_job("update-2KiB");
  std::get<fc::UpdateJob>(handmade).partitions[0].challenges[9].data.siblings.pop_back();
  CHECK_ERROR(InputError, "do not have the lengths", fc::witness_of(handmade));
  CHECK_ERROR(InputError, "no partition 1", fc::witness_of(test::reference_job("update-2KiB"), 1));
}

TEST_CASE("what is wrong in a vanilla proof is named with its place", "[filecoin]") {
  using fc::PostJob, fc::SealJob, fc::UpdateJob;
  const auto seal = [](const std::function<void(fc::SealChallenge&)>& spoil) {
    return complaint<SealJob>("porep-2KiB", [&](SealJob& job) { spoil(job.partitions[0][1]); });
  };
  const std::string place = "partition 0, challenge 1: ";
  CHECK(seal([](auto&) {}).empty());
  CHECK_CONTAINS(seal([](auto& c) { c.own.labels[1] += 1; }), place + "the label in layer 2 is wrong");
  CHECK_CONTAINS(seal([](auto& c) { c.labellings[0].inputs[36] += 1; }), place + "the label in layer 1 is wrong");
  CHECK_CONTAINS(seal([](auto& c) { c.labellings[2].node += 1; }), "its encoding proof disagrees");
  CHECK_CONTAINS(seal([](auto& c) { c.parents[9].labels[0] += 1; }), place + "the column of parent 9 is wrong");
  CHECK_CONTAINS(seal([](auto& c) { c.parents[2].node += 1; }), place + "the column of parent 2 is of node");
  CHECK_CONTAINS(seal([](auto& c) { c.parents[3].path.siblings[8] += 1; }),
                 place + "the path of the column of parent 3");
  CHECK_CONTAINS(seal([](auto& c) { c.data.siblings[5] += 1; }), place + "the path of the data is wrong");
  CHECK_CONTAINS(seal([](auto& c) { c.replica.leaf += 1; }), place + "the replica's node is wrong");
  CHECK_CONTAINS(seal([](auto& c) { c.replica.root += 1; }), "not the commitment comm_r_last");
  for (const char* name : {"porep-2KiB", "porep-2KiB-synthetic"}) {
    CHECK_CONTAINS(complaint<SealJob>(name, [](SealJob& job) { job.statement.miner += 1; }), "not made for miner");
    CHECK_CONTAINS(complaint<SealJob>(name, [](SealJob& job) { job.statement.sector += 1; }), "not made for miner");
    CHECK_CONTAINS(complaint<SealJob>(name, [](SealJob& job) { job.statement.seed[0] ^= 1; }),
                   "not made for this seed");
  }
  CHECK_CONTAINS(complaint<SealJob>("porep-2KiB", [](SealJob& job) { job.statement.comm_r += 1; }),
                 "commitment comm_r");

  const auto post = [](const std::function<void(PostJob&)>& spoil) { return complaint("window-2KiB", spoil); };
  CHECK_CONTAINS(post([](auto& job) { job.statement.randomness += 1; }), "not made for this randomness");
  CHECK_CONTAINS(post([](auto& job) { job.statement.sectors[1].number += 1; }), "randomness and sector");
  CHECK_CONTAINS(post([](auto& job) { job.sectors[1].comm_c += 1; }), "the commitment comm_r");
  CHECK_CONTAINS(post([](auto& job) { job.sectors[1].paths[7].leaf += 1; }), "the path of challenge 7 is wrong");

  const auto update = [](const std::function<void(UpdateJob&)>& spoil) { return complaint("update-2KiB", spoil); };
  CHECK_CONTAINS(update([](auto& job) { job.statement.comm_r_old += 1; }), "commitment comm_r_old");
  CHECK_CONTAINS(update([](auto& job) { job.statement.comm_r_new += 1; }), "commitment comm_r_new");
  CHECK_CONTAINS(update([](auto& job) { job.statement.comm_d_new += 1; }), "commitment comm_d_new");
  CHECK_CONTAINS(update([](auto& job) { job.partitions[0].apex[3] += 1; }), "the apex");
  CHECK_CONTAINS(update([](auto& job) { job.partitions[0].challenges[4].new_replica.leaf += 1; }),
                 "challenge 4: the new replica's node is wrong");
  CHECK_CONTAINS(update([](auto& job) { job.partitions[0].challenges[4].data.siblings[5] += 1; }),
                 "challenge 4: the path of the data");
}

TEST_CASE("the rows refuse a wrong path even where nothing else checks it", "[filecoin]") {
  auto job = std::get<fc::PostJob>(test::reference_job("window-2KiB"));
  const R1cs<Fr> r1cs = fc::matrices_of(job.statement.circuit()).expanded();
  const auto try_job = [&] {
    WitnessOnly<Fr> cs;
    fc::circuits::run(cs, fc::circuits::Post{job, {.is_strict = false}});
    check_witness(r1cs, cs.witness);
  };
  try_job();
  job.sectors[1].paths[9].siblings[0] += 1;
  CHECK_ERROR(UnsatisfiedError, "constraint 21865", try_job());
}

TEST_CASE("samples hold, and come back from their files", "[filecoin]") {
  const Workers workers;
  for (const fc::Circuit circuit : fc::Circuit::all()) {
    if (circuit.size != fc::SectorSize::kib2 && circuit.size != fc::SectorSize::gib64) continue;
    CAPTURE(circuit.name());
    fc::SampleOptions options{.seed = test::generator()()};
    if (circuit.kind == fc::Kind::window) options.sectors = 2;
    const std::string text = file_of(fc::sample_job(circuit, options, workers));
    const fc::Job job = fc::read_job(InputFile::from_memory(text, "sample"), {}, workers);
    CHECK(fc::circuit_of(job) == circuit);
    CHECK_NOTHROW(fc::check(job, workers));
    if (circuit.size == fc::SectorSize::kib2) CHECK((text == file_of(fc::sample_job(circuit, options))));
  }
  CHECK_ERROR(InputError, "1 to 2 sectors, not 3", fc::sample_job(fc::Circuit::named("window-2KiB"), {.sectors = 3}));
}
