#pragma once

// One proof on several devices or processes. Every shard has its part of each list of bases, and all of the matrices.
// It takes the whole witness, computes the quotient for itself, and sums over its own bases, so only a few points pass
// between shards.

#include <fmt/format.h>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <functional>
#include <grothkit/cluster/ranks.hpp>
#include <grothkit/groth16/prover.hpp>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace grothkit {

/// A backend on which a `Prover` splits its key's bases over several devices, or several ranks, or both. Anything else
/// runs on the first device, as it would there. A memory budget is each device's. With several ranks, each of them
/// constructs the prover and calls `prove` with the same witness, one proof at a time, and gets the same proof or
/// error.
template <BasicBackend B>
class Sharded : public B {
 public:
  /// Every rank must have as many devices.
  explicit Sharded(std::vector<B> devices, Ranks ranks = {})
      : B(devices.empty() ? throw InputError("a sharded backend needs at least one device") : devices[0]),
        devices_(std::move(devices)),
        ranks_(std::move(ranks)),
        drivers_(static_cast<unsigned>(devices_.size())) {}

  Sharded(B device, Ranks ranks) : Sharded(std::vector<B>{std::move(device)}, std::move(ranks)) {}

  const std::vector<B>& devices() const noexcept { return devices_; }
  const Ranks& ranks() const noexcept { return ranks_; }

  /// A thread for each device.
  const Workers& drivers() const noexcept { return drivers_; }

  void synchronize() const {
    for (const B& device : devices_) device.synchronize();
  }

  /// The least of any device.
  std::optional<std::size_t> available_memory() const {
    std::optional<std::size_t> least = devices_[0].available_memory();
    for (const B& device : devices_) least = std::min(least, device.available_memory());
    return least;
  }

 private:
  std::vector<B> devices_;
  Ranks ranks_;
  Workers drivers_;
};

namespace detail {

/// Splits a key's lists over the devices, and adds up their sums. All else is `Prover`'s, as on one device.
template <PairingCurve C, BasicBackend B>
class PlacedKey<C, Sharded<B>> {
  using Part = PlacedKey<C, B>;
  using Fr = typename C::Fr;

 public:
  using Key = typename Part::Key;

  struct Uploaded {
    std::vector<typename Part::Uploaded> parts;
  };

  struct Started {
    std::vector<typename Part::Started> parts;

    std::size_t size() const { return parts.at(0).size(); }
    std::span<const Fr> public_values(std::size_t member = 0) const { return parts.at(0).public_values(member); }
  };

  /// `hooks.on_plan` sees the first device's plan; the others' parts are as large, to within a point.
  template <KeySource Source>
  PlacedKey(const Sharded<B>& backend, const Source& source, KeyOptions options, LoadHooks hooks) : backend_(backend) {
    const Ranks& ranks = backend_.ranks();
    const std::size_t devices = backend_.devices().size();
    const KeyHeader<C>& header = source.header();
    const Identity own{header.verifying_key.delta, header.verifying_key.ic.at(0), header.wires, header.domain_size,
                       devices};
    for (const auto& other : ranks.gather([&] { return std::vector{own}; })) {
      if (other.at(0) != own) throw InputError("the ranks do not all have the same key and as many devices");
    }
    const auto progress = hooks.on_progress;
    const auto overall = [&](std::size_t done, std::size_t all) {
      progress(parts_.size() * all + done, devices * all);
    };
    if (progress) hooks.on_progress = std::cref(overall);
    ranks.together([&] {
      for (const B& device : backend_.devices()) {
        options.shard = {ranks.index() * devices + parts_.size(), ranks.size() * devices};
        parts_.push_back(std::make_unique<const Part>(device, source, options, hooks));
        hooks.on_plan = nullptr;
      }
    });
  }

  template <std::invocable Work>
  static auto together(const Sharded<B>& backend, Work work) {
    using Result = std::invoke_result_t<Work&>;
    if constexpr (std::is_void_v<Result>) {
      backend.ranks().together(work);
    } else {
      std::unique_ptr<Result> result;
      backend.ranks().together([&] { result = std::make_unique<Result>(work()); });
      return std::move(*result);
    }
  }

  const Key& key(std::size_t device = 0) const {
    if (device >= parts_.size())
      throw InputError(fmt::format("a prover on {} devices has no device {}", parts_.size(), device));
    return parts_[device]->key();
  }

  template <class Values>
  Uploaded upload(const Values& values, Upload when) const {
    return {on_each_device([&](std::size_t i) { return parts_[i]->upload(values, when); })};
  }

  Started start(std::vector<Uploaded> witnesses, bool classic) const {
    return {on_each_device([&](std::size_t i) {
      std::vector<typename Part::Uploaded> own;
      own.reserve(witnesses.size());
      for (Uploaded& witness : witnesses) own.push_back(std::move(witness.parts.at(i)));
      return parts_[i]->start(std::move(own), classic);
    })};
  }

  /// Every rank must get the same proof, so the first rank's blinding travels with the sums and replaces the others'.
  std::pair<ProofSums<C>, LateSum<C>> sums(const Started& started, std::size_t member, const Workers& /*workers*/,
                                           ProveOptions<Fr>& options) const {
    const auto shares = backend_.ranks().gather([&] {
      const Blinding<Fr> blinding = options.blinding_or_random();
      return on_each_device([&](std::size_t i) { return Share{started.parts.at(i).sums(member), blinding}; });
    });
    options.blinding = shares[0][0].blinding;
    ProofSums<C> total;
    for (const std::vector<Share>& rank : shares) {
      for (const Share& share : rank) total += share.sums;
    }
    return {total, {}};
  }

 private:
  struct Identity {
    G2Affine<C> delta;
    G1Affine<C> constant;
    std::size_t wires = 0, domain_size = 0, devices = 0;
    friend bool operator==(const Identity&, const Identity&) = default;
  };

  struct Share {
    ProofSums<C> sums;
    Blinding<Fr> blinding;
  };

  template <std::invocable<std::size_t> Make>
  std::vector<std::invoke_result_t<Make&, std::size_t>> on_each_device(Make make) const {
    std::vector<std::invoke_result_t<Make&, std::size_t>> results(parts_.size());
    backend_.drivers().for_each(results.size(), [&](std::size_t i) { results[i] = make(i); });
    return results;
  }

  Sharded<B> backend_;
  std::vector<std::unique_ptr<const Part>> parts_;
};

}  // namespace detail
}  // namespace grothkit
