// grothkit serve: its limits and its start.

#include <sys/resource.h>

#include <csignal>
#include <cstdlib>
#include <grothkit/core/processor.hpp>
#include <grothkit/io/input_file.hpp>

#include "server.hpp"

namespace apps {
namespace {

using namespace grothkit::literals;

std::string read_token(const std::string& path) {
  if (path.empty()) return "";
  const grothkit::InputFile file{path};
  std::string token = file.head(1025);
  token.erase(token.find_last_not_of(" \t\r\n") + 1);
  if (token.size() < 16 || file.size() > 1024 ||
      !std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; }))
    file.fail("a token is one line of 16 to 1024 visible ASCII characters, such as `openssl rand -hex 32` prints");
  return token;
}

void require_consistent(const ServeLimits& limits) {
  if (limits.body && limits.body_budget && *limits.body > *limits.body_budget)
    throw grothkit::InputError(fmt::format("--max-body is {}, but --body-budget has only {} for all bodies together",
                                           grothkit::format_bytes(*limits.body),
                                           grothkit::format_bytes(*limits.body_budget)));
}

/// With the engine's, the default budgets take at most 29/32 of the usable memory.
ServeLimits completed(ServeLimits limits, const ProofService& service) {
  std::size_t body = 64_MiB;
  for (const auto& named : service.keys) body = std::max(body, named.second.witness_bytes + 1_MiB);
  const std::size_t budget =
      limits.body_budget.value_or(std::max(grothkit::usable_memory() / 8, limits.body.value_or(body)));
  limits.body_budget = budget;
  limits.body = limits.body.value_or(std::min(body, budget));
  limits.result_budget = limits.result_budget.value_or(grothkit::usable_memory() / 32);
  return limits;
}

}  // namespace

void serve(const ServeArguments& arguments) {
  (void)std::signal(SIGPIPE, SIG_IGN);
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    (void)::setrlimit(RLIMIT_NOFILE, &files);
  }
  require_consistent(arguments.limits);
  Run run{{.progress = false}};
  const std::string token = read_token(arguments.token_file);
  asio::io_context context;
  bool lost_results = false;
  {
    StopSignals signals;
    Listener listener{context, arguments.listen, !token.empty()};  // before the keys, which may take minutes
    signals.end_process_on_signal(listener.path());
    Log log;
    with_proof_service(run, log, arguments, context, [&](const ProofService& service) {
      lost_results = !Server{log, context, listener, service, completed(arguments.limits, service), token}.run();
    });
  }
  // The log has said so. An exception would be printed again, and would wait for ever if nobody reads that either.
  if (lost_results) std::_Exit(failure);
}

}  // namespace apps
