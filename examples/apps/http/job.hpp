#pragma once

#include <fmt/format.h>

#include <boost/asio/cancellation_signal.hpp>
#include <boost/system/system_error.hpp>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <grothkit/core/text.hpp>
#include <grothkit/pipeline/options.hpp>
#include <new>
#include <optional>
#include <string>

#include "../common/log.hpp"
#include "reply.hpp"

namespace apps {

using Clock = std::chrono::steady_clock;

/// One witness that was accepted, and what became of it.
struct Job {
  static constexpr unsigned cancelled_status = 409;

  std::string id, key;
  boost::asio::cancellation_signal cancellation;
  bool cancelling = false;
  std::optional<Clock::time_point> ended;
  std::string result;  ///< a JSON object with the proof and the public values, on one line
  std::optional<Refusal> error;
  std::function<void()> on_end;
  std::uint64_t place = 0;  ///< its key in whichever of the book's lists it is
  std::size_t bytes = 0;    ///< counted against the budget for results; until it ends, the most that it may need

  void cancel() {
    if (ended) return;
    cancelling = true;
    cancellation.emit(boost::asio::cancellation_type::terminal);
  }

  bool was_cancelled() const { return error && error->status == cancelled_status; }

  const char* state() const {
    if (!ended) return cancelling ? "cancelling" : "pending";
    return !error ? "done" : was_cancelled() ? "cancelled" : "failed";
  }

  /// For a client that has waited for the end.
  Reply reply() const { return error ? error->reply() : Reply{200, result}; }

  /// For one that polls: a JSON object, on one line.
  std::string report() const {
    Json head{{"id", id}, {"key", key}, {"state", state()}};
    if (error) head["error"] = error->json();
    std::string text = text_of(head);
    if (!ended || error) return text;
    text.replace(text.rfind('}'), std::string::npos, ",");  // the result's members follow the head's
    return text.append(result, 1);
  }

  /// What is not the client's fault may name the server's files, so it goes to the log alone.
  Refusal refusal_for(const std::exception_ptr& failure, Log& log) const {
    const auto logged = [&](const char* cause, unsigned status, const char* code, const char* message) {
      log.note("error: job {} with key \"{}\": {}", id, grothkit::printable(key), cause);
      return Refusal(status, code, fmt::format("{}; the service's log has the cause, under job {}", message, id));
    };
    constexpr const char* shortage = "the service is short of memory, so try again later";
    try {
      std::rethrow_exception(failure);
    } catch (const grothkit::UnsatisfiedError& cause) {
      return {422, "wrong_witness", cause.what()};
    } catch (const boost::system::system_error&) {
      return {cancelled_status, "cancelled", "the job was cancelled"};
    } catch (const grothkit::BusyError& cause) {
      return {429, "queue_full", cause.what()};
    } catch (const grothkit::DeviceError& cause) {
      return logged(cause.what(), 503, "no_device", "every device has failed");
    } catch (const std::bad_alloc&) {
      return logged("out of host memory", 503, "out_of_memory", shortage);
    } catch (const grothkit::ShortageError& cause) {
      return logged(cause.what(), 503, "out_of_memory", shortage);
    } catch (const grothkit::ResourceError& cause) {
      return logged(cause.what(), 507, "does_not_fit", "this job does not fit in the service's memory budgets");
    } catch (const std::exception& cause) {
      return logged(cause.what(), 500, "internal", "the service could not prove with this key");
    }
  }
};

}  // namespace apps
