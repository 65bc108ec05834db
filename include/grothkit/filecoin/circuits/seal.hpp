#pragma once

// The circuit of PoRep. For each challenged node it opens the data, and the label columns of the node's parents; hashes
// those into the node's own labels; and opens these in tree C, and the last one plus the data in tree R.

#include <fmt/format.h>

#include <cstddef>
#include <grothkit/filecoin/circuits/blocks.hpp>
#include <grothkit/filecoin/detail/graph.hpp>
#include <string>
#include <vector>

namespace grothkit::filecoin::circuits {

/// One partition of a job, which it borrows.
struct Seal {
  const SealJob& job;
  std::size_t partition = 0;
  gadgets::Judge judge{};

  template <ConstraintSystem CS>
  struct Shared {
    gadgets::ElementBits<CS> replica_id;
    gadgets::Element comm_d, comm_r_last, comm_c;
    Drift drift;
  };

  std::size_t blocks() const { return job.partitions[partition].size(); }
  std::string place(std::size_t i) const { return fmt::format("partition {}, challenge {}", partition, i); }

  template <ConstraintSystem CS>
  Shared<CS> head(CS& cs) const {
    using namespace gadgets;
    const SealChallenge& first = job.partitions[partition][0];
    const ElementBits<CS> replica_id = unpack(cs, publish(cs, job.replica_id));
    const Element comm_d = publish(cs, job.statement.comm_d), comm_r = publish(cs, job.statement.comm_r);
    const Element comm_r_last = allocate(cs, first.replica.root), comm_c = allocate(cs, first.own.path.root);
    const Element hash = poseidon(cs, std::array{comm_c, comm_r_last});
    equate(cs, comm_r.wire, hash.wire, "comm_r");
    judge.expect(hash.value == comm_r.value, "the commitment comm_r is not the hash of the roots of trees C and R");
    return {replica_id, comm_d, comm_r_last, comm_c, {Variable::input(4), detail::all_parents + 4}};
  }

  template <ConstraintSystem CS>
  void block(CS& cs, const Shared<CS>& shared, std::size_t i) const {
    using namespace gadgets;
    const auto scope = cs.scope({"challenge", i});
    const Circuit circuit = job.statement.circuit();
    const detail::Tree tree = detail::Tree::replica(circuit);
    const SealChallenge& challenge = job.partitions[partition][i];
    const Element data = allocate(cs, challenge.data.leaf);
    open_at_public_index(cs, judge, detail::Tree::data(circuit), data, challenge.data, shared.comm_d, "the data");

    std::vector<std::vector<Element>> columns;
    for (const Column& parent : challenge.parents) {
      const std::string what = fmt::format("the column of parent {}", columns.size());
      columns.push_back(allocate_each(cs, parent.labels));
      open_at_public_index(cs, judge, tree, poseidon(cs, columns.back()), parent.path, shared.comm_c, what);
    }

    const auto node = Bits<CS, 64>::allocate(cs, challenge.own.node);
    equate(cs, node, cs.allocate_input(challenge.own.node), "node");
    std::vector<Element> labels;
    for (std::size_t layer = 0; layer < circuit.layers(); ++layer) {
      labels.push_back(label(cs, shared, columns, layer, node));
      judge.expect(labels[layer].value == challenge.own.labels[layer],
                   "the label in layer {} is wrong: it is not the hash of its parents' labels", layer + 1);
    }

    const Element replica = define(cs, labels.back().wire + data.wire, labels.back().value + data.value);
    open_at_public_index(cs, judge, tree, replica, challenge.replica, shared.comm_r_last, "the replica's node");
    open_at_public_index(cs, judge, tree, poseidon(cs, labels), challenge.own.path, shared.comm_c, "the node's column");
  }

 private:
  template <ConstraintSystem CS>
  static gadgets::Element label(CS& cs, const Shared<CS>& shared,
                                const std::vector<std::vector<gadgets::Element>>& columns, std::size_t layer,
                                const gadgets::Bits<CS, 64>& node) {
    using namespace gadgets;
    const auto scope = cs.scope({"label", layer + 1});
    std::vector<Word<CS>> message;
    append_element(message, shared.replica_id);
    message.insert(message.end(),
                   {Word<CS>::constant(layer + 1), node.template slice<32, 32>(), node.template slice<0, 32>()});
    message.resize(16);
    std::vector<ElementBits<CS>> unpacked;  // each parent's label once, though the hash takes it several times
    for (std::size_t i = 0; i < detail::label_inputs; ++i) {
      const auto [parent, from] = detail::label_input(layer, i);
      if (parent == i) unpacked.push_back(unpack(cs, columns[parent][from]));
      append_element(message, unpacked[parent]);
    }
    return sha254(cs, std::move(message));
  }
};

}  // namespace grothkit::filecoin::circuits
