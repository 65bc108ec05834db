#include "desk.hpp"

#include <algorithm>
#include <atomic>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <grothkit/core/sizes.hpp>
#include <grothkit/filecoin/synthesis.hpp>
#include <set>
#include <utility>

#include "reports.hpp"

namespace cuzk {

namespace asio = boost::asio;
using namespace grothkit;

namespace {

/// More than any proof: 16 partitions of 192 bytes, or the cause of a failure.
constexpr std::size_t largest_result = 4096;

std::size_t bytes_of(const fc::Request& request) {
  std::size_t bytes = 0;
  for (const std::string* field : {&request.request_id, &request.vanilla_proof, &request.randomness,
                                   &request.comm_r_old, &request.comm_r_new, &request.comm_d_new})
    bytes += field->size();
  for (const std::string& proof : request.vanilla_proofs) bytes += sizeof(std::string) + proof.size();
  return bytes;
}

std::exception_ptr aborted() {
  return std::make_exception_ptr(boost::system::system_error{asio::error::operation_aborted});
}

}  // namespace

struct Desk::Waiter {
  std::function<void(const Outcome&)> deliver;
  asio::steady_timer timer;
};

/// A job. While its request is being read, that thread has `times`; all else is for the desk's.
struct Desk::Entry {
  Progress progress;
  std::size_t bytes = 0;
  bool kept = false;
  std::shared_ptr<BookedJob> booked{};
  asio::cancellation_slot cancellation{};
  JobBook::Done done{};
  std::atomic<bool> cancelled{false};  ///< before it has reached the engine
  bool was_ready = false;              ///< a partition has had its turn on a card
  Times times{};
  std::set<std::shared_ptr<Waiter>> waiters{};

  Outcome outcome() const {
    Outcome result{progress.id};
    if (!booked->has_ended()) return result;
    result.verdict = Verdict::completed;
    result.proof = booked->result();
    result.times = times;
    if (const std::optional<JobFailure>& failure = booked->failure()) {
      result.verdict = failure->fault == JobFault::cancelled ? Verdict::cancelled : Verdict::failed;
      result.error = ascii(failure->cause);
    }
    return result;
  }
};

Desk::Desk(asio::io_context& context, const Settings& settings)
    : context_(context),
      max_queue_(settings.max_queue),
      budget_(settings),
      book_({.jobs = 4 * max_queue_,
             .results = std::max<std::size_t>(1024, 4 * max_queue_),
             .result_budget = budget_.results,
             .result_lifetime = settings.result_lifetime,
             .on_expiry = [](const BookedJob& job) { log(Level::warn, "nobody fetched job {}", job.id()); }}),
      provers_(start_provers(settings, budget_, [this](const StageRecord& record) {
        asio::post(context_, [this, record] { last_loads_[record.key] = record; });
      })) {
  for (const fc::Kind kind : all_kinds) kinds_[kind] = {};
  const EngineStatus status = provers_->status();
  retired_.resize(status.devices.size());
  for (std::size_t i = 0; i < retired_.size(); ++i)
    log(Level::info, "card {} is {}, with {} for keys and proofs", provers_->cards()[i].ordinal,
        provers_->cards()[i].name, format_bytes(status.devices[i].budget));
  log(Level::info, "the host budget is {}, with {} for witnesses and for keys in host memory",
      format_bytes(budget_.total), format_bytes(status.host_budget));
  if (std::ranges::none_of(fc::Circuit::all(), [&](fc::Circuit circuit) { return provers_->has_file(circuit); }))
    log(Level::warn, "{} has no parameter file, so every job will fail", printable(settings.param_cache));
  for (const fc::Circuit circuit : fc::Circuit::all()) {
    try {
      if (circuit.kind == fc::Kind::winning && provers_->has_file(circuit)) provers_->open(circuit);
    } catch (const Error& error) {  // the other circuits can still be served, and each job tries again
      log(Level::error, "cannot load {}: {}", id_of(circuit), error.what());
    }
  }
  for (const fc::Circuit circuit : settings.preload) preload(circuit, [](const std::exception_ptr&, std::size_t) {});
}

Desk::~Desk() { provers_->close(); }  // NOLINT(bugprone-exception-escape): it only locks

// Each priority has a queue of its own, and the lower ones only part of the memory, so sectors cannot crowd out a PoSt.
void Desk::require_room(Priority priority, std::size_t bytes) {
  const std::size_t pending = lane_of(priority).pending;
  if (pending >= max_queue_)
    throw BusyError(fmt::format("the queue is full, with {} jobs of this priority; try again later", pending));
  const std::size_t eighths = priority == Priority::urgent ? 8 : priority == Priority::high ? 7 : 5;
  if (pending != 0 && request_bytes_ + bytes > budget_.requests / 8 * eighths)
    throw BusyError(
        fmt::format("the queue is full, with {} of requests; try again later", format_bytes(request_bytes_)));
}

Desk::Ticket Desk::submit(fc::Request request, Priority priority, bool kept) {
  const auto entry = std::make_shared<Entry>();
  entry->progress = {"", ascii(printable(request.request_id.substr(0, 200))), request.kind, priority, Clock::now()};
  entry->bytes = bytes_of(request);
  entry->kept = kept;
  try {
    if (closed_) throw ClosedError("the daemon is stopping");
    require_room(priority, entry->bytes);
    entry->booked =
        book_.submit(std::string{label_of(request.kind)}, kept ? std::optional{largest_result} : std::nullopt,
                     [&](asio::cancellation_slot cancellation, JobBook::Done done) {
                       entry->cancellation = cancellation;
                       entry->done = std::move(done);
                     });
  } catch (const Error& error) {
    ++kinds_[request.kind].refused;
    log(Level::warn, "refused {} \"{}\": {}", label_of(request.kind), entry->progress.request_id, error.what());
    throw;
  }
  // The engine replaces this once it has the job. A job that has ended emits nothing, so the entry is there.
  entry->cancellation.assign([own = entry.get()](asio::cancellation_type /*type*/) { own->cancelled = true; });
  Ticket ticket{entry->progress.id = entry->booked->id()};
  for (auto above = static_cast<std::size_t>(priority); above < lanes_.size(); ++above)
    ticket.ahead += lanes_.at(above).pending;
  entries_.emplace(ticket.id, entry);
  ++lane_of(priority).pending;
  request_bytes_ += entry->bytes;
  log(Level::debug, "job {} is {} \"{}\", of {}", ticket.id, label_of(request.kind), entry->progress.request_id,
      format_bytes(entry->bytes));
  asio::post(lane_of(priority).thread,
             [this, entry, own = std::move(request)]() mutable { read(entry, std::move(own)); });
  return ticket;
}

// On a lane's thread.
void Desk::read(const EntryPointer& entry, fc::Request request) {
  Clock::time_point last = entry->progress.accepted;
  const auto lap = [&] {
    const Clock::time_point before = std::exchange(last, Clock::now());
    return last - before;
  };
  try {
    entry->times.queue = lap();
    if (entry->cancelled) std::rethrow_exception(aborted());
    const auto job = std::make_shared<const fc::Job>(fc::decode(std::exchange(request, {}), provers_->workers()));
    entry->times.synthesis = lap();
    provers_->open(fc::circuit_of(*job));
    entry->times.load = lap();
    asio::post(context_, [this, entry, job] { prove(entry, job); });
  } catch (...) {
    asio::post(context_, [this, entry, error = std::current_exception()] { end(entry, error); });
  }
}

void Desk::prove(const EntryPointer& entry, const std::shared_ptr<const fc::Job>& job) {
  if (entry->cancelled) return end(entry, aborted());
  const auto observer = [this, entry](const StageRecord& record) {
    asio::post(context_, [this, entry, record] { note(*entry, record); });
  };
  const auto handler = [this, entry, job](const std::exception_ptr& error, std::string proof) {
    asio::post(context_, [this, entry, job, error, own = std::move(proof)]() mutable {
      if (error && JobFailure::of(error).fault == JobFault::wrong_witness) return explain(entry, job);
      end(entry, error, std::move(own));
    });
  };
  try {
    entry->progress.circuit = id_of(fc::circuit_of(*job));
    entry->progress.partitions.resize(fc::circuit_of(*job).partitions());
    provers_->prove(job, {entry->progress.priority, observer}, entry->cancellation, handler);
  } catch (...) {
    end(entry, std::current_exception());
  }
}

// A proof that fails its check may be the fault of the key, so the vanilla proof is checked by itself.
void Desk::explain(const EntryPointer& entry, const std::shared_ptr<const fc::Job>& job) {
  asio::post(lane_of(entry->progress.priority).thread, [this, entry, job] {
    try {
      fc::check(*job, provers_->workers());
      throw InputError(
          fmt::format("the vanilla proof holds, so the parameter file of {} is damaged", id_of(fc::circuit_of(*job))));
    } catch (...) {
      asio::post(context_, [this, entry, error = std::current_exception()] { end(entry, error); });
    }
  });
}

// A record tells of a stage that has ended, so the partition is now in the next.
void Desk::note(Entry& entry, const StageRecord& record) {
  Progress::Partition& partition = entry.progress.partitions.at(record.partition);
  const std::chrono::nanoseconds time = record.end - record.start;
  if (record.stage == Stage::queued) {
    if (!std::exchange(entry.progress.is_running, true)) entry.times.queue += time;
    partition = {"synthesis"};
  } else if (record.stage == Stage::synthesis) {
    entry.times.synthesis += time;
    partition = {"ready"};
  } else if (record.stage == Stage::ready) {
    partition = {record.device ? "device" : "done", record.device};
    if (std::exchange(entry.was_ready, true)) return;
    // The first partition's wait was for the key, as far as that was being loaded, and otherwise for a card.
    const StageRecord& load = last_loads_[record.key];
    const std::chrono::nanoseconds loading =
        std::max(std::min(load.end, record.end) - std::max(load.start, record.start), {});
    entry.times.load += loading;
    entry.times.queue += time - loading;
  } else if (record.stage == Stage::device) {
    entry.times.device += time;
    partition = {"check"};
  } else if (record.stage == Stage::finish) {
    partition = {"done"};
  }
}

void Desk::end(const EntryPointer& entry, const std::exception_ptr& error, std::string proof) {
  const Progress& job = entry->progress;
  Times& times = entry->times;
  times.total = Clock::now() - job.accepted;
  --lane_of(job.priority).pending;
  request_bytes_ -= entry->bytes;
  std::exchange(entry->done, nullptr)(error, [&] { return std::move(proof); });
  if (!entry->kept) entries_.erase(job.id);

  const Outcome outcome = entry->outcome();
  Tally& tally = kinds_[job.kind];
  const std::string name = fmt::format("job {}, {} \"{}\",", job.id, label_of(job.kind), job.request_id);
  if (outcome.verdict == Verdict::completed) {
    ++tally.completed;
    tally.latency.add(seconds_of(times.total));
    for (const auto part : {&Times::queue, &Times::load, &Times::synthesis, &Times::device, &Times::total})
      tally.times.*part += times.*part;
    log(Level::info, "{} is proved in {:.3f} s: queue {:.3f}, key {:.3f}, synthesis {:.3f}, device {:.3f}", name,
        seconds_of(times.total), seconds_of(times.queue), seconds_of(times.load), seconds_of(times.synthesis),
        seconds_of(times.device));
  } else if (outcome.verdict == Verdict::cancelled) {
    ++tally.cancelled;
    log(Level::info, "{} is cancelled", name);
  } else {
    ++tally.failed;
    log(Level::error, "{} has failed: {}", name, outcome.error);
  }

  if (!entry->waiters.empty()) book_.mark_collected(*entry->booked);
  for (const std::shared_ptr<Waiter>& waiter : std::exchange(entry->waiters, {})) waiter->deliver(outcome);
}

Desk::EntryPointer Desk::find(const std::string& id) {
  if (!book_.find(id))
    throw UnknownJobError(
        fmt::format("there is no job \"{}\", or its result has been dropped", printable(id.substr(0, 40))));
  return entries_.at(id);
}

std::function<void()> Desk::await(const std::string& id, std::optional<std::chrono::milliseconds> limit,
                                  std::function<void(const Outcome&)> deliver) {
  const EntryPointer entry = find(id);
  if (entry->booked->has_ended()) {
    book_.mark_collected(*entry->booked);
    deliver(entry->outcome());
    return [] {};
  }
  const auto waiter = std::make_shared<Waiter>(Waiter{std::move(deliver), asio::steady_timer{context_}});
  // Only the entry owns the waiter, so taking it from there also stops its timer.
  auto take = [entry, weak = std::weak_ptr{waiter}] {
    std::shared_ptr<Waiter> own = weak.lock();
    entry->waiters.erase(own);
    return own;
  };
  if (limit) {
    waiter->timer.expires_after(*limit);
    waiter->timer.async_wait([entry, take](const boost::system::error_code& /*error*/) {
      if (const std::shared_ptr<Waiter> own = take()) own->deliver(entry->outcome());
    });
  }
  entry->waiters.insert(waiter);
  return take;
}

bool Desk::cancel(const std::string& id) {
  const EntryPointer entry = find(id);
  entry->booked->cancel();
  return entry->progress.is_running && !entry->booked->has_ended();
}

void Desk::on_key_thread(std::function<std::size_t()> work, KeyHandler handler) {
  asio::post(key_thread_, [this, work = std::move(work), handler = std::move(handler)] {
    std::size_t bytes = 0;
    std::exception_ptr error;
    try {
      bytes = work();
    } catch (...) {
      error = std::current_exception();
    }
    asio::post(context_, [handler, error, bytes] { handler(error, bytes); });
  });
}

void Desk::preload(fc::Circuit circuit, KeyHandler handler) {
  if (closed_) throw ClosedError("the daemon is stopping");
  const auto work = [this, circuit] {
    std::size_t bytes = 0;
    for (const EngineStatus::Key& key : provers_->status().keys)
      bytes += key.name == id_of(circuit) ? key.device_bytes + key.host_bytes : 0;
    try {
      provers_->preload(circuit);
    } catch (const std::exception& error) {
      log(Level::error, "cannot load {}: {}", id_of(circuit), error.what());
      throw;
    }
    return bytes;
  };
  on_key_thread(work, std::move(handler));
}

void Desk::evict(fc::Circuit circuit, KeyHandler handler) {
  on_key_thread([this, circuit] { return provers_->evict(circuit); }, std::move(handler));
}

bool Desk::tend() {
  std::erase_if(entries_, [&](const auto& named) { return !book_.find(named.first); });
  const EngineStatus status = provers_->status();
  for (std::size_t i = 0; i < retired_.size(); ++i) {
    const std::optional<std::string>& failure = status.devices[i].failure;
    if (failure && !retired_[i]) log(Level::error, "card {} is retired: {}", provers_->cards()[i].ordinal, *failure);
    retired_[i] = failure.has_value();
  }
  for (const EngineStatus::Key& key : status.keys) {
    const std::pair bytes{key.device_bytes, key.host_bytes};
    if (std::exchange(logged_keys_[key.name], bytes) == bytes) continue;
    const StageRecord& load = last_loads_[key.name];
    log(Level::info, "{} now has {} on cards and {} in host memory; its last load took {:.1f} s", key.name,
        format_bytes(key.device_bytes), format_bytes(key.host_bytes), seconds_of(load.end - load.start));
  }
  return std::ranges::count(retired_, false) != 0;
}

void Desk::finish() {
  provers_->close();
  if (book_.uncollected() != 0) log(Level::warn, "{} results were never fetched, and are lost", book_.uncollected());
}

Snapshot Desk::snapshot() const {
  Snapshot now{provers_->status(), provers_->cards(), budget_, kinds_};
  for (const auto& [id, entry] : entries_) {
    if (entry->booked->has_ended()) continue;
    now.jobs.push_back(entry->progress);
    Tally& tally = now.kinds[entry->progress.kind];
    ++(entry->progress.is_running ? tally.running : tally.waiting);
  }
  std::ranges::sort(now.jobs, {}, &Progress::accepted);
  now.request_bytes = request_bytes_;
  now.result_bytes = book_.result_bytes();
  now.uptime = std::chrono::duration_cast<std::chrono::seconds>(Clock::now() - started_);
  now.stopping = closed_;
  return now;
}

}  // namespace cuzk
