#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>

namespace aggsim::live {

// An HTTP server on loopback, which answers only requests that have its token and come from its own page.
class Server {
 public:
  struct Request {
    bool is_post;
    std::string path;  // What follows the token.
    std::multimap<std::string, std::string> parameters;

    std::string operator[](const std::string& name) const {
      const auto found = parameters.find(name);
      return found != parameters.end() ? found->second : "";
    }
  };
  struct Reply {
    std::string body;
    const char* type = "text/plain";
    int status = 200;
  };
  // Several threads call it at once. An Error is the request's fault, and its text is the reply.
  using Handler = std::function<Reply(const Request&)>;

  // Takes the port, or any free one for 0. Throws Error if it cannot.
  explicit Server(std::uint16_t port);
  ~Server();

  // With the token.
  std::string address() const;
  void start(Handler handler);

 private:
  struct State;
  std::unique_ptr<State> self;
};

}  // namespace aggsim::live
