#pragma once

// What the `filecoin` subcommands read alike.

#include <grothkit/filecoin/filecoin.hpp>

#include "arguments.hpp"

namespace cli {

namespace fc = grothkit::filecoin;

inline fc::Job job_of(const FilecoinArguments& arguments, const grothkit::Workers& workers) {
  return fc::read_job(arguments.job, {arguments.miner, arguments.sector}, workers);
}

inline fc::ParameterFolder folder_of(const FilecoinArguments& arguments) {
  const fc::Accept accept = arguments.test_parameters ? fc::Accept::test_parameters_too : fc::Accept::network_keys;
  return arguments.params.empty() ? fc::ParameterFolder::from_environment(accept)
                                  : fc::ParameterFolder{arguments.params, accept};
}

/// The result of `open()`, which reads a key.
template <class Open>
auto naming_the_flag(Open open) {
  try {
    return open();
  } catch (const fc::TestParametersError& error) {
    throw grothkit::InputError(fmt::format("{}; for a test, pass --test-parameters", error.what()));
  } catch (const grothkit::ForgeableKeyError& error) {
    throw grothkit::InputError(error.what());  // no flag makes these commands trust such a key
  }
}

/// A folder may be a storage provider's cache, so not even --force puts a test key where a circuit has one of its
/// files.
inline void require_no_keys(const fc::ParameterFolder& folder, fc::Circuit circuit) {
  for (const auto& path :
       {folder.proving_key_path(circuit), folder.verifying_key_path(circuit), folder.prepared_key_path(circuit)}) {
    if (std::error_code ignored; std::filesystem::exists(std::filesystem::symlink_status(path, ignored)))
      throw grothkit::InputError(fmt::format("{} is already there, and is never replaced; choose another folder",
                                             grothkit::printable(path.string())));
  }
}

/// Every key that the folder may have, so that no output takes the place of one.
inline std::vector<std::string> all_key_paths(const fc::ParameterFolder& folder) {
  std::vector<std::string> paths;
  for (const fc::Circuit circuit : fc::Circuit::all()) {
    paths.insert(paths.end(), {folder.proving_key_path(circuit), folder.verifying_key_path(circuit),
                               folder.prepared_key_path(circuit)});
  }
  return paths;
}

/// Makes a folder for outputs, with the folders above it.
inline void make_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error)
    throw grothkit::InputError(
        fmt::format("{}: cannot make the folder: {}", grothkit::printable(path), error.message()));
}

}  // namespace cli
