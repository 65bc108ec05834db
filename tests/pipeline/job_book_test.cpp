// A service's book of jobs, with a clock that the test sets and work that the test ends.

#include <grothkit/pipeline/job_book.hpp>
#include <vector>

#include "support/test.hpp"

namespace job_book_test {

using namespace grothkit;
using namespace std::chrono_literals;

struct Booked {
  void end(const std::string& result) const {
    done(nullptr, [&] { return result; });
  }

  std::shared_ptr<BookedJob> job;
  JobBook::Done done;
  boost::asio::cancellation_slot cancellation;
};

inline Booked add(JobBook& book, std::optional<std::size_t> kept_bytes = 100) {
  Booked booked;
  booked.job = book.submit("k", kept_bytes, [&](boost::asio::cancellation_slot cancellation, JobBook::Done done) {
    booked.cancellation = cancellation;
    booked.done = std::move(done);
  });
  return booked;
}

TEST_CASE("a book cancels all jobs, though each ends within its cancellation", "[pipeline]") {
  JobBook book{{.jobs = 3}};
  std::vector<Booked> all{add(book, std::nullopt), add(book), add(book, std::nullopt)};
  for (Booked& booked : all)
    booked.cancellation.assign([&booked](boost::asio::cancellation_type) { booked.end("now"); });
  book.cancel_all();
  CHECK((book.pending() == 0 && book.kept() == 1));
}

TEST_CASE("a book refuses new jobs rather than drop a result that was not seen", "[pipeline]") {
  JobBook book{{.jobs = 2, .results = 1}};
  const Booked first = add(book), second = add(book);
  CHECK_ERROR(BusyError, "the queue is full, with 2 jobs", add(book, std::nullopt));
  book.forget(first.job);  // it has not ended
  first.end("one");
  second.end("two");
  CHECK_ERROR(ResultsFullError, "no room for another result", add(book));

  const Booked waited = add(book, std::nullopt);
  std::string seen;
  waited.job->on_end = [&] { seen = waited.job->result(); };
  waited.end("three");
  CHECK((seen == "three" && !book.find(waited.job->id())));

  book.for_each_uncollected([&](const BookedJob& job) { seen += ' ' + job.result(); });
  CHECK(seen == "three one two");
  book.mark_collected(*first.job);
  CHECK((!book.find(first.job->id()) && book.find(second.job->id()) == second.job));
  book.forget(second.job);
  CHECK((book.kept() == 0 && book.pending() == 0 && book.result_bytes() == 0));
}

TEST_CASE("a pending job counts as its largest result", "[pipeline]") {
  JobBook book{{.result_budget = 4000}};
  CHECK_ERROR(ResourceError, "too large for the service to keep", add(book, 3000));
  const Booked first = add(book, 1500);
  CHECK_ERROR(ResultsFullError, "no room", add(book, 1500));
  first.end("short");
  CHECK(add(book, 1500).job->state() == JobState::pending);
  CHECK(book.result_bytes() == (1025 + 5) + (1025 + 1500));

  JobBook other;
  CHECK_ERROR(InputError, "no witness", other.submit("k", 1, [](auto /*cancellation*/, const auto& /*done*/) {
    throw InputError("no witness");
  }));
  CHECK((other.pending() == 0 && other.result_bytes() == 0));
}

TEST_CASE("results expire, and one that nobody saw is reported", "[pipeline]") {
  std::chrono::steady_clock::time_point now;
  std::vector<std::string> lost;
  JobBook book{{.result_lifetime = 10s,
                .on_expiry = [&](const BookedJob& job) { lost.push_back(job.result()); },
                .clock = [&] { return now; }}};
  const Booked seen = add(book), unseen = add(book), slow = add(book);
  seen.end("seen");
  unseen.end("unseen");
  book.mark_collected(*seen.job);
  now += 10s;
  book.expire();
  CHECK(book.kept() == 2);
  now += 1s;
  book.expire();
  CHECK((book.kept() == 0 && book.find(slow.job->id()) == slow.job && lost == std::vector<std::string>{"unseen"}));
}

TEST_CASE("a job's failure says whose fault it was", "[pipeline]") {
  std::string log;
  JobBook book{{.on_failure = [&](const BookedJob& job) { log += job.key(); }}};
  Booked cancelled = add(book);
  cancelled.cancellation.assign([&](boost::asio::cancellation_type /*type*/) { log += "signal "; });
  book.cancel_all();
  CHECK(cancelled.job->state() == JobState::cancelling);
  cancelled.done(std::make_exception_ptr(boost::system::system_error{boost::system::error_code{}}), {});
  CHECK((cancelled.job->state() == JobState::cancelled && book.uncollected() == 0 && log == "signal k"));

  const auto fault_of = [&](auto error, bool for_client) {
    const Booked booked = add(book);
    booked.done(nullptr, [&]() -> std::string { throw decltype(error){error}; });
    const JobFailure failure = booked.job->failure().value_or(JobFailure{});
    CHECK((booked.job->state() == JobState::failed && failure.is_for_client() == for_client && !failure.cause.empty()));
    return failure.fault;
  };
  CHECK(fault_of(UnsatisfiedError("x"), true) == JobFault::wrong_witness);
  CHECK(fault_of(BusyError("x"), true) == JobFault::busy);
  CHECK(fault_of(DeviceError("x"), false) == JobFault::no_device);
  CHECK(fault_of(std::bad_alloc{}, false) == JobFault::shortage);
  CHECK(fault_of(ShortageError("x"), false) == JobFault::shortage);
  CHECK(fault_of(ResourceError("x"), false) == JobFault::does_not_fit);
  CHECK(fault_of(InputError("x"), false) == JobFault::internal);
}

}  // namespace job_book_test
