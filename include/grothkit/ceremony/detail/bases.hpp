#pragma once

// Lagrange bases from powers of tau. The basis for a domain of n rows is the inverse NTT of the first n powers.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <grothkit/ceremony/detail/point_file.hpp>
#include <grothkit/ceremony/detail/workbench.hpp>
#include <grothkit/ceremony/ptau.hpp>
#include <span>
#include <vector>

namespace grothkit::detail {

/// The largest basis in G1 needs one power more than there is. snarkjs takes infinity for it, which changes no proof:
/// the polynomials that are evaluated in that basis have no such coefficient.
template <PairingCurve C, Group G>
void read_padded_powers(const Workbench<C>& bench, const Ptau<C>& ptau, PtauList list, std::size_t first,
                        std::span<Affine<G>> out) {
  const std::size_t stored = std::min(out.size(), ptau.size_of(list) - first);
  ptau.read_powers(bench.workers, list, first, out.first(stored));
  std::ranges::fill(out.subspan(stored), Affine<G>{});
}

template <PairingCurve C, Group G>
void interpolate_points(const Workbench<C>& bench, std::span<Affine<G>> points) {
  bench.template on<G>().interpolate(bench.domain(points.size()), points,
                                     [&](unsigned done, unsigned stages) { bench.advance(done, stages); });
}

template <Group G, PairingCurve C>
std::vector<Affine<G>> computed_basis(const Workbench<C>& bench, const Ptau<C>& ptau, PtauList list, std::size_t size) {
  std::vector<Affine<G>> points(size);
  read_padded_powers<C, G>(bench, ptau, list, 0, points);
  interpolate_points<C, G>(bench, points);
  return points;
}

/// Writes a basis that does not fit memory. On the disk, each block's halves (a, b) become (a + b, (a - b) / root^i),
/// whose transforms are the even and the odd points of the block's, until the blocks fit. Then they are interleaved.
template <Group G, PairingCurve C>
void write_long_basis(const Workbench<C>& bench, OutputFile& file, const Ptau<C>& ptau, PtauList list,
                      std::size_t size) {
  using F = typename C::Fr;
  using Points = std::span<Affine<G>>;
  const std::size_t block = bench.options.points_in_memory, blocks = size / block;
  const PointFile disk{bench.options.scratch_folder};
  bench.template in_chunks<G>(size, [&](std::size_t first, Points points) {
    read_padded_powers(bench, ptau, list, first, points);
    disk.write(first, points);
  });

  // The blocks' transforms divide by too little. Points make up for that as they leave the first block.
  const F rest = F{blocks}.inverse();
  for (std::size_t half = size / 2; half >= block; half /= 2) {
    const F ratio = bench.domain(2 * half).root().inverse();
    bench.template in_chunks<G>(size / 2, [&](std::size_t pair, Points sums) {
      const std::size_t i = pair % half, place = 2 * (pair - i) + i;
      std::vector<Affine<G>> upper(sums.size());
      disk.read(place, sums);
      disk.read(place + half, Points{upper});
      std::vector<Affine<G>> differences(sums.begin(), sums.end());
      bench.template add<G>(sums, upper, false);
      bench.template add<G>(differences, upper, true);
      bench.template on<G>().scale(differences, pow(ratio, i) * (pair < half ? rest : F::one()), ratio);
      disk.write(place, sums);
      disk.write(place + half, Points{differences});
    });
  }
  std::vector<Affine<G>> points(block);
  for (std::size_t first = 0; first < size; first += block) {
    disk.read(first, Points{points});
    if (first == 0) bench.template on<G>().scale(points, rest, F::one());
    bench.template on<G>().interpolate(bench.domain(block), points, [&](unsigned done, unsigned stages) {
      bench.advance(first + block * done / stages, size);
    });
    disk.write(first, Points{points});
  }

  const std::size_t run = std::max<std::size_t>(1, block / blocks);
  points.resize(run * blocks);
  for (std::size_t first = 0; first < block; first += run) {
    for (std::size_t b = 0; b < blocks; ++b)
      disk.read(reverse_bits(b, reversible_bits(blocks)) * block + first, Points{points}.subspan(b * run, run));
    for (std::size_t i = 0; i < points.size(); ++i)
      file.write(std::as_bytes(Points{points}.subspan(i % blocks * run + i / blocks, 1)));
  }
}

/// A list's section of a prepared file.
template <Group G, PairingCurve C>
void write_bases(const Workbench<C>& bench, OutputFile& file, ContainerWriter& out, const Ptau<C>& ptau,
                 PtauList list) {
  const ScopedTimer timer{bench.timeline, name_of(list)};
  out.begin_section(bases_section(list), (2 * ptau.largest_basis(list) - 1) * sizeof(Affine<G>));
  for (std::size_t size = 1; size <= ptau.largest_basis(list); size *= 2) {
    const ScopedTimer inner{bench.timeline, fmt::format("basis of 2^{}", std::countr_zero(size))};
    if (size > bench.options.points_in_memory) {
      write_long_basis<G>(bench, file, ptau, list, size);
    } else {
      const std::vector<Affine<G>> points = computed_basis<G>(bench, ptau, list, size);
      file.write(std::as_bytes(std::span{points}));
    }
  }
}

/// A list's basis for a circuit's domain.
template <Group G, PairingCurve C>
std::vector<Affine<G>> basis_of(const Workbench<C>& bench, const Ptau<C>& ptau, PtauList list, std::size_t size) {
  const ScopedTimer timer{bench.timeline,
                          fmt::format("{} basis of {}", ptau.is_prepared() ? "read" : "compute", name_of(list))};
  if (!ptau.is_prepared()) return computed_basis<G>(bench, ptau, list, size);
  std::vector<Affine<G>> points(size);
  ptau.template read_basis<G>(bench.workers, list, size, 0, points);
  return points;
}

/// A fresh key's H: the odd points of the basis for twice its domain. A file that was cut from a larger one has other
/// points there than its own powers would give, so a prepared file's are copied.
template <PairingCurve C>
std::vector<G1Affine<C>> odd_basis(const Workbench<C>& bench, const Ptau<C>& ptau, std::size_t size) {
  using G = G1Group<C>;
  const ScopedTimer timer{bench.timeline, "H"};
  std::vector<Affine<G>> points(size);
  if (ptau.is_prepared()) {
    bench.template in_chunks<G>(2 * size, [&](std::size_t first, std::span<Affine<G>> both) {
      ptau.read_basis(bench.workers, PtauList::tau_g1, 2 * size, first, both);
      for (std::size_t i = 1; i < both.size(); i += 2) points[(first + i) / 2] = both[i];
    });
    return points;
  }
  ptau.template read_powers<G>(bench.workers, PtauList::tau_g1, 0, points);
  bench.template in_chunks<G>(size, [&](std::size_t first, std::span<Affine<G>> upper) {
    read_padded_powers(bench, ptau, PtauList::tau_g1, size + first, upper);
    bench.template add<G>(std::span{points}.subspan(first, upper.size()), upper, true);
  });
  bench.g1->scale(points, typename C::Fr{2}.inverse(), bench.domain(2 * size).root().inverse());
  interpolate_points<C, G>(bench, points);
  return points;
}

}  // namespace grothkit::detail
