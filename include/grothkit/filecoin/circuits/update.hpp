#pragma once

// The circuit of SnapDeals. It draws its own challenges from comm_r_new, and shows for each that the new replica's node
// is the old one plus the new data times a factor. The paths in tree D stop at the partition's apex, which is hashed
// once.

#include <fmt/format.h>

#include <cstddef>
#include <grothkit/filecoin/circuits/blocks.hpp>
#include <grothkit/filecoin/detail/challenges.hpp>
#include <span>
#include <string>
#include <vector>

namespace grothkit::filecoin::circuits {

/// One partition of a job, which it borrows.
struct Update {
  const UpdateJob& job;
  std::size_t partition = 0;
  gadgets::Judge judge{};

  template <ConstraintSystem CS>
  struct Shared {
    std::vector<gadgets::Bit<CS>> partition_bits{}, option_bits{};
    gadgets::Element phi{}, root_old{}, root_new{};
    std::vector<gadgets::Element> apex{};
    std::vector<gadgets::ElementBits<CS>> digests{};
    Drift drift{};
  };

  detail::UpdateShape shape() const { return {job.statement.circuit()}; }
  std::size_t blocks() const { return job.partitions[partition].challenges.size(); }
  std::string place(std::size_t i) const { return fmt::format("partition {}, challenge {}", partition, i); }

  template <ConstraintSystem CS>
  Shared<CS> head(CS& cs) const {
    using namespace gadgets;
    const UpdatePartition& proof = job.partitions[partition];
    const UpdateChallenge& first = proof.challenges[0];
    const unsigned top_bits = shape().partition_bits();
    Shared<CS> shared;

    const Element selector = publish(cs, shape().first_input(partition));
    std::vector<Bit<CS>> bits;
    append_bits(cs, bits, shape().first_input(partition), top_bits + detail::UpdateShape::options);
    equate(cs, Packed<CS>{bits}.sum, selector.wire);
    shared.partition_bits.assign(bits.begin(), bits.begin() + top_bits);
    shared.option_bits.assign(bits.begin() + top_bits, bits.end());
    const Element number = define(cs, Packed<CS>{shared.partition_bits}.sum, partition);

    const Element comm_r_old = publish(cs, job.statement.comm_r_old), comm_d = publish(cs, job.statement.comm_d_new);
    const Element comm_r_new = publish(cs, job.statement.comm_r_new);
    shared.phi = poseidon(cs, Poseidon::randomness(), comm_d, comm_r_old);
    const Element comm_c = allocate(cs, proof.comm_c);
    shared.root_old = allocate(cs, first.old_replica.root);
    shared.root_new = allocate(cs, first.new_replica.root);
    shared.apex = allocate_each(cs, proof.apex);
    const std::vector<Element> top_siblings = allocate_each(cs, std::span{first.data.siblings}.last(top_bits));
    const auto bind = [&](const Element& root, const Element& comm_r, const char* name) {
      const Element hash = poseidon(cs, std::array{comm_c, root});
      equate(cs, hash.wire, comm_r.wire, name);
      judge.expect(hash.value == comm_r.value, "the commitment {} is not the hash of comm_c and its tree's root", name);
    };
    bind(shared.root_old, comm_r_old, "comm_r_old");
    bind(shared.root_new, comm_r_new, "comm_r_new");

    std::vector<Element> row = shared.apex;
    for (std::size_t width = row.size() / 2; width != 0; width /= 2) {
      for (std::size_t i = 0; i < width; ++i) row[i] = sha254(cs, row[2 * i], row[2 * i + 1]);
    }
    open_at<CS>(cs, judge, detail::Tree::data(shape().circuit), row[0], shared.partition_bits, top_siblings, comm_d,
                "the apex under comm_d_new");
    draw_digests(cs, shared, number, comm_r_new);
    return shared;
  }

  template <ConstraintSystem CS>
  void block(CS& cs, const Shared<CS>& shared, std::size_t i) const {
    using namespace gadgets;
    const auto scope = cs.scope({"challenge", i});
    const UpdateChallenge& challenge = job.partitions[partition].challenges[i];
    const std::size_t per_digest = shape().challenges_per_digest();
    std::vector<Bit<CS>> index;
    for (std::size_t bit = i % per_digest * shape().random_bits(); index.size() < shape().random_bits(); ++bit)
      index.push_back(shared.digests[i / per_digest][bit / 32][bit % 32]);
    index.insert(index.end(), shared.partition_bits.begin(), shared.partition_bits.end());

    const Element factor = poseidon(cs, Poseidon::randomness(), shared.phi, high_bits<CS>(cs, shared, index));
    const Element old_node = allocate(cs, challenge.old_replica.leaf), data = allocate(cs, challenge.data.leaf);
    const Element product = allocate(cs, data.value * factor.value);
    cs.enforce(data.wire, factor.wire, product.wire);
    const Element new_node = define(cs, old_node.wire + product.wire, old_node.value + product.value);

    const detail::Tree tree = detail::Tree::replica(shape().circuit);
    open_at<CS>(cs, judge, tree, old_node, index, allocate_each(cs, challenge.old_replica.siblings), shared.root_old,
                "the old replica's node");
    judge.expect(new_node.value == challenge.new_replica.leaf,
                 "the new replica's node is wrong: it is not the old one with the data encoded into it");
    open_at<CS>(cs, judge, tree, new_node, index, allocate_each(cs, challenge.new_replica.siblings), shared.root_new,
                "the new replica's node");
    const std::size_t below = shape().bits_below_apex();
    const Element apex = select<CS>(cs, shared.apex, std::span{index}.subspan(below, shape().apex_bits()));
    open_at<CS>(cs, judge, detail::Tree::data(shape().circuit), data, std::span{index}.first(below),
                allocate_each(cs, std::span{challenge.data.siblings}.first(below)), apex, "the data");
  }

 private:
  /// Each digest has the bits of several challenges.
  template <ConstraintSystem CS>
  void draw_digests(CS& cs, Shared<CS>& shared, const gadgets::Element& number,
                    const gadgets::Element& comm_r_new) const {
    using namespace gadgets;
    const std::size_t count = shape().digests();
    shared.drift.period = shape().challenges_per_digest();
    for (std::size_t i = 0; i < count; ++i) {
      const Element counter = define(cs, count * number.wire + i, count * partition + i);
      if (i == 0) shared.drift.first = counter.wire;
      if (i == 1) shared.drift.step = counter.wire.index() - shared.drift.first.index();
      const Element digest = poseidon(cs, Poseidon::randomness(), comm_r_new, counter);
      shared.digests.push_back(allocate_bits_of(cs, digest.value));
      equate(cs, sum_of<CS>(shared.digests.back()), digest.wire);
    }
  }

  /// The top bits of a challenge, as many as the chosen option says.
  template <ConstraintSystem CS>
  gadgets::Element high_bits(CS& cs, const Shared<CS>& shared, std::span<const gadgets::Bit<CS>> index) const {
    using namespace gadgets;
    typename CS::Combination sum;
    std::uint64_t value = 0;
    for (unsigned option = 0; option < detail::UpdateShape::options; ++option) {
      const Packed<CS> top{index.last(shape().option_bits(option))};
      const Element candidate = define(cs, top.sum, top.value);
      const Variable kept = cs.allocate(top.value * shared.option_bits[option].value());
      cs.enforce(candidate.wire, shared.option_bits[option], kept);
      sum += kept;
      value += top.value * shared.option_bits[option].value();
    }
    return define(cs, sum, value);
  }
};

}  // namespace grothkit::filecoin::circuits
