#pragma once

// A ceremony on the backend that the command line names.

#include <cstddef>
#include <grothkit/ceremony/ceremony.hpp>
#include <utility>
#include <variant>

#include "../../common/run_backend.hpp"

namespace cli {

template <class C>
grothkit::Ceremony<C> ceremony_on(const apps::AnyBackend& backend, apps::Run& run, grothkit::CeremonyOptions options) {
  options.on_progress = [&run](std::size_t done, std::size_t all) { run.advance(done, all); };
  return std::visit([&](const auto& own) { return grothkit::Ceremony<C>{own, std::move(options)}; }, backend);
}

}  // namespace cli
