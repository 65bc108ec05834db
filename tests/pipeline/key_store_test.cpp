#include "rig.hpp"

using namespace rig;

TEST_CASE("a key store loads once, evicts the least recently used, and never a key in use", "[pipeline]") {
  KeyStore<std::string> store{100};
  std::atomic<int> loads{0};
  Gate gate, short_of_room;
  const auto get = [&](const std::string& name, std::size_t bytes, bool keep = false) {
    const auto load = [&](const KeyStore<std::string>::Reserve& reserve) {
      ++loads;
      gate.pass();
      reserve(bytes, 10);
      return std::make_shared<const std::string>(name);
    };
    return store.acquire(name, load, keep, [&] { short_of_room.pass(); });
  };
  gate.shut();
  std::vector<std::future<std::string>> askers(4);
  for (auto& asker : askers) asker = std::async(std::launch::async, [&] { return *get("a", 30); });
  gate.wait_for_arrivals(1);
  gate.open();
  for (auto& asker : askers) CHECK(asker.get() == "a");
  CHECK(loads == 1);

  get("b", 30);
  get("c", 30);
  get("a", 30);
  CHECK(store.used_bytes() == 100);
  get("d", 5);
  CHECK((store.contains("a") && !store.contains("b") && store.contains("c") && store.evictions() == 1));

  auto in_use = store.find("c");
  auto large = std::async(std::launch::async, [&] { return *get("large", 70); });
  short_of_room.wait_for_arrivals(1);
  CHECK(store.is_short_of_room());
  CHECK((*in_use == "c" && store.evictions() == 1 && !store.erase("c")));
  in_use.reset();
  CHECK((large.get() == "large" && store.used_bytes() == 80));

  get("kept", 20, true);
  CHECK_ERROR(ResourceError, "\"huge\" needs 110 B, with those that are kept, but the memory budget is 100 B",
              get("huge", 80));
  CHECK((store.largest_room() == 80 && store.contains("large") && !store.contains("huge")));
}

// As Filecoin's sealing, storage and update proofs have.
TEST_CASE("keys of very different sizes share a device's budget", "[pipeline]") {
  const std::size_t sizes[] = {2000, 2, 1000};
  const std::size_t budget = 1400_KiB;  // for the largest key with the smallest, but not with the middle one
  Engine engine{Device{}, {.device_budget = budget}};
  std::vector<KeyHandle<Curve>> keys;
  for (const std::size_t size : sizes) keys.push_back(engine.add_key(std::to_string(size), key_for(size)));
  const auto prove = [&](std::initializer_list<std::size_t> which) {
    std::vector<std::pair<std::size_t, std::future<Proved>>> jobs;
    for (const std::size_t i : which)
      jobs.emplace_back(i, engine.async_prove(keys[i], Squares{2, sizes[i]}, boost::asio::use_future));
    for (auto& [i, job] : jobs) {
      const Proved proved = job.get();
      CHECK(Verifier<Curve>{keys[i].header().verifying_key}.verify(proved.proof, proved.public_values));
      CHECK(engine.status().devices[0].used_bytes <= budget);
    }
    std::string state;
    for (const EngineStatus::Key& key : engine.status().keys)
      state += fmt::format("{}{} ", key.loads, key.devices.empty() ? "-" : "+");
    return state;
  };
  CHECK(prove({2, 2, 2, 2, 2}) == "0- 0- 1+ ");
  CHECK(prove({1, 1}) == "0- 1+ 1+ ");
  CHECK(prove({0}) == "1+ 1+ 1- ");
  prove({2, 0, 1, 2, 1, 1, 0, 2});
  CHECK(engine.status().devices[0].evictions >= 3);

  Engine small{Device{}, {.device_budget = 128_KiB}};
  const auto tiny = small.add_key("tiny", key_for(2)), large = small.add_key("large", key_for(2000));
  auto refused = small.async_prove(large, Squares{2, 2000}, boost::asio::use_future);
  CHECK(small.async_prove(tiny, Squares{2}, boost::asio::use_future).get().public_values[1] == Fr{16});
  CHECK_ERROR(ResourceError, "but the memory budget is 128.0 KiB", refused.get());
  CHECK_ERROR(ResourceError, "memory budget", small.add_key("kept", key_for(2000), {.keep = true}));
  const auto source = std::make_shared<const ProvingKey<Curve>>(*key_for(2));
  const auto kept = small.add_key("kept", source, {.keep = true});
  CHECK((source.use_count() == 1 &&
         small.async_prove(kept, Squares{3}, boost::asio::use_future).get().public_values[1] == Fr{81}));
}

TEST_CASE("a workspace leaves room for the next upload", "[pipeline]") {
  Rig rig{{.device_budget = 4_MiB}};  // which a workspace could fill
  (void)rig.occupy();
  (void)rig.prove(Squares{2}.witness());
  rig.wait_until(Stage::upload, 1);
  CHECK(rig.through(Stage::upload) == std::vector<std::uint64_t>{2});
  CHECK(rig.engine.status().devices[0].used_bytes <= 4_MiB);
}

TEST_CASE("the room for uploads is shared, evicts nothing, and is not given to another key", "[pipeline]") {
  KeyStore<std::size_t> store{100};
  const auto room_of = [&](const std::string& name, std::size_t bytes, std::size_t wanted, bool keep = false) {
    const auto load = [&](const KeyStore<std::size_t>::Reserve& reserve) {
      reserve(bytes, 10);
      return std::make_shared<const std::size_t>(store.reserve_uploads(name, wanted));
    };
    return *store.acquire(name, load, keep);
  };
  CHECK(room_of("a", 30, 20) == 20);
  CHECK(room_of("b", 30, 50) == 30);
  CHECK((store.used_bytes() == 100 && store.evictions() == 0));
  CHECK(room_of("c", 10, 5, true) == 5);
  CHECK((!store.contains("a") && store.used_bytes() == 80 && store.largest_room() == 85));
}

TEST_CASE("the default budgets leave a quarter of the host's memory", "[pipeline]") {
  using Sizes = std::vector<std::size_t>;
  const auto budgets = [](const std::vector<detail::BackendMemory>& backends, const EngineOptions& options = {}) {
    detail::Budgets all{options, backends, 1600};
    all.devices.push_back(all.host);
    return all.devices;
  };
  const detail::BackendMemory cpu{}, card{600, 0}, other_card{500, 1};
  CHECK(budgets({cpu}) == Sizes{800, 400});
  CHECK(budgets({cpu, cpu}) == Sizes{400, 400, 400});
  CHECK(budgets({card, other_card, card}) == Sizes{300, 500, 300, 800});
  CHECK(budgets({cpu}, {.device_budget = 1200}) == Sizes{1200, 200});
}

TEST_CASE("stored copies do not crowd out keys that fit together", "[pipeline]") {
  for (const std::size_t budget : {3_MiB, 6_MiB, 64_MiB}) {
    CAPTURE(budget);
    Engine engine{Device{}, {.device_budget = budget}};
    std::vector<KeyHandle<Curve>> keys;
    for (const char* name : {"a", "b", "c"})
      keys.push_back(engine.add_key(name, key_for(1000), {.key = {.copies = 8}}));
    for (const KeyHandle<Curve>& key : keys) engine.preload(key);
    CHECK(engine.status().devices[0].evictions == 0);
  }
}
