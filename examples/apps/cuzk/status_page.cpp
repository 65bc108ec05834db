#include "status_page.hpp"

#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/read.hpp>
#include <memory>
#include <string_view>

#include "reports.hpp"

namespace cuzk {
namespace {

namespace http = boost::beast::http;

struct Exchange {
  Door::Socket socket;
  boost::asio::steady_timer deadline{socket.get_executor(), std::chrono::seconds{10}};
  boost::beast::flat_buffer buffer{};
  http::request<http::empty_body> request{};
  std::string reply{};
};

std::string reply_to(const http::request<http::empty_body>& request, const Desk& desk) {
  const auto reply = [](std::string_view status, std::string_view type, const std::string& body) {
    return fmt::format("HTTP/1.1 {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{}", status,
                       type, body.size(), body);
  };
  const auto path = request.target().substr(0, request.target().find('?'));
  if (request.method() == http::verb::get) {
    if (path == "/status") return reply("200 OK", "application/json", status_json(desk.snapshot()));
    if (path == "/metrics") return reply("200 OK", "text/plain; version=0.0.4", metrics_text(desk.snapshot()));
  }
  return reply("404 Not Found", "text/plain", "there are GET /status and GET /metrics\n");
}

}  // namespace

void serve_status_page(Door::Socket socket, const Desk& desk) {
  using boost::system::error_code;
  const std::shared_ptr<Exchange> own{new Exchange{std::move(socket)}};
  own->deadline.async_wait([weak = std::weak_ptr{own}](error_code ignored) {
    if (const auto late = weak.lock()) (void)late->socket.close(ignored);
  });
  http::async_read(own->socket, own->buffer, own->request, [own, &desk](const error_code& error, std::size_t) {
    if (error) return;
    own->reply = reply_to(own->request, desk);
    boost::asio::async_write(own->socket, boost::asio::buffer(own->reply), [own](const error_code&, std::size_t) {});
  });
}

}  // namespace cuzk
