// The readers of Filecoin jobs, compiled here from their headers so that the sanitizers see them.

#include <boost/json/src.hpp>
#include <grothkit/filecoin/detail/job_file.hpp>
#include <stdexcept>

#include "parsers.hpp"

namespace fuzz {

// A job's vanilla proofs lie under base64, which a fuzzer cannot see through. So bytes that start with a digit are one
// such proof in bincode, of the kind that the digit says.
std::string filecoin_meaning(std::string_view bytes) {
  namespace fc = grothkit::filecoin;
  const auto file = grothkit::InputFile::from_memory(bytes, "sample");
  fc::Job job;
  if (bytes.empty() || bytes[0] < '0' || bytes[0] > '9') {
    const bool is_c1 = bytes.find("proofKind") == std::string_view::npos;
    job = fc::read_job(file, is_c1 ? fc::SectorOwner{1, 1} : fc::SectorOwner{});
  } else {
    const std::string element(32, '\1');
    const auto digit = static_cast<std::uint64_t>(bytes[0] - '0');
    try {
      job = fc::decode({.kind = digit < 5 ? fc::Kind::update : fc::Kind::window,
                        .registered_proof = digit,
                        .vanilla_proofs = {std::string{bytes.substr(1)}},
                        .randomness = element,
                        .comm_r_old = element,
                        .comm_r_new = element,
                        .comm_d_new = element});
    } catch (const grothkit::InputError& error) {
      file.fail(error.what());
    }
  }
  try {
    return fc::to_json(fc::encode(job));
  } catch (const grothkit::InputError& error) {
    throw std::logic_error(error.what());  // it was read, so it must have its circuit's shape
  }
}

}  // namespace fuzz
