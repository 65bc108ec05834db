// grothkit-cuzk-load: sends a stream of jobs to a daemon with cuzk's protocol, and reports their times.

#include <fmt/format.h>
#include <google/protobuf/util/json_util.h>
#include <grpcpp/grpcpp.h>
#include <proving.grpc.pb.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <future>
#include <grothkit/io/detail/text_file.hpp>
#include <mutex>
#include <string>
#include <vector>

#include "../common/arguments.hpp"
#include "../common/decimal_options.hpp"

namespace {

namespace v1 = cuzk::v1;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;
using Stub = v1::ProvingEngine::Stub;

struct Stream {
  std::vector<std::string> jobs;
  std::size_t count = 0, concurrency = 2;
  std::string urgent_job;
  double every = 5;
};

template <class Request, class Reply>
Reply call(Stub& stub, grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Reply*),
           const Request& request = {}) {
  grpc::ClientContext context;
  Reply reply;
  const grpc::Status status = (stub.*method)(&context, request, &reply);
  if (!status.ok())
    throw grothkit::Error(fmt::format("gRPC status {}: {}", static_cast<int>(status.error_code()),
                                      grothkit::printable(status.error_message())));
  return reply;
}

void print(const google::protobuf::Message& reply) {
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = options.always_print_primitive_fields = options.preserve_proto_field_names = true;
  std::string text;
  if (!google::protobuf::util::MessageToJsonString(reply, &text, options).ok())
    throw grothkit::Error("the reply cannot be written as JSON");
  fmt::print("{}", text);
}

v1::ProveRequest read_request(const std::string& path) {
  const grothkit::InputFile file{path};
  if (file.size() > std::size_t{256} << 20) file.fail("a job may have 256 MiB at most");
  v1::ProveRequest request;
  const auto status =
      google::protobuf::util::JsonStringToMessage(grothkit::detail::read_text(file), request.mutable_submit());
  if (!status.ok())
    file.fail("it is no SubmitProofRequest in JSON: " + grothkit::printable(status.ToString().substr(0, 200)));
  return request;
}

/// The daemon's resident memory, or 0 if its metrics do not say.
std::size_t resident_bytes(Stub& stub) {
  const std::string metrics = call(stub, &Stub::GetMetrics).prometheus_text(), name = "\ncuzk_resident_bytes ";
  const std::size_t place = metrics.find(name);
  return place == std::string::npos ? 0 : std::stoull(metrics.substr(place + name.size(), 20));
}

/// The times of one sort of job, as the client sees them. Safe to use from many threads.
class Series {
 public:
  explicit Series(const char* name) : name_(name) {}

  void prove(Stub& stub, const v1::ProveRequest& request) {
    const Clock::time_point start = Clock::now();
    v1::AwaitProofResponse reply;
    try {
      reply = call(stub, &Stub::Prove, request).result();
    } catch (const grothkit::Error& error) {
      reply.set_error_message(error.what());
    }
    const std::lock_guard lock{mutex_};
    if (reply.status() == v1::AwaitProofResponse::COMPLETED) {
      ends_.push_back(Clock::now());
      times_.push_back(Seconds{ends_.back() - start}.count());
      fmt::print("{} job: {:.3f} s; in ms, queue {}, key {}, synthesis {}, device {}\n", name_, times_.back(),
                 reply.queue_wait_ms(), reply.srs_load_ms(), reply.synthesis_ms(), reply.gpu_compute_ms());
    } else {
      ++failures_;
      fmt::print("{} job: failed: {}\n", name_, grothkit::printable(reply.error_message()));
    }
    (void)std::fflush(stdout);
  }

  /// For when all have ended. Returns whether all were proved.
  bool report() {
    std::ranges::sort(times_);
    fmt::print("{}: {} proved, {} failed", name_, times_.size(), failures_);
    if (!times_.empty())
      fmt::print("; median {:.3f} s, longest {:.3f} s",
                 (times_[(times_.size() - 1) / 2] + times_[times_.size() / 2]) / 2, times_.back());
    fmt::print("\n");
    return failures_ == 0;
  }

  /// From the first proof to the last, which leaves out the loading of the key.
  void report_rate() const {
    if (ends_.size() < 2) return;
    fmt::print("{}: a proof every {:.3f} s\n", name_,
               Seconds{ends_.back() - ends_.front()}.count() / static_cast<double>(ends_.size() - 1));
  }

 private:
  const char* name_;
  std::mutex mutex_;
  std::vector<double> times_;
  std::vector<Clock::time_point> ends_;
  std::size_t failures_ = 0;
};

bool run_stream(Stub& stub, const Stream& stream) {
  std::vector<v1::ProveRequest> requests(stream.jobs.size());
  std::ranges::transform(stream.jobs, requests.begin(), read_request);
  const v1::ProveRequest urgent_request =
      stream.urgent_job.empty() ? v1::ProveRequest{} : read_request(stream.urgent_job);
  const std::size_t count = stream.count != 0 ? stream.count : requests.size();
  std::size_t most_resident = resident_bytes(stub);

  Series plain{"stream"}, urgent{"urgent"};
  std::atomic<std::size_t> next{0};
  const auto send = [&] {
    for (std::size_t i = next++; i < count; i = next++) plain.prove(stub, requests[i % requests.size()]);
  };
  const auto send_all = [&] {
    std::vector<std::future<void>> senders(std::min(stream.concurrency, count));
    for (std::future<void>& sender : senders) sender = std::async(std::launch::async, send);
    for (std::future<void>& sender : senders) sender.get();
  };
  const std::shared_future<void> sent = std::async(std::launch::async, send_all);
  auto interrupter = std::async(std::launch::async, [&, sent] {
    while (!stream.urgent_job.empty() && sent.wait_for(Seconds{stream.every}) != std::future_status::ready)
      urgent.prove(stub, urgent_request);
  });
  while (sent.wait_for(std::chrono::milliseconds{100}) != std::future_status::ready)
    most_resident = std::max(most_resident, resident_bytes(stub));
  sent.get();
  interrupter.get();

  bool all_proved = plain.report();
  plain.report_rate();
  if (!stream.urgent_job.empty()) all_proved &= urgent.report();
  if (most_resident != 0) fmt::print("the daemon's host memory: {} at most\n", grothkit::format_bytes(most_resident));
  return all_proved;
}

int run(int argc, char** argv) {
  CLI::App app{"A client for grothkit-cuzk, or any daemon with cuzk's protocol."};
  app.require_subcommand(1)->fallthrough();
  std::string address = "127.0.0.1:9820", circuit;
  app.add_option("-a,--addr", address, "ADDRESS:PORT or unix:///PATH")->capture_default_str();
  Stream stream;
  CLI::App* const prove = app.add_subcommand("prove", "Send a stream of jobs, and report their times");
  prove->add_option("JOB", stream.jobs, "Requests in JSON, such as `grothkit filecoin sample` writes")->required();
  prove->add_option("--count", stream.count, "How many to send, taking the files in turn")
      ->check(CLI::Range(1, 1 << 30));
  prove->add_option("--concurrency", stream.concurrency, "How many are on their way at once")
      ->check(CLI::Range(1, 1024))
      ->capture_default_str();
  CLI::Option* const urgent = prove->add_option("--urgent", stream.urgent_job, "A job to send now and then meanwhile");
  prove->add_option("--every", stream.every, "The seconds before each urgent job")
      ->check(CLI::Range(0.001, 86400.0))
      ->needs(urgent)
      ->capture_default_str();
  app.add_subcommand("status", "Print the cards, keys and queues");
  app.add_subcommand("metrics", "Print the metrics");
  app.add_subcommand("preload", "Load a key")->add_option("CIRCUIT", circuit, "Such as porep-32g")->required();
  app.add_subcommand("evict", "Free a key")->add_option("CIRCUIT", circuit, "Such as porep-32g")->required();
  apps::read_padded_numbers_as_decimal(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? apps::success : apps::bad_input;
  }

  if (address.starts_with("http://")) address.erase(0, 7);  // as cuzk-bench takes it
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);  // a request goes to the daemon and to nobody else
  Stub stub{grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments)};
  if (*prove) return run_stream(stub, stream) ? apps::success : apps::rejected;
  if (app.got_subcommand("status")) print(call(stub, &Stub::GetStatus));
  if (app.got_subcommand("metrics")) fmt::print("{}", call(stub, &Stub::GetMetrics).prometheus_text());
  const auto about_key =
      [&]<class Request, class Reply>(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Reply*)) {
        Request request;
        request.set_circuit_id(circuit);
        print(call(stub, method, request));
      };
  if (app.got_subcommand("preload")) about_key(&Stub::PreloadSRS);
  if (app.got_subcommand("evict")) about_key(&Stub::EvictSRS);
  return apps::success;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    (void)std::fprintf(stderr, "error: %s\n", error.what());
    return dynamic_cast<const grothkit::InputError*>(&error) != nullptr ? apps::bad_input : apps::failure;
  }
}
