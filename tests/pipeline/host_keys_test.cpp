// Keys that move between a device, host memory and their source.

#include <random>

#include "rig.hpp"

using namespace rig;
using namespace std::chrono_literals;

namespace {

/// The device has room for one of three large keys, and holds the first.
struct ThreeKeys : Rig {
  static constexpr std::size_t size = 2000;

  explicit ThreeKeys(std::chrono::nanoseconds min_idle, std::size_t host_budget = 64_MiB, std::size_t device_count = 1)
      : Rig({.host_budget = host_budget, .device_budget = 1700_KiB, .host_keys = true, .eviction_min_idle = min_idle},
            device_count) {
    engine.evict(key);
    for (const char* name : {"a", "b", "c"}) keys.push_back(engine.add_key(name, key_for(size)));
    engine.preload(keys[0]);
  }

  /// Zeros are quick to prove.
  std::future<Proved> add(std::size_t which, Priority priority = Priority::normal) {
    return engine.async_prove(keys[which], Squares{0, size}.witness(), {priority}, boost::asio::use_future);
  }

  /// For each large key: D if it is whole on the device, H if it is streamed, or a dash.
  std::string places() const {
    const EngineStatus status = engine.status();
    CHECK(status.devices[0].used_bytes <= status.devices[0].budget);
    CHECK(status.host_bytes <= status.host_budget);
    std::string text;
    for (const EngineStatus::Key& own : status.keys) text += own.resident ? 'D' : own.devices.empty() ? '-' : 'H';
    return text.substr(1);
  }

  std::vector<KeyHandle<Curve>> keys;
};

}  // namespace

TEST_CASE("a key that finds the device taken is streamed, until there is room for it", "[pipeline]") {
  ThreeKeys rig{1h};
  const Proved proved = rig.engine.async_prove(rig.keys[1], Squares{3, ThreeKeys::size}, boost::asio::use_future).get();
  CHECK(Verifier<Curve>{rig.keys[1].header().verifying_key}.verify(proved.proof, proved.public_values));
  CHECK(rig.places() == "DH-");
  const EngineStatus status = rig.engine.status();
  CHECK(status.host_key_bytes == status.keys[2].host_bytes);
  CHECK(status.host_key_bytes > ThreeKeys::size * (3 * sizeof(G1Affine<Curve>) + sizeof(G2Affine<Curve>)));
  for (const std::size_t which : {0U, 1U, 0U, 1U}) (void)rig.add(which).get();
  CHECK((rig.places() == "DH-" && rig.through(Stage::key_load).size() == 3 && rig.through(Stage::key_move).empty()));

  CHECK(rig.engine.evict(rig.keys[0]) == status.keys[1].device_bytes);
  CHECK(rig.engine.evict(rig.keys[0]) == 0);
  CHECK(rig.places() == "-H-");
  (void)rig.add(1).get();
  rig.wait_until(Stage::key_move, 1);
  rig.engine.preload(rig.keys[1]);  // returns once the move has put the key in its store
  CHECK(rig.places() == "-D-");
  for (int i = 0; i < 2; ++i) {  // the second of these loads comes after the freeing of the streamed form
    rig.engine.evict(rig.key);
    (void)rig.prove(Squares{2}).get();
  }
  CHECK(rig.engine.status().keys[2].host_bytes == 0);
}

TEST_CASE("a key that loses its place comes back to host memory", "[pipeline]") {
  ThreeKeys rig{1h};
  (void)rig.engine.add_key("kept", key_for(ThreeKeys::size), {.keep = true});
  rig.wait_until(Stage::key_move, 1);
  rig.engine.preload(rig.keys[0]);
  CHECK((rig.places() == "H--D" && rig.through(Stage::key_load).size() == 3));
}

TEST_CASE("a key that has been idle for long enough gives up its place", "[pipeline]") {
  ThreeKeys rig{0h};
  rig.engine.preload(rig.keys[1]);
  CHECK(rig.places()[1] == 'D');
}

TEST_CASE("an urgent job does not wait behind a job whose key is being preloaded", "[pipeline]") {
  Gate loading;
  ThreeKeys rig{1h};
  const auto circuit = [&] {
    loading.pass();
    return record<Fr>(Squares{0, 2});
  };
  const auto slow = rig.engine.add_key("slow", key_for(2), {.circuit = circuit});
  loading.shut();
  auto preload = std::async(std::launch::async, [&] { rig.engine.preload(slow); });
  loading.wait_for_arrivals(1);
  auto waiting = rig.engine.async_prove(slow, Squares{0, 2}.witness(), boost::asio::use_future);
  CHECK(rig.add(1, Priority::urgent).get().public_values.size() == 2);
  loading.open();
  preload.get();
  CHECK(waiting.get().public_values.size() == 2);
}

TEST_CASE("streamed keys stay within the host budget", "[pipeline]") {
  ThreeKeys rig{1h, 1_MiB};  // for one of them
  rig.engine.preload(rig.keys[1]);
  CHECK(rig.places() == "DH-");
  (void)rig.add(2).get();  // with nowhere else to go, it evicts a key that has only just been used
  CHECK(rig.places() == "-HD");

  Engine small{Device{}, {.host_budget = 128_KiB, .device_budget = 600_KiB, .host_keys = true}};
  const auto key = small.add_key("large", key_for(ThreeKeys::size));
  CHECK_ERROR(ResourceError, "of the host budget of 128.0 KiB", small.preload(key));
  CHECK(small.status().host_key_bytes == 0);
}

TEST_CASE("jobs of any priorities all end while keys compete for both budgets and a device fails", "[pipeline]") {
  std::mt19937_64 random = test::generator();
  for (const std::chrono::nanoseconds min_idle : {0h, 1h}) {
    ThreeKeys rig{min_idle, 1_MiB, 2};
    for (int round = 0; round < 3; ++round) {
      rig.devices[1].controls->broken = round == 2;
      std::vector<std::future<Proved>> jobs(5);
      for (auto& job : jobs) job = rig.add(random() % 3, static_cast<Priority>(random() % 4));
      for (auto& job : jobs) CHECK(job.get().public_values.size() == 2);
      const EngineStatus status = rig.engine.status();
      CHECK((status.host_key_bytes <= 1_MiB && status.devices[0].used_bytes <= status.devices[0].budget));
    }
  }
}

TEST_CASE("a key is not evicted on request while it is in use or kept", "[pipeline]") {
  Rig rig;
  auto running = rig.occupy();
  CHECK_ERROR(BusyError, "is in use", rig.engine.evict(rig.key));
  rig.gate().open();
  CHECK(rig.proves(running.get(), 1));
  CHECK((rig.engine.evict(rig.key) > 0 && rig.engine.status().keys[0].devices.empty()));
  CHECK(rig.proves(rig.prove(Squares{2}).get(), 2));
  CHECK_ERROR(InputError, "is kept", rig.engine.evict(rig.engine.add_key("kept", key_for(2), {.keep = true})));
}

TEST_CASE("a store waits for a key's leases to erase it, and evicts a marked key last", "[pipeline]") {
  KeyStore<int> store{100};
  const auto get = [&](const std::string& name, bool last = false) {
    return store.acquire(name, [&](const KeyStore<int>::Reserve& reserve) {
      if (last) store.evict_last(name);
      reserve(40, 0);
      return std::make_shared<const int>();
    });
  };
  get("oldest", true);
  get("old");
  auto lease = get("new");
  CHECK((store.contains("oldest") && !store.contains("old")));
  Gate short_of_room;
  auto erasing = std::async(std::launch::async, [&] { store.erase_when_free("new", [&] { short_of_room.pass(); }); });
  short_of_room.wait_for_arrivals(1);
  CHECK((store.is_short_of_room() && store.contains("new")));
  lease.reset();
  erasing.get();
  CHECK((!store.is_short_of_room() && store.used_bytes() == 40));
}

TEST_CASE("a job's observer is told of its stages alone", "[pipeline]") {
  Rig rig;
  std::string stages;
  const auto note = [&](const StageRecord& record) {
    if (record.stage != Stage::upload) stages += fmt::format("{} ", name_of(record.stage));
  };
  auto other = rig.prove(Squares{2});
  (void)rig.engine.async_prove(rig.key, Squares{3}, {.observer = note}, boost::asio::use_future).get();
  CHECK((rig.proves(other.get(), 2) && stages == "queued synthesis ready device finish "));
}
