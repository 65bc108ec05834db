#pragma once

// The service's routes, and who may use them.

#include <fmt/format.h>

#include <algorithm>
#include <boost/asio/ip/address.hpp>
#include <boost/beast/core/string.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <charconv>
#include <chrono>
#include <functional>
#include <grothkit/groth16/keys.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "job_replies.hpp"
#include "reports.hpp"

namespace apps {

/// What a request means, from its head alone, so that it can be refused before its body is read.
class Routes {
 public:
  struct Head {
    std::string_view method, target, host, authorization, if_none_match;
    bool from_browser = false;
  };

  /// A request whose body is a witness, or a circuit's inputs.
  struct Submission {
    std::string key;
    grothkit::Priority priority = grothkit::Priority::normal;
    bool waits = false;
  };

  /// A request whose body is a proof with its public values.
  struct Verification {
    std::string key;
    std::size_t longest_body = 0;
  };

  /// A request that is answered once it is ready, or when its time is up.
  struct LongPoll {
    double seconds = 0;
    std::function<bool()> is_ready;
    std::function<Reply()> reply;
  };

  using Route = std::variant<Reply, Submission, Verification, LongPoll>;

  struct Access {
    std::string token;    ///< an empty one lets in every program of this machine
    bool on_port = true;  ///< false on a Unix socket, which no browser can reach
  };

  Routes(const ProofService& service, grothkit::JobBook& jobs, Traffic& traffic, const ServeLimits& limits,
         Access access)
      : service_(service),
        jobs_(jobs),
        traffic_(traffic),
        limits_(limits),
        token_(std::move(access.token)),
        on_port_(access.on_port) {}

  /// Throws `Refusal`.
  Route operator()(const Head& head) const {
    const auto target = boost::urls::parse_origin_form(head.target);
    if (!target)
      throw Refusal(400, "bad_request",
                    "the request's target is not a path with its special characters percent-encoded");
    const std::string_view path = head.target.substr(0, head.target.find('?'));
    const auto is = [&](std::string_view method) {
      return head.method == method || (method == "GET" && head.method == "HEAD");
    };
    const auto require = [&](bool allowed, const char* methods) {
      if (!allowed) throw Refusal(405, "wrong_method", fmt::format("this route takes {}", methods), methods);
    };
    const auto get = [&](std::string_view route) {
      if (path == route) require(is("GET"), "GET, HEAD");
      return path == route;
    };
    if (token_.empty()) refuse_web_pages(head);
    if (get("/healthz")) return health();
    if (!token_.empty()) require_token(head);
    if (get("/v1/status")) return status(*target, std::string{head.if_none_match});
    if (get("/metrics"))
      return Reply{200, metrics_report(service_, jobs_, traffic_), "text/plain; version=0.0.4; charset=utf-8"};
    if (get("/v1/trace")) return Reply{200, service_.log->chrome_trace()};
    if (get("/v1/summary")) return Reply{200, service_.log->summary(), "text/plain; charset=utf-8"};
    const std::vector<std::string> parts{target->segments().begin(), target->segments().end()};
    if (parts.size() == 3 && parts[0] == "v1" && parts[1] == "jobs") {
      require(is("GET") || is("DELETE"), "GET, HEAD, DELETE");
      return job(*target, parts[2], head.method);
    }
    constexpr std::string_view uses[] = {"prove", "jobs", "verify", "verifying-key"};
    if (parts.size() == 4 && parts[0] == "v1" && parts[1] == "keys" && std::ranges::count(uses, parts[3]) != 0) {
      const bool fetches = parts[3] == "verifying-key";
      require(is(fetches ? "GET" : "POST"), fetches ? "GET, HEAD" : "POST");
      if (!service_.keys.contains(parts[2]))
        throw Refusal(404, "no_such_key",
                      fmt::format("there is no key called \"{}\"; GET /v1/status lists them", parts[2]));
      const ProofService::Key& key = service_.keys.at(parts[2]);
      if (fetches) return Reply{200, key.verifying_key() + '\n'};
      // Other requests wait while this body is parsed, so it gets only room for a proof in any layout or encoding.
      if (parts[3] == "verify") return Verification{parts[2], (64 << 10) + 4 * key.most_result_bytes()};
      Submission submission{parts[2], priority_of(*target), parts[3] == "prove"};
      require_running();
      refusing_in_http([&] { jobs_.require_room(submission.key, kept_bytes(submission)); });
      return submission;
    }
    throw Refusal(404, "no_such_route", "there is no such route; to prove, POST a .wtns file to /v1/keys/NAME/prove");
  }

  /// The second half of a submission, once its body has come. Throws `Refusal`.
  std::shared_ptr<grothkit::BookedJob> submit(const Submission& submission,
                                              std::shared_ptr<const std::string> witness) const {
    require_running();
    const auto start = [&](boost::asio::cancellation_slot cancellation, grothkit::JobBook::Done done) {
      auto end = [this, done = std::move(done), latencies = &traffic_.latencies[submission.key],
                  begun = std::chrono::steady_clock::now()](const std::exception_ptr& error,
                                                            const grothkit::JobBook::MakeResult& make_result) {
        if (!error) latencies->add(seconds_of(std::chrono::steady_clock::now() - begun));
        done(error, make_result);
        traffic_.news.cancel();
      };
      service_.keys.at(submission.key).submit({std::move(witness), submission.priority, cancellation, std::move(end)});
    };
    return refusing_in_http([&] { return jobs_.submit(submission.key, kept_bytes(submission), start); });
  }

  /// The second half of a verification. Throws `Refusal`.
  Reply verify(const Verification& verification, std::string_view body) const try {
    return {200, text_of({{"valid", service_.keys.at(verification.key).verify(body)}})};
  } catch (const grothkit::ForgeableKeyError& error) {
    throw Refusal(409, "forgeable_key", error.what());
  } catch (const grothkit::InputError& error) {
    throw Refusal(400, "not_a_proof", error.what());
  }

 private:
  using Target = boost::urls::url_view;

  /// It waits for as long as the status is the one that the client has seen.
  LongPoll status(const Target& target, const std::string& seen) const {
    const auto reply = [this, seen] {
      Reply now{200, text_of(status_report(service_, jobs_, traffic_, limits_))};
      now.header = {"ETag", fmt::format("\"{:x}\"", std::hash<std::string>{}(now.body))};
      return now.header.second == seen ? Reply{.status = 304, .header = now.header} : now;
    };
    return {wait_of(target), [reply] { return reply().status == 200; }, reply};
  }

  Route job(const Target& target, const std::string& id, std::string_view method) const {
    const double seconds = wait_of(target);
    const auto job = jobs_.find(id);
    if (!job)
      throw Refusal(
          404, "no_such_job",
          "there is no such job; its result may have expired, or the service was restarted, so submit it again");
    if (method == "DELETE") job->cancel();
    const auto reply = [this, job, deletes = method == "DELETE", collects = method == "GET"] {
      Reply now{deletes && !job->has_ended() ? 202U : 200U, job_report(*job)};
      if (deletes) jobs_.forget(job);
      if (collects) jobs_.mark_collected(*job);
      return now;
    };
    return LongPoll{seconds, [job] { return job->has_ended(); }, reply};
  }

  /// The result of a job whose client waits is not kept.
  std::optional<std::size_t> kept_bytes(const Submission& submission) const {
    if (submission.waits) return std::nullopt;
    return service_.keys.at(submission.key).most_result_bytes();
  }

  void require_running() const {
    if (traffic_.stopping) throw Refusal(503, "stopping", "the service is stopping, and takes no new jobs");
  }

  Reply health() const {
    require_running();
    if (std::ranges::all_of(service_.status().devices, [](const auto& device) { return device.failure.has_value(); }))
      throw Refusal(503, "no_device", "every device has failed");
    return {200, text_of({{"status", "ok"}})};
  }

  /// Any web page can make its visitor's browser send requests to the loopback address. Most of those name the page as
  /// their origin. The others can be read only by a page that has had its own name resolve to this machine, and then
  /// that name is their host. A request with no host is not a browser's.
  void refuse_web_pages(const Head& head) const {
    if (head.from_browser)
      throw Refusal(403, "web_page", "without a token, the service takes no requests from web pages");
    if (on_port_ && !head.host.empty() && !is_loopback(head.host))
      throw Refusal(403, "wrong_host", "without a token, the Host header must name localhost or a loopback address");
  }

  /// `host` is NAME or [ADDRESS], with or without a port.
  static bool is_loopback(std::string_view host) {
    const std::string name{host.starts_with('[') ? host.substr(1, host.find(']') - 1) : host.substr(0, host.find(':'))};
    boost::system::error_code not_numeric;
    const auto address = boost::asio::ip::make_address(name, not_numeric);
    return not_numeric ? boost::beast::iequals(name, "localhost") : address.is_loopback();
  }

  void require_token(const Head& head) const {
    const std::string_view scheme = head.authorization.substr(0, 7), given = head.authorization.substr(scheme.size());
    // Every byte is compared, so that the time taken does not tell how much of a guess was right.
    std::size_t difference = given.size() ^ token_.size();
    for (std::size_t i = 0; i < given.size(); ++i)
      difference |= static_cast<unsigned char>(given[i] ^ token_[i % token_.size()]);
    if (difference != 0 || !boost::beast::iequals(scheme, "bearer "))
      throw Refusal(401, "unauthorized", "send the service's token as Authorization: Bearer TOKEN");
  }

  /// The value of a route's one parameter.
  static std::string parameter(const Target& target, const char* name, const char* otherwise) {
    const auto given = target.params();
    if (target.encoded_query().empty()) return otherwise;
    if (given.size() != 1 || (*given.begin()).key != name)
      throw Refusal(400, "bad_request", fmt::format("the only parameter of this route is {}", name));
    return (*given.begin()).value;
  }

  static grothkit::Priority priority_of(const Target& target) {
    const std::string name = parameter(target, "priority", "normal");
    if (name == "normal") return grothkit::Priority::normal;
    if (name == "low") return grothkit::Priority::low;
    if (name == "high") return grothkit::Priority::high;
    if (name == "urgent") return grothkit::Priority::urgent;
    throw Refusal(400, "bad_request", "priority is low, normal, high or urgent");
  }

  static double wait_of(const Target& target) {
    const std::string text = parameter(target, "wait", "0");
    double seconds = -1;
    if (!std::string_view{std::from_chars(text.data(), text.data() + text.size(), seconds).ptr}.empty() ||
        !(seconds >= 0 && seconds <= 600))
      throw Refusal(400, "bad_request", "wait is a number of seconds from 0 to 600");
    return seconds;
  }

  const ProofService& service_;
  grothkit::JobBook& jobs_;
  Traffic& traffic_;
  const ServeLimits& limits_;
  std::string token_;
  bool on_port_;
};

}  // namespace apps
