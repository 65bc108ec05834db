#pragma once

// The layout of the vanilla proofs, once for reading and writing, in JSON and in bincode. Members have the names and
// the order of Rust's structures. What is read goes into a blank proof from shapes.hpp, whose lists give the counts.

#include <fmt/format.h>

#include <cstddef>
#include <cstdint>
#include <grothkit/filecoin/detail/shapes.hpp>
#include <span>
#include <string>
#include <string_view>

namespace grothkit::filecoin::detail {

template <class Archive>
class Schema {
 public:
  Schema(Archive& archive, Circuit circuit) : io_(archive), circuit_(circuit) {}

  /// The members of a C1 output after registered_proof, on which they depend.
  void commit_phase1(SealJob& job) {
    // Every type of PoRep has the tag of the first.
    const std::string tag = fmt::format("StackedDrg{}V1", name_of(circuit_.size));
    io_.member("vanilla_proofs", [&] {
      io_.variant(static_cast<std::uint32_t>(circuit_.size), tag, [&] {
        io_.list(job.partitions.size(), [&](std::size_t k) {
          io_.list(job.partitions[k].size(), [&](std::size_t i) { seal_challenge(job.partitions[k][i]); });
        });
      });
    });
    value("comm_r", job.statement.comm_r);
    value("comm_d", job.statement.comm_d);
    value("replica_id", job.replica_id);
    value("seed", job.statement.seed);
    value("ticket", job.statement.ticket);
  }

  void sector(PostStatement::Sector& claim, SectorPaths& proof) {
    value("sector_id", claim.number);
    value("comm_r", claim.comm_r);
    records("sectors", std::span{&proof, 1}, [&](SectorPaths& only) {
      io_.member("inclusion_proofs", [&] {
        io_.list(only.paths.size(), [&](std::size_t i) { path(Tree::replica(circuit_), only.paths[i]); });
      });
      value("comm_c", only.comm_c);
      value("comm_r_last", only.comm_r_last);
    });
  }

  void update_partition(UpdatePartition& partition) {
    value("comm_c", partition.comm_c);
    elements("apex_leafs", partition.apex);
    records("challenge_proofs", std::span{partition.challenges}, [&](UpdateChallenge& challenge) {
      path("proof_r_old", Tree::replica(circuit_), challenge.old_replica);
      path("proof_d_new", Tree::data(circuit_), challenge.data);
      path("proof_r_new", Tree::replica(circuit_), challenge.new_replica);
    });
  }

 private:
  template <class T>
  void value(std::string_view name, T& content) {
    io_.member(name, [&] { io_.value(content); });
  }

  /// For a number that a file holds in 32 bits.
  void narrow_value(std::string_view name, std::uint64_t& content) {
    auto narrow = static_cast<std::uint32_t>(content);
    value(name, narrow);
    content = narrow;
  }

  void elements(std::string_view name, std::span<Fr> content) {
    io_.member(name, [&] { io_.list(content.size(), [&](std::size_t i) { io_.value(content[i]); }); });
  }

  template <class Body>
  void record(std::string_view name, Body body) {
    io_.member(name, [&] { io_.record(body); });
  }

  template <class T, class Body>
  void records(std::string_view name, std::span<T> items, Body body) {
    io_.member(name, [&] { io_.list(items.size(), [&](std::size_t i) { io_.record([&] { body(items[i]); }); }); });
  }

  void seal_challenge(SealChallenge& challenge) {
    const auto column_of = [&](Column& content) { column(content); };
    const std::span parents{challenge.parents};
    const std::span labellings{challenge.labellings};
    io_.record([&] {
      path("comm_d_proofs", Tree::data(circuit_), challenge.data);
      path("comm_r_last_proof", Tree::replica(circuit_), challenge.replica);
      record("replica_column_proofs", [&] {
        record("c_x", [&] { column(challenge.own); });
        records("drg_parents", parents.first(near_parents), column_of);
        records("exp_parents", parents.subspan(near_parents), column_of);
      });
      records("labeling_proofs", labellings.first(circuit_.layers()), [&](Labelling& content) { labelling(content); });
      record("encoding_proof", [&] { labelling(labellings.back()); });
    });
  }

  void column(Column& content) {
    record("column", [&] {
      narrow_value("index", content.node);
      elements("rows", content.labels);
      io_.null("_h");
    });
    path("inclusion_proof", Tree::replica(circuit_), content.path);
  }

  void labelling(Labelling& content) {
    elements("parents", content.inputs);
    narrow_value("layer_index", content.layer);
    value("node", content.node);
  }

  void path(std::string_view name, const Tree& tree, Path& content) {
    io_.member(name, [&] { path(tree, content); });
  }

  /// Trees C and R of 32 GiB are eight smaller trees under a root, and those of 64 GiB two of those. Their top levels
  /// stand apart in a proof.
  void path(const Tree& tree, Path& content) {
    const unsigned upper = tree.is_data || tree.index_bits < 30 ? 0 : tree.index_bits - 29;
    constexpr std::string_view forms[] = {"Single", "Sub", "Top"};
    std::span<Fr> siblings{content.siblings};
    std::size_t level = 0;
    const auto levels = [&](std::string_view name, std::size_t count) {
      record(name, [&] {
        io_.member("path",
                   [&] { io_.list(count, [&](std::size_t) { step(tree, level++, siblings, content.index); }); });
      });
    };
    const auto members = [&] {
      if (upper > 0) levels("base_proof", tree.levels() - upper);
      if (upper > 0) levels("sub_proof", 1);
      if (upper > 1) levels("top_proof", 1);
      value("root", content.root);
      value("leaf", content.leaf);
      if (upper == 0) levels("path", tree.levels());
    };
    io_.record([&] { io_.member("data", [&] { io_.variant(upper, forms[upper], [&] { io_.record(members); }); }); });
  }

  /// Takes the level's siblings off the front of `siblings`.
  void step(const Tree& tree, std::size_t level, std::span<Fr>& siblings, std::uint64_t& index) {
    const std::size_t arity = tree.arity(level);
    std::uint64_t digit = (index >> tree.bits_below(level)) % arity;
    io_.record([&] {
      elements("hashes", siblings.first(arity - 1));
      value("index", digit);
    });
    if constexpr (requires { io_.fail(""); }) {
      if (digit >= arity) io_.fail(fmt::format("has the index {} among {} children", digit, arity));
    }
    index |= digit << tree.bits_below(level);
    siblings = siblings.subspan(arity - 1);
  }

  Archive& io_;
  Circuit circuit_;
};

}  // namespace grothkit::filecoin::detail
