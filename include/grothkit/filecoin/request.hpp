#pragma once

// A job as it travels: cuzk's SubmitProofRequest, its JSON form, and the vanilla proofs inside it.

#include <cstddef>
#include <cstdint>
#include <grothkit/core/workers.hpp>
#include <grothkit/filecoin/job.hpp>
#include <grothkit/io/input_file.hpp>
#include <optional>
#include <string>
#include <vector>

namespace grothkit::filecoin {

/// Of a job's file, and of a C1 output inside a request. The largest real job has 78 MB.
inline constexpr std::size_t longest_job = 256_MiB;

/// The members of SubmitProofRequest. Strings other than the id hold bytes.
struct Request {
  std::string request_id{};
  Kind kind = Kind::porep;
  std::uint64_t sector_size = 0;       ///< 0 leaves it to the type of proof
  std::uint64_t registered_proof = 0;  ///< for PoRep, 0 leaves it to the C1 output
  std::uint64_t sector_number = 0, miner_id = 0;
  std::uint32_t partition_index = 0;
  std::string vanilla_proof{};                ///< PoRep's C1 output in JSON, bare or in its wrapper
  std::vector<std::string> vanilla_proofs{};  ///< in bincode: one for each sector of a PoSt, or partition of SnapDeals
  std::string randomness{}, comm_r_old{}, comm_r_new{}, comm_d_new{};
};

/// What a C1 output does not say. Its wrapper has the sector's number.
struct SectorOwner {
  std::optional<std::uint64_t> miner{}, sector{};
};

/// These two throw `InputError` for what is malformed. They do not ask whether the vanilla proof holds; see `check`.
GROTHKIT_FILECOIN_FUNCTION Job decode(const Request& request, const Workers& workers = Workers{1});

/// Reads a request in protobuf's JSON form, or with its `owner` a C1 output, bare or in its wrapper.
GROTHKIT_FILECOIN_FUNCTION Job read_job(const InputFile& file, const SectorOwner& owner = {},
                                        const Workers& workers = Workers{1});

GROTHKIT_FILECOIN_FUNCTION Request encode(Job job);

/// The text of a job's file.
GROTHKIT_FILECOIN_FUNCTION std::string to_json(const Request& request);

}  // namespace grothkit::filecoin
