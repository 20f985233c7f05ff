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
  // Several threads call it at once.
  using Handler = std::function<Reply(const Request&)>;

  virtual ~Server() = default;

  // Takes the port, or any free one for 0. Gives 0, or the system's number for the error.
  virtual int bind(std::uint16_t port) = 0;
  // With the token.
  virtual std::string address() const = 0;
  virtual void start(Handler handler) = 0;
};

// The server is a module of its own, since loading its libraries would slow the start of every command by a
// fifth. `programs` is the installed tree's folder `bin`. Throws Error.
std::unique_ptr<Server> load_server(const std::string& programs);

}  // namespace aggsim::live

// What the module gives.
extern "C" [[gnu::visibility("default")]] aggsim::live::Server* aggsim_new_server();
