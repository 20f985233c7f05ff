#include "tools/live/server.hpp"

#include <fmt/format.h>
#include <httplib.h>
#include <sys/random.h>

#include <aggsim/error.hpp>
#include <array>
#include <future>

#include "coordinator/common/descriptor.hpp"

namespace aggsim::live {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr std::size_t server_threads = 12;  // A browser opens up to six connections.
constexpr std::size_t largest_request_body = 4096;

std::string new_token() {
  std::array<unsigned char, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) coordinator::system_failure("cannot make a token", errno);
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

// In a time that does not tell how much of it was right.
bool starts_with_secret(std::string_view text, std::string_view secret) {
  if (text.size() < secret.size()) return false;
  unsigned difference = 0;
  for (std::size_t at = 0; at < secret.size(); ++at)
    difference |= static_cast<unsigned char>(text[at] ^ secret[at]);
  return difference == 0;
}

// Given as a whole, the body would be compressed, which on loopback only takes time from the run.
void send_reply(Server::Reply reply, httplib::Response& response) {
  response.status = reply.status;
  if (reply.body.empty()) return;
  const std::size_t size = reply.body.size();
  response.set_content_provider(
      size, fmt::format("{}; charset=utf-8", reply.type),
      [body = std::move(reply.body)](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
        return offset < body.size() &&
               sink.write(body.data() + offset, std::min(length, body.size() - offset));
      });
}

}  // namespace

struct Server::State {
  // Another site can make a browser send requests here, also under a name of its own (DNS rebinding).
  bool is_own(const std::string& authority) const {
    return std::ranges::any_of(std::array{loopback, "localhost"}, [&](const char* name) {
      return authority == fmt::format("{}:{}", name, port) || (port == 80 && authority == name);
    });
  }

  const char* refusal_of(const httplib::Request& request) const {
    const std::string host = request.get_header_value("Host");
    if (request.get_header_value_count("Host") != 1 || !is_own(host))
      return "This page is not served under that name.";
    if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)
      return "This page takes no requests from other pages.";
    return starts_with_secret(request.path, root) ? nullptr
                                                  : "Open the whole address that aggsim has printed.";
  }

  Reply answer(const httplib::Request& request) const {
    try {
      return handler({request.method == "POST", request.path.substr(root.size()), request.params});
    } catch (const Error& error) {
      return {.body = error.what(), .status = 400};
    }
  }

  httplib::Server http;
  int port = 0;
  std::string root = "/" + new_token() + "/";
  Handler handler;
  std::future<bool> listening;
};

Server::Server(std::uint16_t port) : self(std::make_unique<State>()) {
  httplib::Server& http = self->http;
  // By default it would share a port with another server.
  http.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  http.set_tcp_nodelay(true);
  self->port = port == 0 ? http.bind_to_any_port(loopback) : http.bind_to_port(loopback, port) ? port : -1;
  if (self->port < 0) coordinator::system_failure(fmt::format("cannot listen on port {}", port), errno);
}

Server::~Server() {
  // `stop` does nothing until it has begun to listen.
  while (self->listening.valid() &&
         self->listening.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready)
    self->http.stop();
}

std::string Server::address() const {
  return fmt::format("http://{}:{}{}", loopback, self->port, self->root);
}

void Server::start(Handler handler) {
  self->handler = std::move(handler);
  httplib::Server& http = self->http;
  http.new_task_queue = [] { return new httplib::ThreadPool(server_threads); };
  http.set_keep_alive_max_count(1000).set_keep_alive_timeout(1).set_read_timeout(2).set_write_timeout(2);
  http.set_payload_max_length(largest_request_body);
  http.set_default_headers(
      {{"Cache-Control", "no-store"},
       {"X-Content-Type-Options", "nosniff"},
       {"Referrer-Policy", "same-origin"},
       {"Content-Security-Policy",
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"}});
  http.set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
    const char* refusal = self->refusal_of(request);
    if (refusal == nullptr) return httplib::Server::HandlerResponse::Unhandled;
    send_reply({.body = refusal, .status = 403}, response);
    return httplib::Server::HandlerResponse::Handled;
  });
  const auto answer = [this](const httplib::Request& request, httplib::Response& response) {
    send_reply(self->answer(request), response);
  };
  http.Get(".*", answer).Post(".*", answer);
  self->listening = std::async(std::launch::async, [&http] { return http.listen_after_bind(); });
}

}  // namespace aggsim::live
