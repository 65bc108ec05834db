#include "service.hpp"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/health_check_service_interface.h>
#include <grpcpp/server_posix.h>
#include <proving.grpc.pb.h>

#include <algorithm>
#include <boost/asio/post.hpp>
#include <cstdint>
#include <utility>

#include "reports.hpp"

namespace cuzk {
namespace {

namespace asio = boost::asio;
using grpc::StatusCode;

/// A call that has not been answered. Only the desk's thread touches it.
struct Call {
  grpc::ServerUnaryReactor* reactor = nullptr;  ///< null once it is answered
  std::function<void()> on_gone{};              ///< for when the client has left, or its deadline has passed

  void answer(const grpc::Status& status = grpc::Status::OK) {
    on_gone = nullptr;
    if (reactor != nullptr) std::exchange(reactor, nullptr)->Finish(status);
  }
};

using CallPointer = std::shared_ptr<Call>;

/// gRPC owns this, and keeps the call's messages until it is answered.
class Reactor final : public grpc::ServerUnaryReactor {
 public:
  explicit Reactor(asio::io_context& context) : context_(context) {}

  const CallPointer call = std::make_shared<Call>(Call{this});

 private:
  void OnDone() override { delete this; }

  void OnCancel() override {
    asio::post(context_, [own = call] {
      if (own->on_gone) std::exchange(own->on_gone, nullptr)();
    });
  }

  asio::io_context& context_;
};

/// `on_input_error` is the code for an `InputError`, which a call may owe to its request or to the daemon's files.
grpc::Status status_of(const std::exception_ptr& error, StatusCode on_input_error) {
  try {
    std::rethrow_exception(error);
  } catch (const UnknownJobError& thrown) {
    return {StatusCode::NOT_FOUND, ascii(thrown.what())};
  } catch (const grothkit::InputError& thrown) {
    return {on_input_error, ascii(thrown.what())};
  } catch (const grothkit::ResourceError& thrown) {
    return {StatusCode::RESOURCE_EXHAUSTED, ascii(thrown.what())};
  } catch (const grothkit::ClosedError& thrown) {
    return {StatusCode::UNAVAILABLE, ascii(thrown.what())};
  } catch (const std::exception& thrown) {
    return {StatusCode::INTERNAL, ascii(thrown.what())};
  }
}

fc::Kind kind_of(const v1::SubmitProofRequest& message) {
  if (message.proof_kind() == v1::POREP_SEAL_COMMIT) return fc::Kind::porep;
  if (message.proof_kind() == v1::SNAP_DEALS_UPDATE) return fc::Kind::update;
  if (message.proof_kind() == v1::WINDOW_POST_PARTITION) return fc::Kind::window;
  if (message.proof_kind() == v1::WINNING_POST) return fc::Kind::winning;
  throw grothkit::InputError(
      fmt::format("proof_kind must be from 1 to 4, not {}", static_cast<int>(message.proof_kind())));
}

/// A number that the protocol does not have counts as normal, as it does for cuzk.
grothkit::Priority priority_of(const v1::SubmitProofRequest& message) {
  using enum grothkit::Priority;
  if (message.priority() == v1::PRIORITY_UNSPECIFIED)
    return kind_of(message) == fc::Kind::winning ? urgent : kind_of(message) == fc::Kind::window ? high : normal;
  if (message.priority() == v1::CRITICAL) return urgent;
  return message.priority() == v1::HIGH ? high : message.priority() == v1::LOW ? low : normal;
}

/// Moves the bytes out of the message, which would otherwise hold tens of megabytes until the proof is made. gRPC made
/// the message for this call alone, and not as a constant.
fc::Request take_request(const v1::SubmitProofRequest& given) {
  auto& message = const_cast<v1::SubmitProofRequest&>(given);
  const auto take = [](std::string* field) { return std::move(*field); };
  fc::Request request{.request_id = take(message.mutable_request_id()),
                      .kind = kind_of(message),
                      .sector_size = message.sector_size(),
                      .registered_proof = message.registered_proof(),
                      .sector_number = message.sector_number(),
                      .miner_id = message.miner_id(),
                      .partition_index = message.partition_index(),
                      .vanilla_proof = take(message.mutable_vanilla_proof()),
                      .randomness = take(message.mutable_randomness()),
                      .comm_r_old = take(message.mutable_comm_r_old()),
                      .comm_r_new = take(message.mutable_comm_r_new()),
                      .comm_d_new = take(message.mutable_comm_d_new())};
  for (std::string& proof : *message.mutable_vanilla_proofs()) request.vanilla_proofs.push_back(std::move(proof));
  return request;
}

std::uint64_t whole_ms(std::chrono::nanoseconds time) {
  return static_cast<std::uint64_t>(std::chrono::round<std::chrono::milliseconds>(time).count());
}

void fill(v1::AwaitProofResponse& reply, const Outcome& outcome) {
  using Reply = v1::AwaitProofResponse;
  constexpr Reply::Status statuses[] = {Reply::COMPLETED, Reply::FAILED, Reply::CANCELLED, Reply::TIMEOUT};
  reply.set_job_id(outcome.id);
  reply.set_status(statuses[static_cast<std::size_t>(outcome.verdict)]);
  reply.set_proof(outcome.proof);
  reply.set_error_message(outcome.error);
  reply.set_queue_wait_ms(whole_ms(outcome.times.queue));
  reply.set_srs_load_ms(whole_ms(outcome.times.load));
  reply.set_synthesis_ms(whole_ms(outcome.times.synthesis));
  reply.set_gpu_compute_ms(whole_ms(outcome.times.device));
  reply.set_total_ms(whole_ms(outcome.times.total));
}

void fill(v1::GetStatusResponse& reply, const Snapshot& now) {
  for (std::size_t i = 0; i < now.cards.size(); ++i) {
    const grothkit::EngineStatus::Device& device = now.engine.devices[i];
    v1::GPUStatus& card = *reply.add_gpus();
    card.set_ordinal(static_cast<std::uint32_t>(now.cards[i].ordinal));
    card.set_name(ascii(now.cards[i].name) + (device.failure ? " (retired)" : ""));
    card.set_vram_total_bytes(device.budget);
    card.set_vram_free_bytes(device.failure ? 0 : device.budget - std::min(device.budget, device.used_bytes));
    for (const Progress& job : now.jobs) {
      if (std::ranges::none_of(job.partitions, [&](const Progress::Partition& own) { return own.card == i; })) continue;
      card.set_current_job_id(job.id);
      card.set_current_proof_kind(std::string{label_of(job.kind)});
    }
  }
  for (const grothkit::EngineStatus::Key& key : now.engine.keys) {
    v1::SRSStatus& own = *reply.add_loaded_srs();
    own.set_circuit_id(key.name);
    own.set_tier(static_cast<v1::SRSStatus::Tier>(tier_of(key)));
    own.set_size_bytes(key.device_bytes + key.host_bytes);
    own.set_ref_count(static_cast<std::uint32_t>(key.users));
  }
  for (const auto& [kind, tally] : now.kinds) {
    v1::QueueStatus& queue = *reply.add_queues();
    queue.set_proof_kind(std::string{label_of(kind)});
    queue.set_pending(static_cast<std::uint32_t>(tally.waiting));
    queue.set_in_progress(static_cast<std::uint32_t>(tally.running));
    reply.set_total_proofs_completed(reply.total_proofs_completed() + tally.completed);
    reply.set_total_proofs_failed(reply.total_proofs_failed() + tally.failed);
  }
  reply.set_uptime_seconds(static_cast<std::uint64_t>(now.uptime.count()));
  reply.set_pinned_memory_bytes(now.engine.host_key_bytes);
  reply.set_pinned_memory_limit_bytes(now.engine.host_budget);
}

/// Each call is carried out on the desk's thread, and takes no thread while it waits.
class Calls final : public v1::ProvingEngine::CallbackService {
  using Context = grpc::CallbackServerContext;
  using Pending = grpc::ServerUnaryReactor;

 public:
  Calls(asio::io_context& context, Desk& desk) : context_(context), desk_(desk) {}

  Pending* Prove(Context* /*context*/, const v1::ProveRequest* request, v1::ProveResponse* reply) override {
    return at_desk([=, this](const CallPointer& call) {
      if (!request->has_submit()) throw grothkit::InputError("the request has no submit");
      const std::string id = submit(request->submit(), false).id;
      desk_.await(id, std::nullopt, deliver_to(call, reply->mutable_result()));
      call->on_gone = [this, id] { desk_.cancel(id); };
    });
  }

  Pending* SubmitProof(Context* /*context*/, const v1::SubmitProofRequest* request,
                       v1::SubmitProofResponse* reply) override {
    return at_desk([=, this](const CallPointer& call) {
      const Desk::Ticket ticket = submit(*request, true);
      reply->set_job_id(ticket.id);
      reply->set_queue_position(static_cast<std::uint32_t>(ticket.ahead));
      call->answer();
    });
  }

  Pending* AwaitProof(Context* /*context*/, const v1::AwaitProofRequest* request,
                      v1::AwaitProofResponse* reply) override {
    return at_desk([=, this](const CallPointer& call) {
      // A limit of decades is as good as none, and a longer one would overflow the clock.
      std::optional<std::chrono::milliseconds> limit;
      if (request->timeout_ms() != 0 && request->timeout_ms() >> 40 == 0) limit.emplace(request->timeout_ms());
      const std::function<void()> give_up = desk_.await(std::string{request->job_id()}, limit, deliver_to(call, reply));
      if (call->reactor == nullptr) return;
      call->on_gone = [call, give_up] {
        give_up();
        call->answer(grpc::Status::CANCELLED);
      };
    });
  }

  Pending* CancelProof(Context* /*context*/, const v1::CancelProofRequest* request,
                       v1::CancelProofResponse* reply) override {
    return at_desk([=, this](const CallPointer& call) {
      reply->set_was_running(desk_.cancel(request->job_id()));
      call->answer();
    });
  }

  Pending* PreloadSRS(Context* /*context*/, const v1::PreloadSrsRequest* request,
                      v1::PreloadSrsResponse* reply) override {
    return at_desk([=, this](const CallPointer& call) {
      desk_.preload(circuit_called(request->circuit_id()),
                    [=, start = Clock::now()](const std::exception_ptr& error, std::size_t bytes) {
                      reply->set_already_loaded(bytes != 0);
                      reply->set_load_time_ms(whole_ms(Clock::now() - start));
                      call->answer(error ? status_of(error, StatusCode::INTERNAL) : grpc::Status::OK);
                    });
    });
  }

  Pending* EvictSRS(Context* /*context*/, const v1::EvictSrsRequest* request, v1::EvictSrsResponse* reply) override {
    return at_desk([=, this](const CallPointer& call) {
      desk_.evict(circuit_called(request->circuit_id()), [=](const std::exception_ptr& error, std::size_t bytes) {
        reply->set_was_loaded(bytes != 0);
        reply->set_freed_bytes(bytes);
        call->answer(error ? status_of(error, StatusCode::FAILED_PRECONDITION) : grpc::Status::OK);
      });
    });
  }

  Pending* GetStatus(Context* /*context*/, const v1::GetStatusRequest* /*request*/,
                     v1::GetStatusResponse* reply) override {
    return at_desk([=, this](const CallPointer& call) {
      fill(*reply, desk_.snapshot());
      call->answer();
    });
  }

  Pending* GetMetrics(Context* /*context*/, const v1::GetMetricsRequest* /*request*/,
                      v1::GetMetricsResponse* reply) override {
    return at_desk([=, this](const CallPointer& call) {
      reply->set_prometheus_text(metrics_text(desk_.snapshot()));
      call->answer();
    });
  }

 private:
  /// gRPC reports a cancellation only after this has returned, so `on_gone` is set by the time that it is looked at.
  Pending* at_desk(std::function<void(const CallPointer&)> work) {
    auto reactor = std::make_unique<Reactor>(context_);
    asio::post(context_, [call = reactor->call, work = std::move(work)] {
      try {
        work(call);
      } catch (...) {
        call->answer(status_of(std::current_exception(), StatusCode::INVALID_ARGUMENT));
      }
    });
    return reactor.release();
  }

  Desk::Ticket submit(const v1::SubmitProofRequest& message, bool kept) {
    const grothkit::Priority priority = priority_of(message);
    return desk_.submit(take_request(message), priority, kept);
  }

  static std::function<void(const Outcome&)> deliver_to(const CallPointer& call, v1::AwaitProofResponse* reply) {
    return [=](const Outcome& outcome) {
      fill(*reply, outcome);
      call->answer();
    };
  }

  asio::io_context& context_;
  Desk& desk_;
};

}  // namespace

struct Service::Parts {
  Parts(asio::io_context& context, Desk& desk) : calls(context, desk) {}

  Calls calls;
  std::unique_ptr<grpc::Server> server;
};

Service::Service(asio::io_context& context, Desk& desk, std::size_t max_message)
    : parts_(std::make_unique<Parts>(context, desk)) {
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  builder.SetMaxReceiveMessageSize(static_cast<int>(max_message));
  // Pings find a client whose machine has gone without closing its connection, so that its jobs are cancelled.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 120'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.RegisterService(&parts_->calls);
  parts_->server = builder.BuildAndStart();
  if (!parts_->server) throw grothkit::ResourceError("cannot start gRPC's server");
  parts_->server->GetHealthCheckService()->SetServingStatus(v1::ProvingEngine::service_full_name(), true);
}

Service::~Service() = default;

void Service::serve(int descriptor) { grpc::AddInsecureChannelFromFd(parts_->server.get(), descriptor); }

void Service::report_stopping() { parts_->server->GetHealthCheckService()->Shutdown(); }

void Service::stop() { parts_->server->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds{2}); }

}  // namespace cuzk
