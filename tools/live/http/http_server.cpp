// The module that serves HTTP. It uses no other code of aggsim.
#include <fmt/format.h>
#include <httplib.h>
#include <sys/random.h>

#include <algorithm>
#include <array>
#include <future>
#include <system_error>

#include "tools/live/server.hpp"

namespace aggsim::live {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr std::size_t server_threads = 12;  // A browser opens up to six connections.
constexpr std::size_t largest_request_body = 4096;

std::string new_token() {
  std::array<unsigned char, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot make a token");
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

class HttpServer final : public Server {
 public:
  ~HttpServer() override {
    // `stop` does nothing until it has begun to listen.
    while (listening.valid() && listening.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready)
      http.stop();
  }

  int bind(std::uint16_t wanted) override {
    // By default it would share a port with another server.
    http.set_socket_options([](int socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    http.set_tcp_nodelay(true);
    port = wanted == 0 ? http.bind_to_any_port(loopback) : http.bind_to_port(loopback, wanted) ? wanted : -1;
    return port < 0 ? errno : 0;
  }

  std::string address() const override { return fmt::format("http://{}:{}{}", loopback, port, root); }

  void start(Handler on_request) override {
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
      const char* refusal = refusal_of(request);
      if (refusal == nullptr) return httplib::Server::HandlerResponse::Unhandled;
      send_reply({.body = refusal, .status = 403}, response);
      return httplib::Server::HandlerResponse::Handled;
    });
    const auto answer = [this, handler = std::move(on_request)](const httplib::Request& request,
                                                                httplib::Response& response) {
      send_reply(handler({request.method == "POST", request.path.substr(root.size()), request.params}),
                 response);
    };
    http.Get(".*", answer).Post(".*", answer);
    listening = std::async(std::launch::async, [this] { return http.listen_after_bind(); });
  }

 private:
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

  httplib::Server http;
  int port = 0;
  std::string root = "/" + new_token() + "/";
  std::future<bool> listening;
};

}  // namespace
}  // namespace aggsim::live

aggsim::live::Server* aggsim_new_server() { return new aggsim::live::HttpServer(); }
