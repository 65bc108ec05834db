// The scheduling rules, as tables of events and the decisions that follow them. Jobs are numbered from 1.

#include "policy_table.hpp"

namespace policy_table {

using namespace std::chrono_literals;
using enum Priority;
using Order = std::vector<std::uint64_t>;

TEST_CASE("policy: the stages of different jobs overlap", "[pipeline]") {
  Table t{{.upload_room = 100}};
  expect({{t.submit_unmade(), "synthesize 1"},
          {t.submit_unmade(), ""},
          {t.end_synthesis(), "run 1 on 0, synthesize 2"},
          {t.end_synthesis(), "upload 2 to 0"},
          {t.end_batch(), "check 1"},  // a batch waits for an upload in progress
          {t.end_upload(), "run 2 on 0"},
          {t.end_check(), "deliver 1"},
          {t.end_batch(), "check 2"},
          {t.end_check(failing<UnsatisfiedError>()), "fail 2"}});
}

TEST_CASE("policy: a batch starts when it is full, due or urgent, or the engine closes", "[pipeline]") {
  Table t{{.options = {.batch_size = 2, .batch_wait = 5ms}}};
  expect({{t.submit(), "wake at 5 ms"},
          {t.submit(), "run 1+2 on 0"},
          {t.end_batch(), "check 1"},
          {t.at(1ms), ""},
          {t.submit(), "wake at 6 ms"},
          {t.at(5ms), ""},
          {t.at(6ms), "run 3 on 0"},
          {t.end_batch(), ""},  // the one finish thread is taken
          {t.submit(urgent), "run 4 on 0"},
          {t.end_batch(), ""},
          {t.end_check(), "check 4, deliver 1"},
          {t.submit(), "wake at 11 ms"},
          {t.close(), "run 5 on 0"},
          {t.submit(), "refuse"}});
}

TEST_CASE("policy: the proofs of a batch that fails run one by one", "[pipeline]") {
  Table t{{.options = {.batch_size = 2, .batch_wait = 5ms}}};
  expect({{t.submit(), "wake at 5 ms"},
          {t.submit(), "run 1+2 on 0"},
          {t.end_batch(0, failing<ResourceError>()), "run 1 on 0"},
          {t.end_batch(0, failing<ResourceError>()), "run 2 on 0, fail 1"},
          {t.end_batch(), "check 2"}});
}

TEST_CASE("policy: synthesis waits for the host budget, and ready witnesses are refused", "[pipeline]") {
  Table t{{.host_budget = 25}};
  expect({{t.submit(), "run 1 on 0"},
          {t.submit_unmade(), "synthesize 2"},
          {t.submit(urgent), "refuse"},
          {t.submit_unmade(), ""},
          {t.end_synthesis(), ""},
          {t.end_batch(), "run 2 on 0, check 1"},
          {t.end_check(), "synthesize 3, deliver 1"}});
}

TEST_CASE("policy: an urgent job has a synthesis thread of its own", "[pipeline]") {
  Table t{{.options = {.queue_limit = 4}}};
  expect({{t.submit_unmade(low), "synthesize 1"},
          {t.submit_unmade(), ""},
          {t.submit_unmade(urgent), "synthesize 3"},
          {t.submit_unmade(urgent), ""},
          {t.submit_unmade(urgent), "refuse"},
          {t.end_synthesis(), "run 1 on 0, synthesize 4"}});
}

TEST_CASE("policy: a cancelled job ends as soon as no thread works on it", "[pipeline]") {
  Table t{{.upload_room = 10}};
  expect({{t.submit(), "run 1 on 0"},
          {t.submit(), "upload 2 to 0"},
          {t.submit(), ""},
          {t.cancel(3), "cancel 3"},
          {t.cancel(2), ""},
          {t.cancel(1), ""},
          {t.end_upload(), "cancel 2"},
          {t.end_batch(), "cancel 1"},
          {t.cancel(1), ""}});
}

TEST_CASE("policy: work moves to an idle device, and away from one that fails", "[pipeline]") {
  Table t{{.devices = 2}};
  expect({{t.submit(), "run 1 on 0"},
          {t.submit(), "run 2 on 1"},
          {t.submit(), ""},  // behind the first device's batch
          {t.end_batch(1), "run 3 on 1, check 2"},
          {t.end_batch(0, failing<DeviceError>()), ""},
          {t.end_batch(1), "run 1 on 1"},
          {t.end_batch(1, failing<DeviceError>()), "fail 1"},
          {t.submit(), "refuse"}});
}

TEST_CASE("policy: a job ends once when the last device fails amid its upload", "[pipeline]") {
  Table t{{.upload_room = 100}};
  expect({{t.submit(normal, "a", 3), "run 1 on 0, upload 1 to 0"},
          {t.end_upload(0, failing<DeviceError>()), ""},
          {t.end_batch(0, failing<DeviceError>()), "fail 1"}});
}

TEST_CASE("policy: a job fails only once every device has failed to load its key", "[pipeline]") {
  Table t{{.devices = 2}};
  expect({{t.submit(normal, "b"), "load b on 0, load b on 1"},
          {t.end_load(0, failing<InputError>()), ""},
          {t.end_load(1, failing<InputError>()), "fail 1"},
          {t.submit(normal, "b"), "load b on 0, load b on 1"},
          {t.end_load(1), "run 2 on 1"}});
}

TEST_CASE("policy: a load that waits for room keeps the place of its job", "[pipeline]") {
  // Later jobs and lower priorities wait for it, even if they are already uploaded. Others go first.
  const auto order = [](Priority loading, std::initializer_list<Priority> before,
                        std::initializer_list<Priority> after) {
    Table t{{.upload_room = 100, .room_for_one_key = true}};
    t.submit(low);
    for (const Priority priority : before) t.submit(priority);
    t.end_uploads();
    expect({{t.submit(loading, "b"), "load b on 0"}, {t.run_short(), ""}});
    for (const Priority priority : after) t.submit(priority);
    return t.run_to_end();
  };
  CHECK(order(urgent, {low, normal, low}, {}) == Order{1, 5, 3, 2, 4});
  CHECK(order(normal, {low, normal}, {normal, urgent}) == Order{1, 6, 3, 4, 5, 2});
}

TEST_CASE("policy: a load for a low priority waits through only so many turns", "[pipeline]") {
  Table t{{.options = {.patience = 2}, .upload_room = 100, .room_for_one_key = true}};
  expect({{t.submit(), "run 1 on 0"}, {t.submit(low, "b"), "load b on 0"}, {t.run_short(), ""}});
  for (int i = 0; i < 4; ++i) t.submit();
  CHECK(t.run_to_end() == Order{1, 3, 4, 2, 5, 6});
}

TEST_CASE("policy: high comes between urgent and normal, and neither starves the rest", "[pipeline]") {
  const auto order = [](unsigned patience, std::initializer_list<Priority> jobs) {
    Table t{{.options = {.patience = patience}}};
    for (const Priority priority : jobs) t.submit(priority);
    return t.run_to_end();
  };
  CHECK(order(8, {low, low, normal, high, urgent}) == Order{1, 5, 4, 3, 2});
  CHECK(order(2, {low, normal, high, high, high, high}) == Order{1, 3, 4, 2, 5, 6});
  CHECK(order(2, {low, high, urgent, urgent, urgent}) == Order{1, 3, 4, 2, 5});
}

TEST_CASE("policy: a high job comes between the partitions of a normal one", "[pipeline]") {
  Table t;
  t.submit(normal, "a", 4);
  t.submit(high);
  CHECK(t.run_to_end() == Order{1, 2, 1, 1, 1});
}

TEST_CASE("policy: a load gives way to that of a high job, but only so often", "[pipeline]") {
  Table t{{.options = {.patience = 1}}};
  expect({{t.submit(low, "b"), "load b on 0"},
          {t.submit(normal, "c"), ""},
          {t.submit(high, "c"), "interrupt 0"},
          {t.end_load(0, interrupted()), "load c on 0"},
          {t.end_load(0, failing<InputError>()), "load b on 0, fail 2, fail 3"},
          {t.submit(urgent, "c"), ""},
          {t.end_load(), "run 1 on 0, load c on 0"}});
}

TEST_CASE("policy: only one device gives up its load", "[pipeline]") {
  Table t{{.devices = 2}};
  expect({{t.submit(normal, "b"), "load b on 0, load b on 1"},
          {t.submit(high, "c"), "interrupt 0"},
          {t.at(1ms), ""},
          {t.end_load(0, interrupted()), "load c on 0"}});
}

TEST_CASE("policy: a move holds up no proof and no load, and fails no job", "[pipeline]") {
  Table t{{.options = {.host_keys = true}}};
  expect({{t.misplace("a"), "move a on 0"},
          {t.submit(), "run 1 on 0"},
          {t.submit(low, "b"), "interrupt 0"},
          {t.end_load(0, interrupted()), "load b on 0"},
          {t.misplace("c"), ""},
          {t.end_load(), "move c on 0"},
          {t.submit(normal, "c"), ""},  // its key is on the way
          {t.end_load(0, failing<InputError>()), "load c on 0"}});
}

}  // namespace policy_table
