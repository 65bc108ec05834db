#pragma once

// `Ranks` over an MPI communicator.

#include <fmt/format.h>
#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <grothkit/cluster/ranks.hpp>
#include <limits>
#include <string>
#include <vector>

namespace grothkit {
namespace detail {

inline void check_mpi(int status, const char* action) {
  if (status == MPI_SUCCESS) return;
  std::string text(MPI_MAX_ERROR_STRING, '\0');
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw DeviceError(fmt::format("MPI failed while {}: {}", action, text.substr(0, static_cast<std::size_t>(length))));
}

/// The library runs threads of its own, which MPI must allow, and makes its MPI calls on the thread that calls it.
inline void require_thread_level() {
  int level = MPI_THREAD_SINGLE, on_main_thread = 0;
  check_mpi(MPI_Query_thread(&level), "asking for its thread level");
  if (level < MPI_THREAD_FUNNELED)
    throw InputError(
        "MPI was initialised for a process with one thread, and a prover has several; call MPI_Init_thread with "
        "MPI_THREAD_FUNNELED or more");
  check_mpi(MPI_Is_thread_main(&on_main_thread), "asking for its main thread");
  if (level < MPI_THREAD_SERIALIZED && on_main_thread == 0)
    throw InputError(
        "MPI_THREAD_FUNNELED allows MPI calls only on the thread that initialised MPI; use the ranks there, or ask for "
        "MPI_THREAD_SERIALIZED");
}

}  // namespace detail

/// The ranks of a communicator, which must outlive their use. They need `MPI_THREAD_FUNNELED` on the thread that
/// initialised MPI and `MPI_THREAD_SERIALIZED` on any other, and throw `InputError` with less.
inline Ranks mpi_ranks(MPI_Comm communicator = MPI_COMM_WORLD) {
  int ready = 0, index = 0, size = 0;
  MPI_Initialized(&ready);
  if (ready == 0) throw InputError("MPI is not initialised; call MPI_Init_thread before mpi_ranks");
  detail::require_thread_level();
  detail::check_mpi(MPI_Comm_rank(communicator, &index), "asking for this rank");
  detail::check_mpi(MPI_Comm_size(communicator, &size), "counting the ranks");
  const auto count = static_cast<std::size_t>(size);
  return {static_cast<std::size_t>(index), count, [communicator, count](const std::string& own) {
            detail::require_thread_level();
            const std::uint64_t length = own.size();
            std::vector<std::uint64_t> lengths(count);
            detail::check_mpi(MPI_Allgather(&length, 1, MPI_UINT64_T, lengths.data(), 1, MPI_UINT64_T, communicator),
                              "exchanging sizes");
            std::vector<int> sizes, starts;
            std::size_t total = 0;
            for (const std::uint64_t each : lengths) {
              starts.push_back(static_cast<int>(total));
              sizes.push_back(static_cast<int>(each));
              total += each;
            }
            if (total > std::numeric_limits<int>::max())
              throw ResourceError(fmt::format("ranks can exchange under 2 GiB at a time, not {} bytes", total));
            std::string all(total, '\0');
            detail::check_mpi(MPI_Allgatherv(own.data(), static_cast<int>(length), MPI_CHAR, all.data(), sizes.data(),
                                             starts.data(), MPI_CHAR, communicator),
                              "exchanging results");
            std::vector<std::string> messages(count);
            for (std::size_t i = 0; i < count; ++i)
              messages[i] = all.substr(static_cast<std::size_t>(starts[i]), lengths[i]);
            return messages;
          }};
}

}  // namespace grothkit
