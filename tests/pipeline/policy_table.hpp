#pragma once

// Drives the scheduling policy with no thread, clock or proof. Each event returns the policy's decisions as text.

#include <fmt/format.h>

#include <deque>
#include <grothkit/pipeline/detail/policy.hpp>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "support/test.hpp"

namespace policy_table {

using namespace grothkit;
using namespace grothkit::detail;

struct Setup {
  EngineOptions options{};
  std::size_t devices = 1, host_budget = 1000, upload_room = 0;
  bool room_for_one_key = false;
};

/// Every device starts with the key "a" and lacks the keys "b" and "c". A witness takes 10 bytes.
class Table : Actions, ResidentKeys {
 public:
  explicit Table(Setup setup = {})
      : setup_(with_threads(std::move(setup))),
        devices_(setup_.devices),
        policy_(setup_.options, setup_.devices, setup_.host_budget, *this, *this) {
    for (const char* name : {"a", "b", "c"}) {
      const auto key = keys_[name] = std::make_shared<EngineKey>();
      key->name = name;
      key->batch = setup_.options.batch_size;
      policy_.add_key(key);
    }
    for (Desk& device : devices_) device.keys["a"] = loaded_key();
  }

  /// A job of ready witnesses.
  std::string submit(Priority priority = Priority::normal, const std::string& key = "a", std::size_t partitions = 1) {
    return add(priority, key, partitions, true);
  }

  /// A job whose witness must be made first.
  std::string submit_unmade(Priority priority = Priority::normal) { return add(priority, "a", 1, false); }

  std::string cancel(std::size_t job) {
    policy_.cancel(jobs_.at(job - 1));
    return decided();
  }

  /// The stores begin to want that key moved, once.
  std::string misplace(const std::string& key) {
    misplaced_ = key;
    return decided();
  }

  std::string close() {
    policy_.close();
    return decided();
  }

  std::string at(std::chrono::milliseconds time) {
    policy_.set_time(time);
    return decided();
  }

  /// Of the syntheses and the checks in progress, the earliest ends.
  std::string end_synthesis() {
    TaskPointer task = take(syntheses_);
    task->synthesize();
    policy_.synthesized(std::move(task), {});
    return decided();
  }

  std::string end_check(const Outcome& outcome = {}) {
    PendingCheck proof = take(checks_);
    proof.key.reset();
    policy_.checked(proof.device, std::move(proof.task), outcome);
    return decided();
  }

  std::string end_upload(std::size_t device = 0, const Outcome& outcome = {}) {
    policy_.uploaded(device, take(devices_[device].uploads), outcome.error ? nullptr : std::make_shared<int>(),
                     outcome);
    return decided();
  }

  std::string end_batch(std::size_t device = 0, const Outcome& outcome = {}) {
    REQUIRE(policy_.board().devices[device].running);
    policy_.batch_ended(device, nullptr, outcome);
    return decided();
  }

  /// The load in progress finds that the key which it must evict is in use.
  std::string run_short(std::size_t device = 0) {
    REQUIRE((!devices_[device].loads.empty() && must_wait(devices_[device])));
    devices_[device].short_of_room = true;
    return decided();
  }

  std::string end_load(std::size_t index = 0, const Outcome& outcome = {}) {
    Desk& device = devices_[index];
    REQUIRE(!must_wait(device));
    EngineKey& key = *take(device.loads);
    if (setup_.room_for_one_key) device.keys.clear();
    device.short_of_room = false;
    if (!outcome.error) device.keys[key.name] = loaded_key();
    policy_.load_ended(index, key, outcome);
    return decided();
  }

  void end_uploads() {
    while (!devices_[0].uploads.empty()) end_upload();
  }

  /// Lets all work on the first device end, batches last, and returns the jobs in the order in which they have run.
  std::vector<std::uint64_t> run_to_end() {
    for (Desk& device = devices_[0]; policy_.jobs().pending() != 0;) {
      end_uploads();
      if (!checks_.empty()) {
        end_check();
      } else if (!device.loads.empty() && !must_wait(device)) {
        end_load();
      } else if (!device.loads.empty() && !device.short_of_room) {
        run_short();
      } else {
        end_batch();
      }
    }
    return run_order_;
  }

 private:
  struct Desk {
    std::map<std::string, KeyLease> keys;
    std::deque<EngineKey*> loads;
    std::deque<TaskPointer> uploads;
    bool short_of_room = false;
  };

  struct TenBytes final : HostValues {
    std::size_t bytes() const override { return 10; }
  };

  struct PlainTask final : Task {
    void synthesize() override { values = std::make_unique<TenBytes>(); }
    void forget_input() noexcept override {}
  };

  struct CountedJob final : Job {
    void complete() noexcept override { ++completions; }

    int completions = 0;
  };

  /// The policy reads a key's numbers, and must leave its work to others.
  struct IdleKey final : LoadedKey {
    std::shared_ptr<void> upload(const HostValues& /*values*/) const override { throw Error("the policy uploaded"); }
    std::shared_ptr<const void> run(const TaskList& /*tasks*/) const override { throw Error("the policy proved"); }
    void finish(const void* /*started*/, std::size_t /*member*/, Task& /*task*/) const override {
      throw Error("the policy checked");
    }
  };

  static Setup with_threads(Setup setup) {
    setup.options.synthesis_threads = setup.options.finish_threads = 1;
    return setup;
  }

  template <class T>
  static T take(std::deque<T>& queue) {
    REQUIRE(!queue.empty());
    T first = std::move(queue.front());
    queue.pop_front();
    return first;
  }

  KeyLease loaded_key() const {
    const auto key = std::make_shared<IdleKey>();
    key->batch = setup_.options.batch_size;
    key->upload_room = setup_.upload_room;
    return key;
  }

  bool must_wait(const Desk& device) const {
    return setup_.room_for_one_key && !device.keys.empty() && device.keys.begin()->second.use_count() > 1;
  }

  std::string add(Priority priority, const std::string& key, std::size_t partitions, bool ready) {
    const auto job = std::make_shared<CountedJob>();
    job->key = keys_.at(key).get();
    job->priority = priority;
    TaskList tasks;
    while (tasks.size() < partitions) {
      const TaskPointer& task = tasks.emplace_back(std::make_shared<PlainTask>());
      task->job = job;
      task->came_ready = ready;
      task->host_bytes = task->most_upload_bytes = 10;
      if (ready) task->synthesize();
    }
    policy_.submit(job, std::move(tasks));
    if (job->number != 0) jobs_.push_back(job);
    return decided();
  }

  std::string decided() {
    policy_.decide();
    while (!discards_.empty()) policy_.discarded(*take(discards_));
    for (const auto& job : jobs_) REQUIRE(job->completions <= 1);
    return std::exchange(text_, {});
  }

  void note(const std::string& decision) { text_ += (text_.empty() ? "" : ", ") + decision; }

  // NOLINTBEGIN(bugprone-exception-escape): a test may end if it has no memory
  void synthesize(TaskPointer task) noexcept override {
    note(fmt::format("synthesize {}", task->job->number));
    syntheses_.push_back(std::move(task));
  }

  void load(std::size_t device, EngineKey& key) noexcept override {
    note(fmt::format("load {} on {}", key.name, device));
    devices_[device].loads.push_back(&key);
  }

  void move(std::size_t device, EngineKey& key) noexcept override {
    note(fmt::format("move {} on {}", std::exchange(misplaced_, {}), device));
    devices_[device].loads.push_back(&key);
  }

  void interrupt(std::size_t device) noexcept override { note(fmt::format("interrupt {}", device)); }

  void upload(std::size_t device, TaskPointer task, KeyLease /*key*/) noexcept override {
    note(fmt::format("upload {} to {}", task->job->number, device));
    devices_[device].uploads.push_back(std::move(task));
  }

  void run(std::size_t device, const Slot& batch) noexcept override {
    std::string members;
    for (const TaskPointer& task : batch.tasks) {
      members += fmt::format("{}{}", members.empty() ? "" : "+", task->job->number);
      run_order_.push_back(task->job->number);
    }
    note(fmt::format("run {} on {}", members, device));
  }

  void check(PendingCheck proof) noexcept override {
    note(fmt::format("check {}", proof.task->job->number));
    checks_.push_back(std::move(proof));
  }

  void discard(TaskPointer task) noexcept override { discards_.push_back(std::move(task)); }

  void complete(const std::shared_ptr<Job>& job, TaskList /*unused*/) noexcept override {
    job->complete();
    const char* const end = job->cancelled ? "cancel" : job->error ? "fail" : "deliver";
    note(job->number == 0 ? "refuse" : fmt::format("{} {}", end, job->number));
  }

  void wake_at(std::chrono::nanoseconds time) noexcept override {
    if (std::exchange(wake_, time) != time) note(fmt::format("wake at {} ms", time.count() / 1'000'000));
  }
  // NOLINTEND(bugprone-exception-escape)

  void record(Stage /*stage*/, const Task& /*task*/, std::optional<std::size_t> /*device*/,
              std::chrono::nanoseconds /*end*/) noexcept override {}

  bool contains(std::size_t device, const EngineKey& key) const override {
    return devices_[device].keys.contains(key.name);
  }
  KeyLease lease(std::size_t device, const EngineKey& key) override { return devices_[device].keys.at(key.name); }
  bool is_short_of_room(std::size_t device) const override { return devices_[device].short_of_room; }
  bool should_move(std::size_t /*device*/, const EngineKey& key) const override { return key.name == misplaced_; }

  Setup setup_;
  std::string misplaced_;
  std::vector<Desk> devices_;
  SchedulingPolicy policy_;
  std::map<std::string, std::shared_ptr<EngineKey>> keys_;
  std::vector<std::shared_ptr<CountedJob>> jobs_;
  std::deque<TaskPointer> syntheses_, discards_;
  std::deque<PendingCheck> checks_;
  std::vector<std::uint64_t> run_order_;
  std::chrono::nanoseconds wake_{};
  std::string text_;
};

/// Each row is an event and the decisions that it must bring. A braced list is evaluated in order.
inline void expect(std::initializer_list<std::pair<std::string, const char*>> rows) {
  std::size_t row = 0;
  for (const auto& [decided, expected] : rows) {
    ++row;
    CAPTURE(row);
    CHECK(decided == expected);
  }
}

inline Outcome interrupted() {
  return Outcome::of([] { throw LoadInterrupted{}; });
}

template <class Failure>
Outcome failing() {
  return Outcome::of([] { throw Failure("a fault"); });
}

}  // namespace policy_table
