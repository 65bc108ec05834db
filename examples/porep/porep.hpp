#pragma once

// A circuit in the shape of Filecoin's proof of replication. It is not Filecoin's circuit, and proves nothing about a
// sector. For each challenge, a chain of SHA-256 compressions labels a node from the replica's id and its parents'
// labels, and a Poseidon Merkle path opens that label to a public root at a public position.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <grothkit/gadgets/gadgets.hpp>
#include <random>
#include <string>
#include <vector>

class Porep {
 public:
  static constexpr unsigned least_log_size = 16;

  /// It fills 97% of a domain of 2^log_size rows. The seed stands for the sector's data. From 2^20 rows on, about 99%
  /// of the wires are bits; at 2^27 it has Filecoin's 328 inputs.
  Porep(unsigned log_size, std::uint64_t seed, grothkit::Workers workers)
      : log_size_(log_size), seed_(seed), workers_(std::move(workers)) {
    if (log_size < least_log_size || log_size > 30)
      throw grothkit::InputError(
          fmt::format("the porep circuit has 2^{} to 2^30 rows, not 2^{}", least_log_size, log_size));
    const std::size_t domain = std::size_t{1} << log_size;
    challenges_ = std::clamp<std::size_t>(domain >> 19, 1, 163);
    const std::size_t rows = domain * 97 / 100 - challenges_ * rows_per_challenge;
    blocks_ = std::min(rows * 99 / 100 + rows_per_block / 2, rows) / rows_per_block;
    levels_ = (rows - blocks_ * rows_per_block) / rows_per_level;
  }

  /// For a compiled circuit's file.
  std::string identity() const { return fmt::format("porep, revision 1, 2^{} rows", log_size_); }

  template <grothkit::ConstraintSystem CS>
  void operator()(CS& cs) const {
    using grothkit::gadgets::Number;
    const auto id = Number<CS>::allocate_input(cs, seed_, "replica id");
    std::vector<Number<CS>> ids(challenges_);
    const auto maps =
        synthesize_parallel(cs, workers_, challenges_, [&](CS& part, std::size_t i) { ids[i] = challenge(part, i); });
    for (std::size_t i = 0; i < challenges_; ++i) enforce_equal(cs, ids[i].mapped(maps[i]), id, "one replica");
  }

 private:
  static constexpr std::size_t parents = 6, rows_per_block = 26416, rows_per_level = 242,
                               rows_per_challenge = 256 * (parents + 1) + 3;

  /// Returns the replica id that it used.
  template <class CS>
  grothkit::gadgets::Number<CS> challenge(CS& cs, std::size_t index) const {
    using namespace grothkit::gadgets;
    using F = typename CS::Field;
    const auto scope = cs.scope({"challenge", index});
    const auto share = [&](std::size_t total) { return (total + index) / challenges_; };
    std::mt19937_64 sector{seed_ * challenges_ + index};

    Sha256State<CS> label;
    for (std::size_t i = 0; i < 8; ++i) label[i] = Word<CS>::allocate(cs, i < 2 ? seed_ >> (32 * i) : sector());
    Number<CS> id = pack(cs, std::span{label}.first(2));
    std::array<Word<CS>, 8 * parents> parent_labels;
    for (Word<CS>& word : parent_labels) word = Word<CS>::allocate(cs, sector());
    for (std::size_t step = 0; step < share(blocks_); ++step) {
      std::array<Word<CS>, 16> block;
      std::copy_n(&parent_labels[16 * step % parent_labels.size()], 16, block.begin());
      label = sha256_compress(cs, label, block);
    }

    std::vector<Number<CS>> siblings(share(levels_));
    std::vector<Bit<CS>> position(siblings.size());
    for (Number<CS>& sibling : siblings) sibling = Number<CS>::allocate(cs, F::random(sector));
    for (Bit<CS>& bit : position) bit = Bit<CS>::allocate(cs, sector());
    make_public(cs, pack(cs, position));
    make_public(cs, merkle_root(cs, pack(cs, std::span{label}.first(7)), siblings, position));
    return id;
  }

  unsigned log_size_;
  std::uint64_t seed_;
  grothkit::Workers workers_;
  std::size_t challenges_, blocks_, levels_;
};
