#pragma once

#include <chrono>
#include <memory>
#include <unordered_map>

#include "coordinator/launch/process.hpp"
#include "coordinator/launch/scratch.hpp"
#include "coordinator/run/host_spec.hpp"
#include "coordinator/transport/listener.hpp"
#include "coordinator/transport/poller.hpp"

namespace aggsim::coordinator {

using MachineClock = std::chrono::steady_clock;

inline double seconds_between(MachineClock::time_point from, MachineClock::time_point to) {
  return std::chrono::duration<double>(to - from).count();
}

// The hosts of a run: starts them, carries their messages, notices their death, and leaves none behind.
// After a HostFault it is fit only to be destroyed.
class Fleet {
 public:
  explicit Fleet(const LaunchOptions& launch);
  ~Fleet();

  // Makes host i serve specs[i], and waits for every Hello. One that already does is kept, unless it has
  // been retired. Throws HostFault or Interrupted.
  void muster(const std::vector<HostSpec>& specs);
  // It may exit from now on, and the next `muster` replaces it.
  void retire(HostId host) { members[host]->retired = true; }

  std::size_t size() const { return members.size(); }
  const HostSpec& spec(HostId host) const { return members[host]->spec; }
  const v1::Hello& hello(HostId host) const { return *members[host]->hello; }
  bool can(HostId host, v1::Capability capability) const;

  // How its process has ended, as waitpid gives it, if it does so by then. It must have one.
  std::optional<int> await_exit(HostId host, MachineClock::time_point deadline) {
    return members[host]->process->wait_until(deadline);
  }

  void send(HostId host, v1::Envelope& envelope);
  // The sender of the next message. It may give up before `longest` has passed, and never waits long.
  // Throws HostFault.
  std::optional<HostId> receive(v1::Envelope& envelope, std::chrono::milliseconds longest = patience);

  // Throws the HostFault for a message that is not what the protocol allows.
  [[noreturn]] void malformed(HostId host, const std::string& why);

  static constexpr std::chrono::milliseconds patience{100};

 private:
  struct Member {
    HostSpec spec;
    HostId id = 0;
    std::unique_ptr<Process> process;
    MachineClock::time_point started;
    std::optional<v1::Hello> hello;
    std::string peer;
    wire::Channel channel;
    bool retired = false;
  };

  void start(Member& member);
  void await_hellos();
  void greet();
  void turn_away(const std::string& why);
  void dismiss(std::vector<std::unique_ptr<Member>> leaving);

  std::optional<HostId> take_message(v1::Envelope& envelope);
  void wait(std::chrono::milliseconds longest);
  void note_closed_connections();
  void note_exits();
  void note_gone(Member& member);
  [[noreturn]] void blame(Member& member, const std::string& what);
  [[noreturn]] void hear_out(Member& member, v1::Envelope& envelope);

  LaunchOptions options;
  Scratch scratch;
  std::string token;
  Listener listener;
  Poller poller;
  std::vector<std::unique_ptr<Member>> members;
  std::unordered_map<std::string, Member*> awaited;  // By name.
  std::unordered_map<std::string, Member*> by_peer;
  std::unordered_map<int, Member*> by_connection;
  Listener::Incoming incoming;
  std::vector<std::string> garbled;  // Peers whose first message was no Hello.
  Member* gone = nullptr;            // It is blamed once its last messages have been read.
  MachineClock::time_point last_wait;
  MachineClock::time_point last_sweep;
};

}  // namespace aggsim::coordinator
