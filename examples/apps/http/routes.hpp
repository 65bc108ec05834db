#pragma once

// The service's routes, and who may use them.

#include <fmt/format.h>

#include <algorithm>
#include <boost/asio/ip/address.hpp>
#include <boost/beast/core/string.hpp>
#include <charconv>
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
    std::string_view method, target, host, authorization;
    bool from_browser = false;
  };

  /// A request whose body is a witness.
  struct Submission {
    std::string key;
    grothkit::Priority priority = grothkit::Priority::normal;
    bool waits = false;
  };

  struct Access {
    std::string token;    ///< an empty one lets in every program of this machine
    bool on_port = true;  ///< false on a Unix socket, which no browser can reach
  };

  Routes(const ProofService& service, grothkit::JobBook& jobs, const Traffic& traffic, const ServeLimits& limits,
         Access access)
      : service_(service),
        jobs_(jobs),
        traffic_(traffic),
        limits_(limits),
        token_(std::move(access.token)),
        on_port_(access.on_port) {}

  /// Throws `Refusal`.
  std::variant<Reply, Submission> operator()(const Head& head) const {
    const std::size_t mark = std::min(head.target.find('?'), head.target.size());
    const std::string_view path = head.target.substr(0, mark), query = head.target.substr(mark);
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
    if (get("/v1/status")) return Reply{200, text_of(status_report(service_, jobs_, traffic_, limits_))};
    if (get("/metrics"))
      return Reply{200, metrics_report(service_, jobs_, traffic_), "text/plain; version=0.0.4; charset=utf-8"};
    if (get("/v1/trace")) return Reply{200, service_.log->chrome_trace()};
    if (get("/v1/summary")) return Reply{200, service_.log->summary(), "text/plain; charset=utf-8"};
    const std::vector<std::string> parts = segments(path);
    if (parts.size() == 3 && parts[0] == "v1" && parts[1] == "jobs") {
      require(is("GET") || is("DELETE"), "GET, HEAD, DELETE");
      const auto job = jobs_.find(parts[2]);
      if (!job)
        throw Refusal(
            404, "no_such_job",
            "there is no such job; its result may have expired, or the service was restarted, so submit it again");
      if (is("DELETE")) job->cancel();
      Reply reply{is("DELETE") && !job->has_ended() ? 202U : 200U, job_report(*job)};
      if (is("DELETE")) jobs_.forget(job);
      if (head.method == "GET") jobs_.mark_collected(*job);
      return reply;
    }
    if (parts.size() == 4 && parts[0] == "v1" && parts[1] == "keys" && (parts[3] == "prove" || parts[3] == "jobs")) {
      require(is("POST"), "POST");
      if (!service_.keys.contains(parts[2]))
        throw Refusal(404, "no_such_key",
                      fmt::format("there is no key called \"{}\"; GET /v1/status lists them", parts[2]));
      Submission submission{parts[2], priority_of(query), parts[3] == "prove"};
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
      service_.keys.at(submission.key).submit({std::move(witness), submission.priority, cancellation, std::move(done)});
    };
    return refusing_in_http([&] { return jobs_.submit(submission.key, kept_bytes(submission), start); });
  }

 private:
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

  /// The path's segments, percent-decoded. It is split first, so that a key's name may hold an encoded slash.
  /// Boost.URL would do this, but it is a compiled library, and the service needs only Boost's headers.
  static std::vector<std::string> segments(std::string_view path) {
    std::vector<std::string> parts;
    if (!path.starts_with('/')) return parts;
    for (std::size_t i = 0; i < path.size(); ++i) {
      if (path[i] == '/') {
        parts.emplace_back();
      } else if (path[i] != '%') {
        parts.back() += path[i];
      } else {
        unsigned char byte = 0;
        if (i + 2 >= path.size() || std::from_chars(&path[i + 1], &path[i + 1] + 2, byte, 16).ptr != &path[i + 1] + 2)
          throw Refusal(400, "bad_request", "a % in the path must be followed by two hexadecimal digits");
        parts.back() += static_cast<char>(byte);
        i += 2;
      }
    }
    return parts;
  }

  static grothkit::Priority priority_of(std::string_view query) {
    if (query.size() <= 1 || query == "?priority=normal") return grothkit::Priority::normal;
    if (query == "?priority=low") return grothkit::Priority::low;
    if (query == "?priority=urgent") return grothkit::Priority::urgent;
    throw Refusal(400, "bad_request", "the only parameter is priority, which is low, normal or urgent");
  }

  const ProofService& service_;
  grothkit::JobBook& jobs_;
  const Traffic& traffic_;
  const ServeLimits& limits_;
  std::string token_;
  bool on_port_;
};

}  // namespace apps
