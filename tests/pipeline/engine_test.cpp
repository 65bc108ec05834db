#include <boost/asio/bind_cancellation_slot.hpp>
#include <boost/asio/bind_executor.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "rig.hpp"

using namespace rig;
using namespace std::chrono_literals;
namespace asio = boost::asio;
using Jobs = std::vector<std::uint64_t>;

// libstdc++ counts the owners of an exception in code that is not instrumented, so freeing one looks like a race.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char* __tsan_default_suppressions() {
  return "race:std::__exception_ptr::exception_ptr::_M_release\n";
}

namespace {

asio::awaitable<Proved> awaited(Rig& rig, int x) {
  co_return co_await rig.engine.async_prove(rig.key, Squares{x}, asio::use_awaitable);
}

/// A key as a bellman file gives it.
struct WithoutMatrices : ProvingKey<Curve> {
  static KeyMatrices<Fr> matrices() { return {}; }
};

}  // namespace

TEST_CASE("every kind of input and of completion token gives its proof", "[pipeline]") {
  Rig rig;
  std::vector<ProofInput<Fr>> group;
  group.emplace_back(Squares{0});
  group.emplace_back(Squares{1}.witness());
  group.emplace_back(Squares{2}.packed());
  group.emplace_back([](std::span<Fr> wires) { std::ranges::copy(Squares{3}.witness(), wires.begin()); });
  group.emplace_back([x = std::make_unique<int>(4)] { return Squares{*x}.packed(); });
  const std::vector<Proved> proofs = rig.engine.async_prove(rig.key, std::move(group), asio::use_future).get();
  REQUIRE(proofs.size() == 5);
  for (std::size_t i = 0; i < proofs.size(); ++i) CHECK(rig.proves(proofs[i], i));
  CHECK(rig.engine.async_prove(rig.key, std::vector<ProofInput<Fr>>{}, asio::use_future).get().empty());

  asio::io_context context;
  std::size_t right = 0;
  const auto check = [&](const std::exception_ptr& error, const Proved& proved) {
    right += !error && context.get_executor().running_in_this_thread() && rig.proves(proved, 6) ? 1U : 0U;
  };
  rig.engine.async_prove(rig.key, Squares{6}, asio::bind_executor(context, check));
  asio::co_spawn(context, awaited(rig, 6), check);
  context.run();
  CHECK(right == 2);
  rig.engine.async_prove(rig.key, Squares{7},
                         [&](const std::exception_ptr& error, const Proved&) { right += error ? 0U : 1U; });
  rig.engine.drain();
  CHECK(right == 3);
}

TEST_CASE("a witness may be made on the device, and what makes it is gone when its job ends", "[pipeline]") {
  Rig rig;
  const auto input_for = []<class B>(std::type_identity<B>, const std::shared_ptr<int>& x) -> ProofInput<Fr> {
    return [x] {
      const auto fill = [x](const B&, std::span<Fr> wires) {
        if (*x < 0) throw UnsatisfiedError("it is negative");
        std::ranges::copy(Squares{*x}.witness(), wires.begin());
      };
      return BackendFill<Fr, B>{fill, {}, 100};
    };
  };
  constexpr std::type_identity<Device> own;
  const auto five = std::make_shared<int>(5);
  auto proof = rig.prove(input_for(own, five));
  CHECK(rig.proves(proof.get(), 5));
  CHECK(five.use_count() == 1);
  CHECK_ERROR(UnsatisfiedError, "negative", rig.prove(input_for(own, std::make_shared<int>(-1))).get());
  CHECK_ERROR(InputError, "cannot run", rig.prove(input_for(std::type_identity<Cpu>{}, five)).get());
  CHECK(rig.proves(rig.prove(Squares{2}).get(), 2));
}

TEST_CASE("a key with no matrices proves circuits, and witnesses once it has its circuit", "[pipeline]") {
  Rig rig{{.batch_size = 4}};
  const WithoutMatrices source{setup<Curve>(Cpu{}, record<Fr>(Squares{}), Convention::bellman)};
  const auto bare = rig.engine.add_key("bare", source);
  const auto whole = rig.engine.add_key("whole", source, {.circuit = [] { return record<Fr>(Squares{}); }});
  const auto prove = [&](const KeyHandle<Curve>& key, ProofInput<Fr> input) {
    const Proved proved = rig.engine.async_prove(key, std::move(input), asio::use_future).get();
    return Verifier<Curve>{source.verifying_key()}.verify(proved.proof, std::vector<Fr>{3, 81});
  };
  CHECK(prove(bare, Squares{3}));
  CHECK(prove(whole, Squares{3}.witness()));
  CHECK_ERROR(InputError, "no matrices", prove(bare, Squares{3}.witness()));
  CHECK_ERROR(InputError, "already has a key called \"bare\"", rig.engine.add_key("bare", source));
  CHECK_ERROR(InputError, "another engine", prove(Rig{}.key, Squares{3}));
}

TEST_CASE("with its circuit, a damaged key is not blamed on the witness", "[pipeline]") {
  struct Damaged : ProvingKey<Curve> {
    using ProvingKey::read;
    void read(const Workers& workers, KeyList list, std::size_t offset, std::span<G1Affine<Curve>> out) const {
      ProvingKey::read(workers, list, offset, out);
      if (list == KeyList::h) out[0] = -out[0];
    }
  };
  Rig rig;
  const Damaged source{*key_for(2)};
  const auto alone = rig.engine.add_key("alone", source);
  const auto told = rig.engine.add_key("told", source, {.circuit = [] { return record<Fr>(Squares{}); }});
  const auto prove = [&](const KeyHandle<Curve>& key, ProofInput<Fr> input) {
    return rig.engine.async_prove(key, std::move(input), asio::use_future).get();
  };
  CHECK_ERROR(UnsatisfiedError, "or the key is damaged", prove(alone, Squares{3}.witness()));
  CHECK_ERROR(InputError, "so the key is damaged", prove(told, Squares{3}.witness()));
  CHECK_ERROR(InputError, "so the key is damaged", prove(told, Squares{3}.packed()));
  CHECK_ERROR(InputError, "so the key is damaged", prove(told, Squares{3}));
  CHECK_ERROR(UnsatisfiedError, "constraint 0 of 2", prove(told, Squares{3}.wrong_witness()));
}

TEST_CASE("synthesis, uploads and checks go on while a device is busy", "[pipeline]") {
  Rig rig;
  auto first = rig.occupy();
  auto second = rig.prove(Squares{2});
  rig.wait_until(Stage::upload, 1);
  CHECK((rig.through(Stage::synthesis) == Jobs{2} && rig.through(Stage::upload) == Jobs{2} &&
         rig.through(Stage::device).empty()));
  rig.gate().open();
  CHECK((rig.proves(first.get(), 1) && rig.proves(second.get(), 2)));
}

TEST_CASE("jobs that share a key are batched, and a wrong witness among them fails alone", "[pipeline]") {
  Rig rig{{.batch_size = 4, .batch_wait = 1h}};
  std::vector<std::future<Proved>> jobs;
  jobs.reserve(8);
  for (int x = 0; x < 8; ++x) jobs.push_back(rig.prove(x == 2 ? Squares{x}.wrong_witness() : Squares{x}.witness()));
  CHECK_ERROR(UnsatisfiedError, "does not satisfy", jobs[2].get());
  for (const std::size_t x : {0U, 1U, 3U, 4U, 5U, 6U, 7U}) CHECK(rig.proves(jobs[x].get(), x));
  const EngineStatus status = rig.engine.status();
  CHECK((status.devices[0].batches == 2 && !status.devices[0].failure && status.failed == 1));
  CHECK(rig.proves(rig.prove(Squares{9}, Priority::urgent).get(), 9));  // it waits for no others

  rig.devices[0].controls->most_rows = rig.key.header().domain_size;  // a batch that fails is run one by one
  for (int x = 0; x < 4; ++x) jobs[static_cast<std::size_t>(x)] = rig.prove(Squares{x}.witness());
  for (std::size_t x = 0; x < 4; ++x) CHECK(rig.proves(jobs[x].get(), x));
  CHECK(rig.engine.status().devices[0].batches == 3 + 1 + 4);

  Rig brief{{.batch_size = 4, .batch_wait = 20ms}};
  CHECK(brief.proves(brief.prove(Squares{5}).get(), 5));
  const auto records = brief.log.records();
  const auto wait = std::ranges::find(records, Stage::ready, &StageRecord::stage);
  CHECK(wait->end - wait->start >= 20ms);
}

TEST_CASE("an urgent job is next, and lower priorities still get turns", "[pipeline]") {
  Rig rig{{.patience = 2}};
  (void)rig.occupy();
  const auto add = [&](int count, Priority priority) {
    while (count-- > 0) (void)rig.prove(Squares{2}.witness(), priority);
  };
  add(2, Priority::low);     // 2 and 3
  add(5, Priority::normal);  // 4 to 8
  add(3, Priority::urgent);  // 9 to 11
  rig.wait_until(Stage::upload, 3);
  rig.gate().open();
  rig.engine.drain();
  CHECK(rig.through(Stage::device) == Jobs{1, 9, 10, 4, 11, 5, 2, 6, 7, 3, 8});
}

TEST_CASE("a job can be cancelled in each stage, and then ends once", "[pipeline]") {
  Rig rig{{.synthesis_threads = 1}};
  Gate circuit_gate;
  circuit_gate.shut();
  rig.gate().shut();
  std::array<asio::cancellation_signal, 5> signals;
  std::array<std::promise<void>, 5> promises;  // a second completion would throw
  std::size_t next = 0;
  const auto submit = [&](ProofInput<Fr> input) {
    std::promise<void>& promise = promises.at(next);
    rig.engine.async_prove(rig.key, std::move(input),
                           asio::bind_cancellation_slot(signals.at(next++).slot(),
                                                        [&promise](const std::exception_ptr& error, const Proved&) {
                                                          error ? promise.set_exception(error) : promise.set_value();
                                                        }));
    return promise.get_future();
  };
  auto running = submit(Squares{1}.witness());
  rig.gate().wait_for_arrivals(1);
  auto uploaded = submit(Squares{2}.witness()), ready = submit(Squares{3}.witness());
  auto synthesizing = submit([&] { return circuit_gate.pass(), Squares{4}.packed(); });
  auto queued = submit(Squares{5});
  auto other = rig.prove(Squares{6});
  circuit_gate.wait_for_arrivals(1);
  for (asio::cancellation_signal& signal : signals) signal.emit(asio::cancellation_type::terminal);
  CHECK((was_cancelled(uploaded) && was_cancelled(ready) && was_cancelled(queued)));
  CHECK((running.wait_for(0s) == std::future_status::timeout &&
         synthesizing.wait_for(0s) == std::future_status::timeout));
  circuit_gate.open();
  rig.gate().open();
  CHECK((was_cancelled(running) && was_cancelled(synthesizing) && rig.proves(other.get(), 6)));
  rig.engine.drain();
  CHECK((rig.engine.status().cancelled == 5 && rig.through(Stage::device) == Jobs{1, 6}));
}

TEST_CASE("the engine's threads leave a cancellation slot alone", "[pipeline]") {
  Rig rig;
  asio::cancellation_signal signal;
  rig.engine.async_prove(rig.key, Squares{1},
                         asio::bind_cancellation_slot(signal.slot(), [](const std::exception_ptr&, const Proved&) {}));
  rig.engine.drain();
  CHECK(signal.slot().has_handler());
  signal.emit(asio::cancellation_type::terminal);
  CHECK((rig.engine.status().succeeded == 1 && rig.engine.status().cancelled == 0));
}

TEST_CASE("a closed engine ends its jobs and takes no more", "[pipeline]") {
  Rig rig{{.batch_size = 2, .batch_wait = 1h}};
  auto accepted = rig.prove(Squares{1});
  rig.engine.close();
  CHECK_ERROR(ClosedError, "the engine is closed", rig.prove(Squares{2}).get());
  CHECK(rig.proves(accepted.get(), 1));
}

TEST_CASE("destroying an engine cancels its jobs", "[pipeline]") {
  std::future<Proved> waiting;
  {
    Rig rig{{.batch_size = 2, .batch_wait = 1h}};
    waiting = rig.prove(Squares{1});
  }
  CHECK(was_cancelled(waiting));
}

TEST_CASE("the host budget holds synthesis back and refuses witnesses, and buffers are reused", "[pipeline]") {
  constexpr std::size_t witness = 4 * sizeof(Fr);
  Rig rig{{.synthesis_threads = 4, .host_budget = 3 * witness, .queue_limit = 12}};
  (void)rig.occupy();
  std::mutex mutex;
  std::set<const Fr*> buffers;
  const auto fill = [&](std::span<Fr> wires) {
    std::ranges::copy(Squares{2}.witness(), wires.begin());
    const std::lock_guard lock{mutex};
    if (!wires.empty()) buffers.insert(wires.data());
  };
  std::vector<std::future<Proved>> jobs(10);
  for (auto& job : jobs) job = rig.prove(fill);
  rig.wait_until(Stage::synthesis, 2);
  CHECK((rig.through(Stage::queued).size() == 2));
  CHECK_ERROR(BusyError, "only 0 B of the budget is free", rig.prove(Squares{3}.witness()).get());
  jobs.push_back(rig.prove(fill));
  CHECK_ERROR(BusyError, "the queue is full, with 12 jobs", rig.prove(fill).get());
  rig.gate().open();
  for (auto& job : jobs) CHECK(rig.proves(job.get(), 2));
  CHECK(
      (buffers.size() <= 3 && rig.engine.status().peak_host_bytes == 3 * witness && rig.engine.status().refused == 2));
  CHECK_ERROR(ResourceError, "needs 128 B of host memory but the engine's budget is 100 B",
              Rig{{.host_budget = 100}}.prove(fill).get());
}

TEST_CASE("a job that fails harms no other", "[pipeline]") {
  Rig rig;
  std::vector<ProofInput<Fr>> group;
  group.reserve(6);
  for (int x = 0; x < 6; ++x) group.emplace_back(x == 3 ? Squares{x}.wrong_witness() : Squares{x}.witness());
  auto mixed = rig.engine.async_prove(rig.key, std::move(group), asio::use_future);
  auto throwing = rig.prove([](auto& /*cs*/) { throw DeviceError("not the engine's device"); });
  auto misshapen = rig.prove(Squares{1, 3}), too_short = rig.prove(std::vector<Fr>{1}), good = rig.prove(Squares{5});
  CHECK_ERROR(UnsatisfiedError, "does not satisfy", mixed.get());
  CHECK_ERROR(DeviceError, "not the engine's", throwing.get());
  CHECK_ERROR(InputError, "the key was made for", misshapen.get());
  CHECK_ERROR(InputError, "has 1 values", too_short.get());
  CHECK((rig.proves(good.get(), 5) && !rig.engine.status().devices[0].failure));
}

TEST_CASE("a device that fails is retired, and its jobs run elsewhere", "[pipeline]") {
  Rig rig{{}, 2};
  CHECK_ERROR(UnsatisfiedError, "does not satisfy", rig.prove(Squares{1}.wrong_witness()).get());
  CHECK(rig.through(Stage::device) == Jobs{1});  // not retried
  rig.gate(0).shut();
  rig.gate(1).shut();
  std::vector<std::future<Proved>> jobs;
  jobs.reserve(8);
  for (int x = 0; x < 8; ++x) jobs.push_back(rig.prove(Squares{x}));
  rig.gate(0).wait_for_arrivals(2);
  rig.gate(1).wait_for_arrivals(1);
  rig.devices[0].controls->broken = true;
  rig.gate(0).open();
  rig.gate(1).open();
  for (std::size_t x = 0; x < jobs.size(); ++x) CHECK(rig.proves(jobs[x].get(), x));
  const EngineStatus status = rig.engine.status();
  CHECK_CONTAINS(status.devices[0].failure.value_or(""), "fallen off");
  CHECK((!status.devices[1].failure && status.devices[1].proofs == 8 &&
         status.keys[0].devices == std::vector<std::size_t>{1}));

  rig.devices[1].controls->broken = true;
  for (auto& job : jobs) job = rig.prove(Squares{1});
  for (auto& job : jobs) CHECK_ERROR(DeviceError, "no device left: the card has fallen", job.get());
  CHECK_ERROR(DeviceError, "no device left", rig.prove(Squares{1}).get());
}

TEST_CASE("the log has every stage of a job, and keeps a key's name as text", "[pipeline]") {
  Rig rig;
  const std::string name = "a\"b\\\n</x>";
  (void)rig.engine.async_prove(rig.engine.add_key(name, key_for(2)), Squares{2}, asio::use_future).get();
  std::set<std::string> stages;
  const nlohmann::json trace = nlohmann::json::parse(rig.log.chrome_trace());
  for (const auto& event : trace["traceEvents"]) {
    if (event["ph"] == "X" && event["args"]["key"] == name) stages.insert(event["name"].get<std::string>());
  }
  CHECK(stages == std::set<std::string>{name, "queued", "synthesis", "ready", "device", "finish"});

  JobLog log{3};
  for (const auto& [start, end] : {std::pair{0ms, 1ms}, {10ms, 40ms}, {10ms, 40ms}, {50ms, 60ms}})
    log({Stage::device, "", 1, 0, 0, start, end});
  CHECK_CONTAINS(log.summary(), "2 batches, busy 80.0% of 50.000 ms, gaps 10.000 ms in all");
}

TEST_CASE("jobs of every kind from several threads each end once", "[pipeline]") {
  Rig rig{{.synthesis_threads = 2, .finish_threads = 2, .batch_size = 3, .batch_wait = 1ms}, 2};
  std::vector<std::atomic<int>> ends(120);
  std::atomic<std::size_t> wrong{0};
  Workers{4}.for_ranges(ends.size(), 30, [&](std::size_t begin, std::size_t end) {
    asio::io_context context;
    std::vector<asio::cancellation_signal> signals(end - begin);
    for (std::size_t x = begin; x < end; ++x) {
      const auto check = [&, x](const std::exception_ptr& error, const Proved& proved) {
        ++ends[x];
        if (error ? x % 7 != 0 && x % 5 != 0 : x % 7 == 0 || !rig.proves(proved, x)) ++wrong;
      };
      ProofInput<Fr> input = x % 7 == 0 ? ProofInput<Fr>{Squares{x}.wrong_witness()} : ProofInput<Fr>{Squares{x}};
      rig.engine.async_prove(
          rig.key, std::move(input), {static_cast<Priority>(x % 3)},
          asio::bind_cancellation_slot(signals[x - begin].slot(), asio::bind_executor(context, check)));
      x % 4 == 3 ? context.run_one() : context.poll();  // so that cancellations meet jobs in different stages
      context.restart();
      if (x % 5 == 0) signals[x - begin].emit(asio::cancellation_type::total);
      if (x == 50) rig.devices[0].controls->broken = true;
    }
    context.run();
  });
  const EngineStatus status = rig.engine.status();
  CHECK((wrong == 0 && std::count(ends.begin(), ends.end(), 1) == 120 &&
         status.succeeded + status.failed + status.cancelled == 120));
}
