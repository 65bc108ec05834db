#pragma once

// The book's jobs and refusals, as HTTP statuses and JSON.

#include <fmt/format.h>

#include <concepts>
#include <cstddef>
#include <grothkit/pipeline/job_book.hpp>
#include <string>

#include "reply.hpp"

namespace apps {

inline Refusal refusal_for(const grothkit::BookedJob& job, const grothkit::JobFailure& failure) {
  using enum grothkit::JobFault;
  const auto logged = [&](unsigned status, const char* code, const char* message) {
    return Refusal(status, code, fmt::format("{}; the service's log has the cause, under job {}", message, job.id()));
  };
  switch (failure.fault) {
    case wrong_witness:
      return {422, "wrong_witness", failure.cause};
    case cancelled:
      return {409, "cancelled", failure.cause};
    case busy:
      return {429, "queue_full", failure.cause};
    case no_device:
      return logged(503, "no_device", "every device has failed");
    case shortage:
      return logged(503, "out_of_memory", "the service is short of memory, so try again later");
    case does_not_fit:
      return logged(507, "does_not_fit", "this job does not fit in the service's budgets for memory and time");
    case internal:
      break;
  }
  return logged(500, "internal", "the service could not prove with this key");
}

/// Returns `submit()`, which asks the book for room or for a job, and turns its reasons for refusing into a `Refusal`.
template <std::invocable Submit>
auto refusing_in_http(Submit submit) {
  try {
    return submit();
  } catch (const grothkit::InputError& error) {
    throw Refusal(400, "not_a_witness", error.what());
  } catch (const grothkit::UnsatisfiedError& error) {
    throw Refusal(422, "wrong_witness", error.what());
  } catch (const grothkit::ResultsFullError& error) {
    throw Refusal(429, "results_full", error.what());
  } catch (const grothkit::BusyError& error) {
    throw Refusal(429, "queue_full", error.what());
  } catch (const grothkit::ShortageError&) {
    throw out_of_memory();
  } catch (const grothkit::ResourceError& error) {
    throw Refusal(507, "does_not_fit", fmt::format("{}; use the prove route", error.what()));
  }
}

/// For a client that has waited for the job's end.
inline Reply final_reply(const grothkit::BookedJob& job) {
  const auto& failure = job.failure();
  return failure ? refusal_for(job, *failure).reply() : Reply{200, job.result()};
}

/// For a client that polls: a JSON object, on one line.
inline std::string job_report(const grothkit::BookedJob& job) {
  constexpr const char* states[] = {"pending", "cancelling", "done", "failed", "cancelled"};
  Json head{{"id", job.id()}, {"key", job.key()}, {"state", states[static_cast<std::size_t>(job.state())]}};
  if (const auto& failure = job.failure()) head["error"] = refusal_for(job, *failure).json();
  std::string text = text_of(head);
  if (job.state() != grothkit::JobState::done) return text;
  text.replace(text.rfind('}'), std::string::npos, ",");  // the result's members follow the head's
  return text.append(job.result(), 1);
}

}  // namespace apps
