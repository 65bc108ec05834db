// grothkit verify, for many proofs.

#include "verify_batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <grothkit/groth16/false_claims.hpp>
#include <span>
#include <string>
#include <vector>

#include "../common/curves.hpp"

namespace cli {

using namespace grothkit;

/// One file of a batch. Its kind is told by its content, so a pair may come in either order.
template <PairingCurve C>
struct BatchFile {
  void read(const std::string& path, std::size_t public_count) {
    const InputFile file{path};
    name = file.name();
    JsonKind kind = JsonKind::proof;
    try {
      if (file.size() == 0) file.fail("it is empty");
      if (file_kind(file) != FileKind::bellman_proof) kind = json_kind(file);
    } catch (const InputError& error) {
      fault = error.what();
      return;
    }
    has_proof = holds(kind, JsonKind::proof);
    has_values = holds(kind, JsonKind::public_values);
    if (!has_proof && !has_values)
      file.fail(fmt::format("expected a proof or public values but found {}", name_of(kind)));
    // From here on a fault spoils only this proof, since the others can still be paired.
    try {
      if (has_proof) statement.proof = read_proof<C>(file);
      if (has_values) statement.public_values = read_public_json<typename C::Fr>(file);
      if (has_values && statement.public_values.size() != public_count)
        file.fail(fmt::format("it has {} public values but the key expects {}", statement.public_values.size(),
                              public_count));
    } catch (const InputError& error) {
      fault = error.what();
    }
  }

  /// A file that is cut off does not even say what it is.
  bool is_unknown() const { return !has_proof && !has_values; }
  bool is_whole() const { return has_proof && has_values; }

  std::string name, fault;
  bool has_proof = false, has_values = false;
  ProvedStatement<C> statement;
};

template <PairingCurve C>
ExitStatus verify_batch(const Verifier<C>& verifier, std::span<const std::string> paths, const Workers& workers) {
  std::vector<BatchFile<C>> files(paths.size());
  workers.for_each(files.size(), [&](std::size_t i) { files[i].read(paths[i], verifier.key().public_count()); });
  std::vector<Claim<C>> claims;
  std::vector<const std::string*> names;
  std::string report;
  std::size_t malformed = 0;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const BatchFile<C>*proof = &files[i], *values = proof;
    // An unknown file is half of a pair if the files up to the next whole one would not pair up without it.
    const auto rest = std::span{files}.subspan(i);
    if (proof->is_unknown()) {
      if ((std::ranges::find_if(rest, &BatchFile<C>::is_whole) - rest.begin()) % 2 == 0) ++i;
    } else if (!proof->is_whole()) {
      ++i;
      if (i == files.size() || (proof->has_proof ? files[i].has_proof : files[i].has_values))
        throw InputError(fmt::format("{}: it is not followed by its {}; name the two files of each proof side by side",
                                     proof->name, proof->has_proof ? "public values" : "proof"));
      (proof->has_proof ? values : proof) = &files[i];
    }
    if (const std::string& fault = proof->fault.empty() ? values->fault : proof->fault; !fault.empty()) {
      report += fmt::format("malformed: {}\n", fault);
      ++malformed;
    } else {
      claims.push_back({proof->statement.proof, values->statement.public_values});
      names.push_back(&proof->name);
    }
  }
  const std::vector<std::size_t> wrong = false_claims(verifier, claims, workers);
  for (const std::size_t i : wrong) report += fmt::format("invalid: {}\n", *names[i]);
  fmt::print("{}{} of {} proofs hold\n", report, claims.size() - wrong.size(), claims.size() + malformed);
  return malformed != 0 ? bad_input : wrong.empty() ? success : rejected;
}

template ExitStatus verify_batch(const Verifier<Bn254>&, std::span<const std::string>, const Workers&);
template ExitStatus verify_batch(const Verifier<Bls12_381>&, std::span<const std::string>, const Workers&);

}  // namespace cli
