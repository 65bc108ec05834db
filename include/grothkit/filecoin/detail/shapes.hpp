#pragma once

// Vanilla proofs of the right shape for a circuit, with every value zero, and the check that a job has that shape. The
// circuits index a job's lists without looking at their sizes.

#include <algorithm>
#include <cstddef>
#include <grothkit/filecoin/detail/challenges.hpp>
#include <grothkit/filecoin/detail/tree.hpp>
#include <grothkit/filecoin/job.hpp>
#include <vector>

namespace grothkit::filecoin::detail {

inline Path blank_path(const Tree& tree) { return {.siblings = std::vector<Fr>(tree.siblings())}; }

inline std::vector<SealChallenge> blank_seal_partition(Circuit circuit) {
  const Path path = blank_path(Tree::replica(circuit));
  const Column column{0, std::vector<Fr>(circuit.layers()), path};
  const SealChallenge challenge{blank_path(Tree::data(circuit)), path, column, std::vector(all_parents, column),
                                std::vector(circuit.layers() + 1, Labelling{std::vector<Fr>(label_inputs)})};
  return std::vector(circuit.challenges(), challenge);  // NOLINT(modernize-return-braced-init-list)
}

inline SectorPaths blank_sector(Circuit circuit) {
  return {.paths = std::vector(circuit.challenges(), blank_path(Tree::replica(circuit)))};
}

inline UpdatePartition blank_update_partition(Circuit circuit) {
  const Path path = blank_path(Tree::replica(circuit));
  return {
      .apex = std::vector<Fr>(std::size_t{1} << UpdateShape{circuit}.apex_bits()),
      .challenges = std::vector(circuit.challenges(), UpdateChallenge{path, blank_path(Tree::data(circuit)), path})};
}

/// Whether two parts of a vanilla proof have lists of the same lengths throughout.
template <class T>
bool same_shape(const T& a, const T& b) {
  if constexpr (std::same_as<T, std::vector<Fr>>) {
    return a.size() == b.size();
  } else if constexpr (std::ranges::range<T>) {
    return std::ranges::equal(a, b, [](const auto& x, const auto& y) { return same_shape(x, y); });
  } else if constexpr (std::same_as<T, Path>) {
    return same_shape(a.siblings, b.siblings);
  } else if constexpr (std::same_as<T, Column>) {
    return same_shape(a.labels, b.labels) && same_shape(a.path, b.path);
  } else if constexpr (std::same_as<T, Labelling>) {
    return same_shape(a.inputs, b.inputs);
  } else if constexpr (std::same_as<T, SealChallenge>) {
    return same_shape(a.data, b.data) && same_shape(a.replica, b.replica) && same_shape(a.own, b.own) &&
           same_shape(a.parents, b.parents) && same_shape(a.labellings, b.labellings);
  } else if constexpr (std::same_as<T, SectorPaths>) {
    return same_shape(a.paths, b.paths);
  } else if constexpr (std::same_as<T, UpdateChallenge>) {
    return same_shape(a.old_replica, b.old_replica) && same_shape(a.data, b.data) &&
           same_shape(a.new_replica, b.new_replica);
  } else {
    return same_shape(a.apex, b.apex) && same_shape(a.challenges, b.challenges);
  }
}

template <class Part>
void require_parts(Circuit circuit, const std::vector<Part>& parts, std::size_t count, const Part& blank) {
  if (parts.size() != count || !std::ranges::all_of(parts, [&](const Part& part) { return same_shape(part, blank); }))
    throw InputError(fmt::format("the lists of the job do not have the lengths that {} needs", circuit.name()));
}

/// Throws `InputError` for a job that the readers would not have let through.
inline void require_shape(const Job& job) {
  std::visit([](const auto& work) { validate(work.statement); }, job);
  const Circuit circuit = circuit_of(job);
  if (const auto* seal = std::get_if<SealJob>(&job)) {
    require_parts(circuit, seal->partitions, circuit.partitions(), blank_seal_partition(circuit));
  } else if (const auto* post = std::get_if<PostJob>(&job)) {
    require_parts(circuit, post->sectors, post->statement.sectors.size(), blank_sector(circuit));
  } else {
    require_parts(circuit, std::get<UpdateJob>(job).partitions, circuit.partitions(), blank_update_partition(circuit));
  }
}

}  // namespace grothkit::filecoin::detail
