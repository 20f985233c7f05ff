// What ZeroMQ alone can do: a ROUTER asks four DEALER processes over ipc, with 64 bytes each way.
//   bare_zeromq ring N     asks one at a time, and prints round trips a second
//   bare_zeromq rounds N   asks all four and awaits all four, and prints rounds a second
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <string>
#include <zmq.hpp>

namespace {

constexpr int dealers = 4;
constexpr int patience_ms = 10'000;

zmq::message_t receive(zmq::socket_t& socket) {
  zmq::message_t message;
  if (!socket.recv(message)) throw std::runtime_error("no message came");
  return message;
}

// Echoes until it gets an empty message.
void echo(const std::string& address) {
  zmq::context_t context;
  zmq::socket_t socket(context, zmq::socket_type::dealer);
  socket.set(zmq::sockopt::rcvtimeo, patience_ms);
  socket.connect(address);
  socket.send(zmq::str_buffer("hello"));
  for (zmq::message_t message = receive(socket); !message.empty(); message = receive(socket)) {
    socket.send(message, zmq::send_flags::none);
  }
}

double ask(const std::string& address, bool all_at_once, long count) {
  zmq::context_t context;
  zmq::socket_t socket(context, zmq::socket_type::router);
  socket.set(zmq::sockopt::rcvtimeo, patience_ms);
  socket.bind(address);
  const auto answer = [&] {
    std::string peer = receive(socket).to_string();
    receive(socket);
    return peer;
  };
  const auto send = [&](const std::string& peer, std::size_t bytes) {
    static const std::array<char, 64> payload{};
    socket.send(zmq::buffer(peer), zmq::send_flags::sndmore);
    socket.send(zmq::buffer(payload, bytes));
  };
  std::array<std::string, dealers> peers;
  for (std::string& peer : peers) peer = answer();

  const int asked = all_at_once ? dealers : 1;
  const auto start = std::chrono::steady_clock::now();
  for (long turn = 0; turn < count; ++turn) {
    for (int i = 0; i < asked; ++i) send(peers.at((turn + i) % dealers), 64);
    for (int i = 0; i < asked; ++i) answer();
  }
  const std::chrono::duration<double> took = std::chrono::steady_clock::now() - start;
  for (const std::string& peer : peers) send(peer, 0);
  return static_cast<double>(count) / took.count();
}

}  // namespace

int main(int argc, char** argv) {
  std::string folder = std::filesystem::temp_directory_path() / "bare-XXXXXX";
  if (argc != 3 || mkdtemp(folder.data()) == nullptr) return 2;
  const std::string address = "ipc://" + folder + "/socket";
  for (int i = 0; i < dealers; ++i) {
    if (fork() != 0) continue;
    echo(address);
    return 0;
  }
  std::printf("%.0f\n", ask(address, std::string(argv[1]) == "rounds", std::stol(argv[2])));
  while (wait(nullptr) > 0) {
  }
  std::filesystem::remove_all(folder);
  return 0;
}
