#pragma once

#include <chrono>
#include <deque>
#include <memory>
#include <unordered_map>

#include "coordinator/launch/process.hpp"
#include "coordinator/launch/remote.hpp"
#include "coordinator/launch/scratch.hpp"
#include "coordinator/run/host_spec.hpp"
#include "coordinator/transport/listener.hpp"
#include "coordinator/transport/poller.hpp"
#include "proto/wire/invitation.hpp"

namespace aggsim::coordinator {

class Progress;

using MachineClock = std::chrono::steady_clock;

inline double seconds_between(MachineClock::time_point from, MachineClock::time_point to) {
  return std::chrono::duration<double>(to - from).count();
}

// The hosts of a run: starts them, carries their messages, notices their death, and leaves none behind.
// After a HostFault it makes no further run, but once that host is retired, the others can still be asked.
class Fleet {
 public:
  explicit Fleet(const LaunchOptions& launch);
  ~Fleet();

  // Makes host i serve specs[i], and waits for every Hello. One that already does is kept, unless it has
  // been retired. Throws HostFault or Interrupted.
  void muster(const std::vector<HostSpec>& specs);
  // It may exit from now on, and the next `muster` replaces it.
  void retire(HostId host) { retire(*members[host]); }

  Launcher& launcher() const { return *options.launcher; }
  // The folder and the process group of its hosts on this machine.
  const Scratch& local_scratch() const { return scratch; }
  std::size_t size() const { return members.size(); }
  const HostSpec& spec(HostId host) const { return members[host]->spec; }
  const v1::Hello& hello(HostId host) const { return *members[host]->hello; }
  bool can(HostId host, v1::Capability capability) const;
  // Where it runs, as far as is known. Empty for a child of this process.
  const std::string& machine(HostId host) const { return members[host]->machine; }
  // The longest that the network takes to any host and back.
  std::chrono::microseconds round_trip() const;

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
    std::string machine;
    std::string token;
    bool by_tcp = false;
    std::optional<Remote> remote;
    std::unique_ptr<Process> process;  // The host, or its ssh or srun. Null for an attached one.
    Poller::Watch output_watch;
    MachineClock::time_point started;
    std::optional<v1::Hello> hello;
    std::string peer;
    wire::Channel channel;
    bool retired = false;
  };

  void retire(Member& member);
  void make_room(const std::vector<Member*>& fresh);
  // False if it must wait for its turn.
  bool start(Member& member);
  wire::Invitation invite(Member& member);
  void start_here(Member& member, Command command);
  void start_remote(Member& member, Command command, const std::string& address, Launcher::Turn turn);
  void offer_ticket(const Member& member, const wire::Invitation& invitation);

  void await_hellos(std::vector<Member*> unstarted);
  void check_latecomers(Progress& progress);
  static std::string address_advice(const Member& member);
  void greet();
  void turn_away(const std::string& why);
  void dismiss(std::vector<std::unique_ptr<Member>> leaving);

  std::optional<HostId> take_message(v1::Envelope& envelope);
  void wait(std::chrono::milliseconds longest);
  void note_closed_connections();
  void note_exits();
  void check_links();
  void note_gone(Member& member);
  [[noreturn]] void blame(Member& member, const std::string& what);
  [[noreturn]] void hear_out(Member& member, v1::Envelope& envelope);

  LaunchOptions options;
  Scratch scratch;
  wire::Vigil vigil;
  Listener listener;
  Poller poller;
  std::vector<Poller::Watch> socket_watches;
  std::vector<std::unique_ptr<Member>> members;
  std::unordered_map<std::string, Member*> awaited;  // By name.
  std::unordered_map<std::string, Member*> by_peer;
  std::unordered_map<int, Member*> by_connection;
  Listener::Incoming incoming;
  std::vector<std::string> garbled;  // Peers whose first message was no Hello.
  Member* gone = nullptr;            // It is blamed once its last messages have been read.
  std::deque<std::pair<HostId, v1::Envelope>> set_aside;  // Others' messages that came meanwhile.
  MachineClock::time_point last_wait;
  MachineClock::time_point last_sweep;
};

}  // namespace aggsim::coordinator
