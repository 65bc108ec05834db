#pragma once

// A WindowPoSt's witness, made where it is proved. Its paths are independent, and with 32 GiB sectors they take 59 MB
// where the witness takes 4 GB.

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <grothkit/core/host_buffer.hpp>
#include <grothkit/filecoin/detail/window_wires.hpp>
#include <grothkit/filecoin/poseidon.hpp>
#include <grothkit/filecoin/synthesis.hpp>
#include <grothkit/groth16/uploaded_witness.hpp>
#include <memory>
#include <span>
#include <vector>

namespace grothkit::filecoin {

/// The job of `window_witness`. On `Cuda`, one .cu file must have GROTHKIT_INSTANTIATE_CUDA_JOB for it, as the target
/// grothkit::compiled_cuda does.
using detail::WindowWires;

/// Checks what needs no hash, and lines the job's values up for the backend. This or the fill throws what `check`
/// would.
template <JobBackend<WindowWires> B>
BackendFill<Fr, B> window_witness(const std::shared_ptr<const Job>& job, const Workers& workers = Workers{1}) {
  const Circuit circuit = circuit_of(*job);
  if (circuit.kind != Kind::window) throw InputError(fmt::format("{} is no WindowPoSt", circuit.name()));
  detail::check_challenges(*job, workers);
  const PostJob& post = std::get<PostJob>(*job);
  const Poseidon &of_two = Poseidon::of_arity(2), &of_eight = Poseidon::of_arity(8);
  const WindowWires shape{.of_two = {nullptr, 3, static_cast<unsigned>(of_two.partial_rounds())},
                          .of_eight = {nullptr, 9, static_cast<unsigned>(of_eight.partial_rounds())},
                          .sectors = post.sectors.size(),
                          .blocks = circuit.sectors(),
                          .paths = circuit.challenges(),
                          .index_bits = circuit.node_bits()};

  const auto given = std::make_shared<HostBuffer<Fr>>(shape.sectors * shape.sector_values());
  std::vector<std::uint64_t> indices(shape.sectors * shape.paths);
  workers.for_each(shape.sectors, [&](std::size_t i) {
    const SectorPaths& sector = post.sectors[i];
    Fr* out = given->data() + i * shape.sector_values();
    for (const Fr& commitment : {sector.comm_r_last, sector.comm_c, post.statement.sectors[i].comm_r})
      *out++ = commitment;
    for (std::size_t k = 0; k < shape.paths; ++k) {
      indices[i * shape.paths + k] = sector.paths[k].index;
      *out++ = sector.paths[k].leaf;
      out = std::ranges::copy(sector.paths[k].siblings, out).out;
    }
  });

  const auto fill = [=, &of_two, &of_eight](const B& backend, SpanOf<B, Fr> wires) {
    grothkit::detail::require_witness_size(wires.size(), shape.block_start(shape.blocks), "the circuit");
    const grothkit::detail::WaitOnError<B> guard{backend};
    const auto two = to_backend(backend, of_two.constants()), eight = to_backend(backend, of_eight.constants());
    const auto own_indices = to_backend(backend, indices);
    auto refuted = to_backend(backend, std::vector<std::uint32_t>(shape.sectors));
    auto values = backend.template allocate<Fr>(given->size());
    grothkit::detail::upload_large<Fr>(backend, given->span(), values);
    WindowWires work = shape;
    work.of_two.constants = two.data();
    work.of_eight.constants = eight.data();
    work.given = values.data();
    work.indices = own_indices.data();
    work.wires = wires.data();
    work.refuted = refuted.data();
    backend.run_each(work.items(), work);
    const std::vector<std::uint32_t> verdicts = to_host(backend, refuted);
    const auto wrong = std::ranges::find(verdicts, 1U);
    if (wrong == verdicts.end()) return;
    // Only that sector, since other proofs may be waiting for the device.
    detail::check_sector(std::get<PostJob>(*job), static_cast<std::size_t>(wrong - verdicts.begin()));
    throw DeviceError("the device has refuted a vanilla proof that holds");
  };
  return {fill, {shape.block_start(shape.sectors - 1), shape.block_wires()}, given->size() * sizeof(Fr)};
}

}  // namespace grothkit::filecoin
