#pragma once

// One HTTP connection: reading requests within the limits on size and time, and writing replies.

#include <fmt/format.h>
#include <poll.h>

#include <atomic>
#include <boost/asio/awaitable.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <chrono>
#include <grothkit/core/sizes.hpp>
#include <memory>
#include <sstream>
#include <string>

#include "../common/memory_reserve.hpp"
#include "routes.hpp"

namespace apps {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using Clock = std::chrono::steady_clock;

/// Adds to a counter for as long as it lives.
class Counted {
 public:
  Counted(std::atomic<std::size_t>& counter, std::size_t amount) : counter_(counter) { set(amount); }
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  ~Counted() { set(0); }

  std::size_t amount() const { return amount_; }
  void set(std::size_t amount) { counter_ += amount - std::exchange(amount_, amount); }

 private:
  std::atomic<std::size_t>& counter_;
  std::size_t amount_ = 0;
};

/// One client's requests, one after another.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  using Socket = asio::generic::stream_protocol::socket;

  /// What the connections have in common, all of which outlives them.
  struct Shared {
    const Routes& routes;
    Traffic& traffic;
    const ServeLimits& limits;
    MemoryReserve& reserve;
  };

  static constexpr std::size_t longest_head = 16 << 10, least_bytes_a_second = 64 << 10;

  Connection(Socket socket, const Shared& shared)
      : socket_(std::move(socket)),
        timer_(socket_.get_executor()),
        shared_(shared),
        open_(shared.traffic.connections, 1) {}

  static asio::awaitable<void> serve(std::shared_ptr<Connection> self) {  // NOLINT(performance-unnecessary-value-param)
    for (bool more = true; more;) more = co_await self->exchange();
    co_await self->linger();
    self->close();
  }

  void close() {
    boost::system::error_code ignored;
    (void)socket_.close(ignored);
    timer_.cancel();
  }

 private:
  using Parser = http::request_parser<http::string_body>;
  using Seconds = std::chrono::duration<double>;

  /// A request's body, which counts against the budget for bodies until it is freed.
  struct Body {
    explicit Body(std::atomic<std::size_t>& counter) : held(counter, 0) {}

    Counted held;
    std::string bytes;
  };

  /// Spare connections are few, so none may keep its place for long.
  double head_seconds() const {
    return spare_ ? std::min(shared_.limits.idle_seconds, 2.0) : shared_.limits.idle_seconds;
  }

  /// Reads one request and answers it. Returns whether another may follow.
  asio::awaitable<bool> exchange() {
    Parser parser;
    parser.header_limit(longest_head);
    parser.body_limit(~std::uint64_t{0});  // `read_body` applies the limit, once the request is known to be allowed
    Counted unanswered{shared_.traffic.exchanges, 0};
    Reply reply;
    try {
      expire_after(Seconds{head_seconds()});
      while (!parser.is_header_done()) co_await advance(parser);
      const auto& request = parser.get();
      auto route = shared_.routes({request.method_string(), request.target(), request[http::field::host],
                                   request[http::field::authorization], request[http::field::if_none_match],
                                   request.count(http::field::origin) != 0});
      if (const auto* submission = std::get_if<Routes::Submission>(&route)) {
        auto witness = co_await read_body(parser, shared_.limits.body.value_or(0));
        const auto job = shared_.routes.submit(*submission, std::move(witness));
        unanswered.set(1);
        if (submission->waits) co_await wait_for(job);
        reply = submission->waits
                    ? final_reply(*job)
                    : Reply{202, job_report(*job), "application/json", {"Location", "/v1/jobs/" + job->id()}};
      } else if (const auto* verification = std::get_if<Routes::Verification>(&route)) {
        const auto body =
            co_await read_body(parser, std::min(verification->longest_body, shared_.limits.body.value_or(0)));
        unanswered.set(1);
        reply = shared_.routes.verify(*verification, *body);
      } else if (const auto* poll = std::get_if<Routes::LongPoll>(&route)) {
        const bool wanted = co_await wait_until_ready(*poll);
        if (!wanted) co_return false;  // a result that nobody reads must not count as collected
        unanswered.set(1);
        reply = poll->reply();
      } else {
        unanswered.set(1);
        reply = std::get<Reply>(std::move(route));
      }
    } catch (const Refusal& refusal) {
      reply = refusal.reply();
    } catch (const std::bad_alloc&) {
      std::string{}.swap(parser.get().body());
      reply = out_of_memory().reply();
    } catch (const grothkit::ShortageError&) {
      reply = out_of_memory().reply();
    } catch (const boost::system::system_error&) {
      if (!timed_out_ || (!parser.got_some() && buffer_.size() == 0)) co_return false;
      reply =
          Refusal{408, "timeout",
                  fmt::format(
                      "the request came too slowly: the limits are {} s for its head or a pause, and then {} a second",
                      head_seconds(), grothkit::format_bytes(least_bytes_a_second))}
              .reply();
    }
    const bool more = !spare_ && parser.is_done() && parser.keep_alive();
    const bool head_only = parser.is_header_done() && parser.get().method() == http::verb::head;
    ++shared_.traffic.replies[reply.status];
    const bool sent = co_await send(serialized(reply, more, head_only));
    co_return more&& sent;
  }

  /// Gives the parser what has come, or else waits for more.
  asio::awaitable<void> advance(Parser& parser) {
    if (buffer_.size() != 0) {
      boost::system::error_code error;
      buffer_.consume(parser.put(buffer_.data(), error));
      if (!error) co_return;
      if (error == http::error::body_limit) throw too_large(shared_.limits.body.value_or(0));
      if (error == http::error::header_limit || (error == http::error::need_more && buffer_.size() > longest_head))
        throw Refusal(431, "head_too_large", fmt::format("a request's head may have {} bytes at most", longest_head));
      if (error != http::error::need_more)
        throw Refusal(400, "bad_request", "the request is not valid HTTP: " + error.message());
    }
    if (timed_out_) throw boost::system::system_error{asio::error::timed_out};
    buffer_.commit(co_await socket_.async_read_some(buffer_.prepare(parser.is_header_done() ? 256 << 10 : 4 << 10),
                                                    asio::use_awaitable));
  }

  static Refusal too_large(std::size_t longest) {
    return {413, "body_too_large", fmt::format("a body may have {} bytes at most", longest)};
  }

  asio::awaitable<std::shared_ptr<const std::string>> read_body(Parser& parser, std::size_t longest) {
    if (spare_)
      throw Refusal(
          503, "too_many_connections",
          fmt::format("the service has its limit of {} connections; try again later", shared_.limits.connections));
    Traffic& traffic = shared_.traffic;
    const auto counted = std::make_shared<Body>(traffic.body_bytes);
    Counted& held = counted->held;
    const auto set_aside = [&](std::uint64_t whole) {
      shared_.reserve.require_whole();  // the reserve is for answering, so take no body while it is in use
      if (whole <= held.amount()) return;
      if (whole > longest) throw too_large(longest);
      if (traffic.body_bytes - held.amount() + whole > shared_.limits.body_budget)
        throw Refusal(429, "body_budget_full", "the service has no memory for another witness now; try again later");
      held.set(whole);
    };
    set_aside(parser.content_length().value_or(0));  // all at once, so only a chunked body is refused halfway
    if (boost::beast::iequals(parser.get()[http::field::expect], "100-continue")) {
      std::string go_on = "HTTP/1.1 100 Continue\r\n\r\n";
      co_await send(std::move(go_on));
    }
    std::string& body = parser.get().body();
    const Seconds idle{shared_.limits.idle_seconds};
    for (const auto start = Clock::now(); !parser.is_done();) {
      const Seconds earned{static_cast<double>(body.size()) / least_bytes_a_second};
      expire_after(std::min<Seconds>(idle, idle + earned - (Clock::now() - start)));
      co_await advance(parser);
      set_aside(body.size());
    }
    buffer_.shrink_to_fit();
    counted->bytes = std::move(body);
    co_return std::shared_ptr<const std::string>{counted, &counted->bytes};
  }

  /// Cancels the job if the client goes first.
  // NOLINTNEXTLINE(performance-unnecessary-value-param)
  asio::awaitable<void> wait_for(std::shared_ptr<grothkit::BookedJob> job) {
    job->on_end = [self = shared_from_this()] { self->timer_.cancel(); };
    while (!job->has_ended()) {
      boost::system::error_code ignored;
      timer_.expires_after(std::chrono::milliseconds{100});
      co_await timer_.async_wait(asio::redirect_error(asio::use_awaitable, ignored));
      if (job->state() == grothkit::JobState::pending && client_has_gone()) job->cancel();
    }
  }

  /// False if the client goes first. A spare connection does not wait.
  asio::awaitable<bool> wait_until_ready(const Routes::LongPoll& poll) {
    timer_.cancel();
    const auto end = Clock::now() + Seconds{spare_ ? 0 : poll.seconds};
    while (Clock::now() < end && !poll.is_ready()) {
      if (!socket_.is_open()) co_return false;
      boost::system::error_code ignored;
      co_await shared_.traffic.news.async_wait(asio::redirect_error(asio::use_awaitable, ignored));
      if (!socket_.is_open() || client_has_gone()) co_return false;
    }
    co_return true;
  }

  /// A read would not see the end of the stream behind a further request.
  bool client_has_gone() {
    pollfd state{socket_.native_handle(), POLLRDHUP, 0};
    return ::poll(&state, 1, 0) > 0;
  }

  static std::string serialized(const Reply& reply, bool more, bool head_only) {
    http::response_header<> head;
    head.result(reply.status);
    head.set(http::field::content_type, reply.content_type);
    if (reply.status != 304) head.set(http::field::content_length, std::to_string(reply.body.size()));
    head.set(http::field::connection, more ? "keep-alive" : "close");
    if (!reply.header.first.empty()) head.set(reply.header.first, reply.header.second);
    std::ostringstream text;
    text << head;
    return head_only ? text.str() : text.str() + reply.body;
  }

  asio::awaitable<bool> send(std::string text) {
    expire_after(Seconds{shared_.limits.idle_seconds + static_cast<double>(text.size()) / least_bytes_a_second});
    boost::system::error_code error;
    co_await asio::async_write(socket_, asio::buffer(text), asio::redirect_error(asio::use_awaitable, error));
    co_return !error;
  }

  /// Closing with unread bytes would reset the connection, and the client could lose the reply.
  asio::awaitable<void> linger() {
    boost::system::error_code error;
    (void)socket_.shutdown(Socket::shutdown_send, error);
    expire_after(Seconds{std::min(shared_.limits.idle_seconds, 2.0)});
    while (!error && !timed_out_)
      co_await socket_.async_read_some(buffer_.prepare(64 << 10), asio::redirect_error(asio::use_awaitable, error));
  }

  /// After that time the socket's pending operation fails, and `timed_out_` says why.
  void expire_after(Seconds time) {
    timed_out_ = false;
    timer_.expires_after(std::chrono::duration_cast<Clock::duration>(time));
    timer_.async_wait([own = weak_from_this()](const boost::system::error_code& cancelled) {
      const auto self = own.lock();
      if (cancelled || !self || self->timer_.expiry() > Clock::now()) return;
      self->timed_out_ = true;
      boost::system::error_code ignored;
      (void)self->socket_.cancel(ignored);
    });
  }

  Socket socket_;
  asio::steady_timer timer_;
  Shared shared_;
  Counted open_;
  // Beyond the limit, a connection gets one request, which may be any that has no body.
  bool spare_ = shared_.traffic.connections > shared_.limits.connections;
  bool timed_out_ = false;
  boost::beast::flat_buffer buffer_;
};

}  // namespace apps
