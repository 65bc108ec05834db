#pragma once

// A ceremony on the backend that the command line names.

#include <cstddef>
#include <grothkit/ceremony/ceremony.hpp>
#include <utility>
#include <variant>

#include "../../common/run_backend.hpp"

namespace cli {

/// A contribution or a key is hard to take back, so a GPU computes one only when it is asked for by name.
inline apps::BackendArguments ceremony_backend(apps::Run& run, apps::BackendArguments arguments) {
  if (arguments.kind != "auto") return arguments;
  if (arguments.device) throw grothkit::InputError("a ceremony takes --device only with --backend cuda");
  if (apps::built_with_cuda) run.note("backend: cpu (a ceremony takes a GPU only with --backend cuda)");
  arguments.kind = "cpu";
  return arguments;
}

template <class C>
grothkit::Ceremony<C> ceremony_on(const apps::AnyBackend& backend, apps::Run& run, grothkit::CeremonyOptions options) {
  options.on_progress = [&run](std::size_t done, std::size_t all) { run.advance(done, all); };
  return std::visit([&](const auto& own) { return grothkit::Ceremony<C>{own, std::move(options)}; }, backend);
}

}  // namespace cli
