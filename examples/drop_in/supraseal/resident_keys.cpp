#include "resident_keys.hpp"

#include <atomic>
#include <grothkit/grothkit.hpp>
#include <grothkit/io/bellman.hpp>
#include <grothkit/pipeline/key_store.hpp>
#include <map>
#include <mutex>

#include "../settings.hpp"

namespace supraseal {

using namespace grothkit;

namespace {

/// A key's file, and its name in the stores.
struct NamedFile {
  BellmanParameters<Curve> file;
  std::string name;
};

class Device {
 public:
  virtual ~Device() = default;
  virtual void load(const NamedFile& key) = 0;
  virtual void unload(const NamedFile& key) = 0;
  virtual Proof<Curve> prove(const NamedFile& key, const AssignmentView<Curve::Fr>& assignment,
                             const ClassicBlinding<Curve::Fr>& blinding) = 0;
};

template <class B>
class DeviceOf final : public Device {
 public:
  DeviceOf(const B& backend, std::optional<std::size_t> budget)
      : backend_(backend), store_(budget ? *budget : backend.available_memory().value_or(usable_memory() / 2)) {}

  void load(const NamedFile& key) override {
    const std::lock_guard turn{mutex_};
    acquire(key);
  }

  void unload(const NamedFile& key) override { store_.erase(key.name); }

  Proof<Curve> prove(const NamedFile& key, const AssignmentView<Curve::Fr>& assignment,
                     const ClassicBlinding<Curve::Fr>& blinding) override {
    const std::lock_guard turn{mutex_};
    return acquire(key)->prove(assignment, {.blinding = blinding});
  }

 private:
  using Store = KeyStore<Prover<Curve, B>>;

  typename Store::Lease acquire(const NamedFile& key) {
    return store_.acquire(key.name, [&](const typename Store::Reserve& reserve) {
      const KeyOptions options{.keep_b_g1 = true, .memory_budget = store_.budget(), .spare_bytes = store_.budget() / 8};
      const auto make_room = [&](const MemoryPlan& plan) {
        reserve(plan.key_bytes, plan.backend_bytes - plan.key_bytes);
      };
      return std::make_shared<const Prover<Curve, B>>(backend_, key.file, options, LoadHooks{.on_plan = make_room});
    });
  }

  B backend_;
  Store store_;
  std::mutex mutex_;  // the store has room for the work of one proof
};

class Devices {
 public:
  /// Never destroyed: at exit, the CUDA runtime may be gone first.
  static Devices& all() {
    static Devices& devices = *new Devices;
    return devices;
  }

  Device& get(std::optional<int> index) {
    drop_in::Settings settings = settings_;
    settings.device = settings.uses_cuda() ? index.value_or(settings.device.value_or(0)) : 0;
    const std::lock_guard lock{mutex_};
    std::unique_ptr<Device>& device = devices_[settings.device.value_or(0)];
    if (!device) {
      settings.with_backend(
          [&]<class B>(const B& backend) { device = std::make_unique<DeviceOf<B>>(backend, settings.memory_budget); });
    }
    return *device;
  }

  void unload(const NamedFile& key) {
    const std::lock_guard lock{mutex_};
    for (const auto& [index, device] : devices_) {
      if (device) device->unload(key);
    }
  }

 private:
  drop_in::Settings settings_ = drop_in::Settings::from_environment();
  std::mutex mutex_;
  std::map<int, std::unique_ptr<Device>> devices_;
};

std::atomic<std::size_t> keys_opened{0};

}  // namespace

class Key {
 public:
  explicit Key(const std::string& path)
      : source{open_bellman_parameters<Curve>(path), fmt::format("{} ({})", path, ++keys_opened)} {}
  Key(const Key&) = delete;
  Key& operator=(const Key&) = delete;

  // If that fails, the key merely stays until it is evicted.
  ~Key() {
    drop_in::guarded([&] { devices.unload(source); }, [](const char*) {});
  }

  Devices& devices = Devices::all();
  NamedFile source;
};

std::shared_ptr<const Key> open_key(const std::string& path) {
  auto key = std::make_shared<const Key>(path);
  key->devices.get(std::nullopt).load(key->source);
  return key;
}

Proof<Curve> prove(const Key& key, std::optional<int> device, const AssignmentView<Curve::Fr>& assignment,
                   const ClassicBlinding<Curve::Fr>& blinding) {
  return key.devices.get(device).prove(key.source, assignment, blinding);
}

}  // namespace supraseal
