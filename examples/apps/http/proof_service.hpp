#pragma once

// The service's engine and keys: from the bytes of a .wtns file, or of a circuit's inputs, to the JSON of a proof.

#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/io_context.hpp>
#include <cstddef>
#include <functional>
#include <grothkit/pipeline/job_book.hpp>
#include <grothkit/pipeline/job_log.hpp>
#include <grothkit/pipeline/options.hpp>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "../common/log.hpp"
#include "../common/run.hpp"
#include "serve.hpp"

namespace apps {

/// An engine and its keys, with no curve or backend in their types.
struct ProofService {
  struct Request {
    std::shared_ptr<const std::string> witness;  ///< a .wtns file or inputs, let go of once it is no longer needed
    grothkit::Priority priority = grothkit::Priority::normal;
    boost::asio::cancellation_slot cancellation;
    /// Called on the `io_context`. The result is a JSON object with the proof and its public values, on one line.
    grothkit::JobBook::Done done;
  };

  struct Key {
    std::string curve;
    std::size_t wires = 0, public_values = 0, witness_bytes = 0;
    /// Throws `InputError` for bytes that are no witness of the key's field. For any other fault of the witness, it or
    /// the job gives `UnsatisfiedError`.
    std::function<void(Request)> submit;
    std::function<std::string()> verifying_key;  ///< in JSON
    /// Takes a proof with its public values in JSON. Throws `InputError` if they are malformed, and
    /// `ForgeableKeyError`.
    std::function<bool(std::string_view)> verify;

    /// A proof has eight coordinates of up to 116 digits, and a public value has up to 78, with quotes and a comma.
    std::size_t most_result_bytes() const { return 1536 + 81 * public_values; }
  };

  std::map<std::string, Key, std::less<>> keys;
  std::function<grothkit::EngineStatus()> status;
  std::function<void()> close;
  const grothkit::JobLog* log = nullptr;
};

/// Starts the engine, adds the keys, and calls `work`.
void with_proof_service(Run& run, Log& log, const ServeArguments& arguments, boost::asio::io_context& context,
                        const std::function<void(const ProofService&)>& work);

}  // namespace apps
