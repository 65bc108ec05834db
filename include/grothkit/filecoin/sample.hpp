#pragma once

// Valid jobs of any size, for tests and benchmarks, with no sector behind them.

#include <cstddef>
#include <cstdint>
#include <grothkit/core/workers.hpp>
#include <grothkit/filecoin/job.hpp>
#include <optional>
#include <string>

namespace grothkit::filecoin {

struct SampleOptions {
  std::uint64_t seed = 0;
  /// For a short WindowPoSt partition.
  std::optional<std::size_t> sectors{};
};

/// A job of the type that the network uses today. The same options give the same job.
GROTHKIT_FILECOIN_FUNCTION Job sample_job(Circuit circuit, const SampleOptions& options = {},
                                          const Workers& workers = Workers{1});

/// The text of such a job's file, whose request id says that it is a sample.
GROTHKIT_FILECOIN_FUNCTION std::string sample_job_file(Circuit circuit, const SampleOptions& options = {},
                                                       const Workers& workers = Workers{1});

}  // namespace grothkit::filecoin
