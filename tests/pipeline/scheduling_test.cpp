// What goes first when jobs compete for keys, checks and devices, in an engine with real threads and keys.
// policy_test.cpp has the rules alone.

#include "rig.hpp"

using namespace rig;
using namespace std::chrono_literals;
using Jobs = std::vector<std::uint64_t>;

namespace {

std::vector<ProofInput<Fr>> partitions(std::size_t count) {
  std::vector<ProofInput<Fr>> group;
  while (group.size() < count) group.emplace_back(Squares{group.size()}.witness());
  return group;
}

/// The device has room for one of two large keys, and holds the first.
struct Crowded : Rig {
  static constexpr std::size_t size = 2000;

  explicit Crowded(EngineOptions options = {}) : Rig((options.device_budget = 1400_KiB, options)) {
    engine.preload(resident);
  }

  /// Zeros are quick to prove.
  std::future<Proved> add(const KeyHandle<Curve>& to, Priority priority) {
    return engine.async_prove(to, Squares{0, size}.witness(), {priority}, boost::asio::use_future);
  }

  KeyHandle<Curve> resident = engine.add_key("resident", key_for(size)),
                   absent = engine.add_key("absent", key_for(size));
};

/// Two devices, of which one has failed to load the key while three jobs are held up on the other.
struct HalfLoaded : Rig {
  HalfLoaded() : Rig({}, 2) {
    gate(0).shut();
    gate(1).shut();
    jobs = engine.async_prove(flaky, partitions(3), boost::asio::use_future);
    wait_until(Stage::key_load, 2 + 2);
    wait_until(Stage::ready, 1);
  }

  std::vector<std::size_t> holders() const { return engine.status().keys[1].devices; }

  void resume() {
    gate(0).open();
    gate(1).open();
  }

  KeyHandle<Curve> flaky =
      engine.add_key("flaky", key_for(2), {.circuit = [tries = std::make_shared<std::atomic<int>>()] {
                       if (++*tries == 1) throw InputError("a passing fault");
                       return record<Fr>(Squares{});
                     }});
  std::future<std::vector<Proved>> jobs;
};

}  // namespace

TEST_CASE("a load does not wait for a batch to fill", "[pipeline]") {
  Crowded rig{{.batch_size = 2, .batch_wait = 1h}};
  (void)rig.add(rig.resident, Priority::low);
  CHECK((rig.add(rig.absent, Priority::urgent).get().public_values.size() == 2));
}

TEST_CASE("keys are loaded in the order of their jobs' priorities", "[pipeline]") {
  Gate loading;
  Rig rig;
  loading.shut();
  const auto add = [&](const std::string& name, Priority priority) {
    const auto key =
        rig.engine.add_key(name, key_for(2), {.circuit = [&] { return loading.pass(), record<Fr>(Squares{}); }});
    (void)rig.engine.async_prove(key, Squares{2}.witness(), {priority}, boost::asio::use_future);
  };
  add("first", Priority::low);
  add("low", Priority::low);
  add("normal", Priority::normal);
  add("urgent", Priority::urgent);
  loading.open();
  rig.engine.drain();
  std::string loads;
  for (const StageRecord& record : rig.log.records()) loads += record.stage == Stage::key_load ? record.key + ' ' : "";
  CHECK(loads == "squares urgent normal first low ");  // the first gave way, and began again in its turn
}

TEST_CASE("a device stays near its checks, and an urgent check goes first", "[pipeline]") {
  Gate handlers;
  Rig rig{{.finish_threads = 1}};
  handlers.shut();
  for (int i = 0; i < 2; ++i)  // the handlers of refused jobs take up the threads that checks need
    rig.engine.async_prove(rig.key, std::vector<Fr>{},
                           [&](const std::exception_ptr&, const Proved&) { handlers.pass(); });
  handlers.wait_for_arrivals(2);
  for (int x = 0; x < 8; ++x) (void)rig.prove(Squares{x}.witness(), Priority::low);
  rig.wait_until(Stage::device, 5);
  CHECK(rig.begun() == Jobs{1, 2, 3, 4, 5});
  (void)rig.prove(Squares{9}.witness(), Priority::urgent);
  rig.wait_until(Stage::device, 6);
  handlers.open();
  rig.engine.drain();
  CHECK(rig.through(Stage::finish) == Jobs{1, 9, 2, 3, 4, 5, 6, 7, 8});
}

TEST_CASE("an idle device takes a job that waits behind another's batch", "[pipeline]") {
  Rig rig{{}, 2};
  (void)rig.occupy();
  rig.gate(1).shut();
  (void)rig.prove(Squares{2}.witness());
  auto third = rig.prove(Squares{3}.witness());
  rig.wait_until(Stage::upload, 1);
  rig.gate(1).open();
  CHECK((rig.proves(third.get(), 3) && rig.through(Stage::device) == Jobs{2, 3}));
}

TEST_CASE("partitions are spread over idle devices unless batches are to be waited for", "[pipeline]") {
  for (const std::chrono::microseconds wait : {0h, 1h}) {
    Rig rig{{.batch_size = 4, .batch_wait = wait}, 2};
    (void)rig.engine.async_prove(rig.key, partitions(4), boost::asio::use_future).get();
    const EngineStatus::Device first = rig.engine.status().devices[0];
    CHECK((first.batches == 1 && first.proofs == (wait == 0h ? 2 : 4)));
  }
}

TEST_CASE("a batch stops filling when a whole one of another key is ready", "[pipeline]") {
  Rig rig{{.batch_size = 2, .batch_wait = 1h}};
  const auto other = rig.engine.add_key("other", key_for(2), {.keep = true});
  (void)rig.prove(Squares{1}.witness());
  (void)rig.engine.async_prove(other, Squares{2}.witness(), boost::asio::use_future);
  CHECK(rig.begun().empty());
  CHECK(rig.proves(rig.engine.async_prove(other, Squares{3}.witness(), boost::asio::use_future).get(), 3));
  CHECK(rig.through(Stage::device) == Jobs{1, 2, 3});
}

TEST_CASE("a device that has failed to load a key tries again for later jobs", "[pipeline]") {
  HalfLoaded rig;
  CHECK(rig.holders().size() == 1);
  rig.resume();
  CHECK(rig.jobs.get().size() == 3);
  (void)rig.engine.async_prove(rig.flaky, partitions(3), boost::asio::use_future).get();
  rig.wait_until(Stage::key_load, 2 + 2 + 1);
  rig.engine.preload(rig.flaky);  // returns once that load has put the key in its store
  CHECK((rig.holders().size() == 2 && rig.engine.status().keys[1].loads == 2));
}

TEST_CASE("an old failure to load does not fail the jobs of a device that is retired", "[pipeline]") {
  HalfLoaded rig;
  rig.devices[rig.holders().at(0)].controls->broken = true;
  rig.resume();
  CHECK(rig.jobs.get().size() == 3);
}
