#pragma once

// An engine whose backend is chosen at run time. Its members are compiled once, in any_engine.cpp, for the shipped
// curves and their key files.

#include <boost/asio/cancellation_signal.hpp>
#include <boost/asio/io_context.hpp>
#include <cstddef>
#include <exception>
#include <functional>
#include <grothkit/pipeline/engine.hpp>
#include <memory>
#include <string>
#include <vector>

#include "backend.hpp"

namespace apps {

/// `backend`, with the first of the engine's devices as its device.
inline BackendArguments first_backend(BackendArguments backend, const EngineArguments& engine) {
  if (!engine.devices.empty()) backend.device = engine.devices[0];
  return backend;
}

/// Its members are those of `grothkit::Engine`, unless they say otherwise.
class AnyEngine {
 public:
  template <grothkit::PairingCurve C>
  using Handler = std::function<void(const std::exception_ptr&, std::vector<grothkit::ProvedStatement<C>>)>;

  /// Starts a backend like `first` on each further device that `arguments` names, and all the backends' threads.
  AnyEngine(const AnyBackend& first, const EngineArguments& arguments, std::size_t queue_limit,
            std::function<void(const grothkit::StageRecord&)> observer);
  AnyEngine(const AnyEngine&) = delete;
  AnyEngine& operator=(const AnyEngine&) = delete;
  ~AnyEngine();

  template <grothkit::PairingCurve C, grothkit::KeySource Source>
  grothkit::KeyHandle<C> add_key(const std::string& name, const Source& source,
                                 const grothkit::EngineKeyOptions<typename C::Fr>& options);

  /// Adds the key of a single-party setup, which is computed as it is loaded and then kept.
  template <grothkit::PairingCurve C>
  grothkit::KeyHandle<C> set_up_key(const std::string& name, const grothkit::R1cs<typename C::Fr>& r1cs,
                                    grothkit::Convention convention, const grothkit::KeyOptions& options);

  template <grothkit::PairingCurve C>
  void preload(const grothkit::KeyHandle<C>& key);

  /// `handler` runs on `context`.
  template <grothkit::PairingCurve C>
  void async_prove(const grothkit::KeyHandle<C>& key, std::vector<grothkit::ProofInput<typename C::Fr>> partitions,
                   grothkit::Priority priority, boost::asio::cancellation_slot cancellation,
                   boost::asio::io_context& context, Handler<C> handler);

  void close();
  grothkit::EngineStatus status() const;

  const std::vector<AnyBackend>& backends() const noexcept { return backends_; }

 private:
  template <class B>
  using Held = std::unique_ptr<grothkit::Engine<B>>;

  std::vector<AnyBackend> backends_;
  PerBackend<Held> engine_;
};

}  // namespace apps
