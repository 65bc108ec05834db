#include "resident_keys.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <grothkit/grothkit.hpp>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <thread>

#include "../settings.hpp"
#include "device.hpp"

namespace supraseal {

using namespace grothkit;

namespace {

class Devices {
 public:
  /// Never destroyed: at exit, the CUDA runtime may be gone first.
  static Devices& all() {
    static Devices& devices = *new Devices;
    return devices;
  }

  Device& get(std::optional<int> index) {
    apps::BackendArguments backend = settings_.backend;
    const int number = apps::uses_cuda(backend) ? index.value_or(backend.device.value_or(0)) : 0;
    backend.device = number;
    const std::lock_guard lock{mutex_};
    std::unique_ptr<Device>& device = devices_[number];
    if (!device) {
      device = std::make_unique<Device>(apps::make_backend(backend), number, settings_.memory_budget, host_);
      // Handlers run in reverse order, so this one comes before any with which the runtime takes the device down.
      (void)std::atexit([] { all().end_loads(); });
    }
    return *device;
  }

  /// For a thread of its own. If it fails, the key's first proof loads it again and reports the error.
  void load_ahead(Device& device, const NamedFile& key, const std::stop_token& stop) noexcept {
    const auto go_on = [&] {
      if (stop.stop_requested() || exiting_) throw Error("the key's load was given up");
    };
    const auto load = [&] {
      const std::shared_lock running{loads_};
      go_on();
      device.load(key, go_on);
    };
    drop_in::guarded(load, [](const char*) {});
  }

  void unload(const NamedFile& key) {
    const std::lock_guard lock{mutex_};
    for (const auto& [index, device] : devices_) {
      if (device) device->unload(key);
    }
  }

 private:
  void end_loads() {
    if (::getpid() != process_) return;  // a forked child has none of the threads
    exiting_ = true;
    const std::lock_guard all_ended{loads_};
  }

  drop_in::Settings settings_ = drop_in::Settings::from_environment();
  std::shared_ptr<Store> host_ = std::make_shared<Store>(usable_memory() / 2);
  std::mutex mutex_;
  std::map<int, std::unique_ptr<Device>> devices_;
  pid_t process_ = ::getpid();
  std::atomic<bool> exiting_{false};
  std::shared_mutex loads_;
};

std::atomic<std::size_t> keys_opened{0};

}  // namespace

class Key {
 public:
  /// bellperson opens a key before it synthesises its circuits, and counts on the load running under that.
  explicit Key(const std::string& path)
      : source{ProvingKeyFile<Curve>{path}, fmt::format("{} ({})", path, ++keys_opened)} {
    if (source.file.header().form().skips_constant && !source.file.has_matrices())
      throw InputError(fmt::format("{}: this prepared key has no matrices; name the .params file", printable(path)));
    Device& device = devices.get(std::nullopt);
    device.require_room(source);
    loader_ = std::jthread{[this, &device](const std::stop_token& stop) { devices.load_ahead(device, source, stop); }};
  }

  Key(const Key&) = delete;
  Key& operator=(const Key&) = delete;

  // If that fails, the key merely stays until it is evicted.
  ~Key() {
    loader_ = {};
    drop_in::guarded([&] { devices.unload(source); }, [](const char*) {});
  }

  Devices& devices = Devices::all();
  NamedFile source;

 private:
  std::jthread loader_;
};

std::shared_ptr<const Key> open_key(const std::string& path) { return std::make_shared<const Key>(path); }

Call::Call(const Key& key, std::optional<int> device) : key_(key), device_(key.devices.get(device)) {
  device_.begin_call();
}

Call::~Call() { device_.end_call(); }

Proof<Curve> Call::prove(const AssignmentView<Curve::Fr>& assignment,
                         const ClassicBlinding<Curve::Fr>& blinding) const {
  return device_.prove(key_.source, assignment, blinding);
}

}  // namespace supraseal
