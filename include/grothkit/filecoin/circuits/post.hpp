#pragma once

// The circuit of WinningPoSt and WindowPoSt. For each sector it opens the challenged leaves of tree R under comm_r.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <grothkit/filecoin/circuits/blocks.hpp>
#include <string>

namespace grothkit::filecoin::circuits {

/// A job, which it borrows. A WinningPoSt has a block for each challenge of its one sector. A WindowPoSt has one for
/// each sector, and fills a short partition with copies of its last.
struct Post {
  const PostJob& job;
  gadgets::Judge judge{};

  struct Shared {
    Drift drift;
  };

  bool is_winning() const { return job.statement.circuit().kind == Kind::winning; }
  std::size_t paths_per_block() const { return is_winning() ? 1 : job.statement.circuit().challenges(); }
  std::size_t sector_of(std::size_t block) const { return std::min(block, job.sectors.size() - 1); }

  std::size_t blocks() const {
    return is_winning() ? job.statement.circuit().challenges() : job.statement.circuit().sectors();
  }

  /// Blocks from here on have the values of the one before.
  std::size_t distinct_blocks() const { return is_winning() ? blocks() : job.sectors.size(); }

  std::string place(std::size_t i) const {
    return fmt::format("partition {}, sector {}", job.statement.partition, job.statement.sectors[sector_of(i)].number);
  }

  template <ConstraintSystem CS>
  Shared head(CS& /*cs*/) const {
    return {{Variable::input(1), 1 + paths_per_block()}};
  }

  template <ConstraintSystem CS>
  void block(CS& cs, const Shared& /*shared*/, std::size_t i) const {
    using namespace gadgets;
    const auto scope = cs.scope({"sector", i});
    const SectorPaths& sector = job.sectors[sector_of(i)];
    const Element comm_r_last = allocate(cs, sector.comm_r_last), comm_c = allocate(cs, sector.comm_c);
    const Element comm_r = publish(cs, job.statement.sectors[sector_of(i)].comm_r);
    const Element hash = poseidon(cs, std::array{comm_c, comm_r_last});
    equate(cs, comm_r.wire, hash.wire, "comm_r");
    judge.expect(hash.value == comm_r.value, "the commitment comm_r is not the hash of comm_c and comm_r_last");
    for (std::size_t k = is_winning() ? i : 0, end = k + paths_per_block(); k < end; ++k) {
      open_at_public_index(cs, judge, detail::Tree::replica(job.statement.circuit()),
                           allocate(cs, sector.paths[k].leaf), sector.paths[k], comm_r_last,
                           fmt::format("challenge {}", k));
    }
  }
};

}  // namespace grothkit::filecoin::circuits
