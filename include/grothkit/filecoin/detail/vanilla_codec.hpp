#pragma once

// Defines `decode` and `encode`: between a request's bytes and a job.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/filecoin/detail/archives.hpp>
#include <grothkit/filecoin/detail/schema.hpp>
#include <grothkit/filecoin/request.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace grothkit::filecoin {
namespace detail {

/// As a C1 output spells the numbers below 20.
inline std::string seal_type_name(std::uint64_t number) {
  constexpr std::string_view versions[] = {"V1", "V1_1", "V1_1_Feat_SyntheticPoRep", "V1_2_Feat_NonInteractivePoRep"};
  return fmt::format("StackedDrg{}{}", name_of(static_cast<SectorSize>(number % 5)), versions[number / 5]);
}

inline void require_sector_size(std::uint64_t given, Circuit circuit, std::string_view source) {
  if (given != 0 && given != circuit.sector_bytes())
    throw InputError(fmt::format("{} gives the sector size {}, but the type of proof is for {} bytes", source, given,
                                 circuit.sector_bytes()));
}

inline std::string base64_text(const JsonReader& in, const Workers& workers) {
  std::optional<std::string> bytes = from_base64(in.text(), workers);
  if (!bytes) in.fail("must be standard base64, with its padding");
  return std::move(*bytes);
}

inline SealJob read_bare_c1(const Json& root, std::uint64_t miner, std::uint64_t sector) {
  JsonReader in{root, "the C1 output"};
  SealJob job{.statement = {.miner = miner, .sector = sector}};
  in.record([&] {
    in.member("registered_proof", [&] {
      std::uint64_t& number = job.statement.registered_proof;
      while (number < 20 && seal_type_name(number) != in.text()) ++number;
      if (number == 20) in.fail("is no registered type of PoRep: " + grothkit::detail::excerpt(in.text()));
    });
  });
  const Circuit circuit = job.statement.circuit();
  job.partitions.assign(circuit.partitions(), blank_seal_partition(circuit));
  Schema{in, circuit}.commit_phase1(job);
  validate(job.statement);
  return job;
}

inline bool is_c1(const Json& root) { return root.find("Phase1Out") != nullptr || root.find("replica_id") != nullptr; }

/// Bare or in its wrapper. A sector that is given takes the place of the wrapper's.
inline SealJob read_c1(const Json& root, std::uint64_t miner, std::optional<std::uint64_t> sector,
                       const Workers& workers) {
  if (root.find("Phase1Out") == nullptr) {
    if (!sector)
      throw InputError(
          "a C1 output with no wrapper does not say which sector it is for; give its number (for the command, "
          "--sector)");
    return read_bare_c1(root, miner, *sector);
  }
  JsonReader in{root, "the C1 wrapper"};
  std::uint64_t own_sector = 0, size = 0;
  Json inner;
  in.member("SectorNum", [&] { in.value(own_sector); });
  in.member("SectorSize", [&] { in.value(size); });
  in.member("Phase1Out", [&] { inner = parse_json(base64_text(in, workers), "the C1 output"); });
  SealJob job = read_bare_c1(inner, miner, sector.value_or(own_sector));
  require_sector_size(size, job.statement.circuit(), "the C1 wrapper");
  return job;
}

inline Fr request_element(const std::string& bytes, std::string_view name) {
  if (bytes.size() != 32) throw InputError(fmt::format("{} has {} bytes, not 32", name, bytes.size()));
  Fr value;
  BincodeReader{bytes, std::string{name}}.value(value);
  return value;
}

/// Calls `read(schema, i)` for each of the request's bincode proofs, in parallel.
template <class Read>
void read_bincode(const Request& request, Circuit circuit, const Workers& workers, Read read) {
  workers.for_each(request.vanilla_proofs.size(), [&](std::size_t i) {
    BincodeReader in{request.vanilla_proofs[i], fmt::format("vanilla proof {}", i)};
    read(Schema{in, circuit}, i);
    in.finish();
  });
}

inline SealJob decode_seal(const Request& request, const Workers& workers) {
  const std::uint64_t number = request.registered_proof;
  (void)SealStatement{number}.circuit();  // a type that is refused is refused before the parsing
  if (request.vanilla_proof.empty()) throw InputError("a PoRep needs its C1 output in vanilla_proof");
  if (request.vanilla_proof.size() > longest_job)
    throw InputError(fmt::format("a C1 output may have {} at most", format_bytes(longest_job)));
  SealJob job = read_c1(parse_json(request.vanilla_proof, "the C1 output or its wrapper"), request.miner_id,
                        request.sector_number, workers);
  if (number != 0 && number != job.statement.registered_proof)
    throw InputError(fmt::format("the request is for {}, but its C1 output is for {}", seal_type_name(number),
                                 seal_type_name(job.statement.registered_proof)));
  require_sector_size(request.sector_size, job.statement.circuit(), "the request");
  return job;
}

inline PostJob decode_post(const Request& request, const Workers& workers) {
  PostJob job{
      {request.registered_proof, request_element(request.randomness, "the randomness"), request.partition_index}};
  const Circuit circuit = job.statement.circuit();
  if (circuit.kind != request.kind)
    throw InputError(fmt::format("the request is for a {} PoSt, but its registered proof {} is {}",
                                 name_of(request.kind), request.registered_proof, circuit.name()));
  require_sector_size(request.sector_size, circuit, "the request");
  const std::size_t count = request.vanilla_proofs.size();
  job.statement.sectors.resize(count);
  if (count > circuit.sectors()) validate(job.statement);
  job.sectors.resize(count);
  read_bincode(request, circuit, workers, [&](Schema<BincodeReader> schema, std::size_t i) {
    schema.sector(job.statement.sectors[i], job.sectors[i] = blank_sector(circuit));
  });
  validate(job.statement);
  return job;
}

inline UpdateJob decode_update(const Request& request, const Workers& workers) {
  UpdateJob job{{request.registered_proof, request_element(request.comm_r_old, "comm_r_old"),
                 request_element(request.comm_d_new, "comm_d_new"), request_element(request.comm_r_new, "comm_r_new")}};
  const Circuit circuit = job.statement.circuit();
  require_sector_size(request.sector_size, circuit, "the request");
  if (request.vanilla_proofs.size() != circuit.partitions())
    throw InputError(fmt::format("{} takes {} vanilla proofs, one for each partition, not {}", circuit.name(),
                                 circuit.partitions(), request.vanilla_proofs.size()));
  job.partitions.assign(circuit.partitions(), blank_update_partition(circuit));
  read_bincode(request, circuit, workers,
               [&](Schema<BincodeReader> schema, std::size_t k) { schema.update_partition(job.partitions[k]); });
  return job;
}

inline std::string wrapped_c1(SealJob& job) {
  const Circuit circuit = job.statement.circuit();
  JsonWriter writer;
  writer.record([&] {
    writer.out += fmt::format(R"("registered_proof":"{}")", seal_type_name(job.statement.registered_proof));
    Schema{writer, circuit}.commit_phase1(job);
  });
  return fmt::format(R"({{"SectorNum":{},"Phase1Out":"{}","SectorSize":{}}})", job.statement.sector,
                     to_base64(writer.out), circuit.sector_bytes());
}

}  // namespace detail

// NOLINTBEGIN(misc-definitions-in-headers): inline, or compiled by one file
GROTHKIT_FILECOIN_FUNCTION Job decode(const Request& request, const Workers& workers) {
  if (request.kind == Kind::porep) return detail::decode_seal(request, workers);
  if (request.kind == Kind::update) return detail::decode_update(request, workers);
  return detail::decode_post(request, workers);
}

GROTHKIT_FILECOIN_FUNCTION Request encode(Job job) {
  detail::require_shape(job);
  const Circuit circuit = circuit_of(job);
  Request request{.kind = circuit.kind, .sector_size = circuit.sector_bytes()};
  request.registered_proof = std::visit([](const auto& work) { return work.statement.registered_proof; }, job);
  const auto bytes = [](const Fr& value) { return detail::Message{value}.bytes(); };
  const auto add_bincode = [&](auto write) {
    detail::BincodeWriter writer;
    write(detail::Schema{writer, circuit});
    request.vanilla_proofs.push_back(writer.out.bytes());
  };
  if (auto* seal = std::get_if<SealJob>(&job)) {
    request.miner_id = seal->statement.miner;
    request.sector_number = seal->statement.sector;
    request.vanilla_proof = detail::wrapped_c1(*seal);
  } else if (auto* post = std::get_if<PostJob>(&job)) {
    request.randomness = bytes(post->statement.randomness);
    request.partition_index = post->statement.partition;
    for (std::size_t i = 0; i < post->sectors.size(); ++i)
      add_bincode([&](auto schema) { schema.sector(post->statement.sectors[i], post->sectors[i]); });
  } else {
    auto& update = std::get<UpdateJob>(job);
    request.comm_r_old = bytes(update.statement.comm_r_old);
    request.comm_r_new = bytes(update.statement.comm_r_new);
    request.comm_d_new = bytes(update.statement.comm_d_new);
    for (UpdatePartition& partition : update.partitions)
      add_bincode([&](auto schema) { schema.update_partition(partition); });
  }
  return request;
}
// NOLINTEND(misc-definitions-in-headers)

}  // namespace grothkit::filecoin
