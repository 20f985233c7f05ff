#pragma once

#include <chrono>
#include <deque>
#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "coordinator/hosts/host_starter.hpp"
#include "coordinator/hosts/known_commands.hpp"
#include "coordinator/hosts/pending_hosts.hpp"
#include "coordinator/hosts/restart_policy.hpp"
#include "proto/wire/spinner.hpp"

namespace aggsim::coordinator {

// The hosts of a run, behind one interface: it carries their messages, notices their death, restarts
// them if it may, and leaves no process behind. A caller sees a restart only as a late reply.
// After a HostFault it makes no further run, but once that host is retired, the others can still be asked.
class HostSet {
 public:
  // `launch` must outlive it.
  explicit HostSet(const LaunchOptions& launch);
  ~HostSet();

  // Makes host i serve specs[i], and waits for every Hello. One that already does is kept, unless it has
  // been retired. Throws HostFault or Interrupted.
  void launch(const std::vector<HostSpec>& specs);
  // It may exit from now on, and the next `launch` replaces it.
  void retire(HostId id) { retire(*hosts[id]); }

  const EngineContext& context() const { return options.context; }
  const EmbeddedTypes& embedded_types() const { return options.embedded; }
  Launcher& launcher() const { return *options.launcher; }
  // The folder and the process group of its hosts on this machine.
  const Scratch& local_scratch() const { return scratch; }
  // It outlasts the hosts, so that a later run starts the right ones at once.
  KnownCommands& known_commands() { return commands; }
  std::size_t size() const { return hosts.size(); }
  const HostSpec& spec(HostId id) const { return hosts[id]->spec; }
  const v1::Hello& hello(HostId id) const { return *hosts[id]->hello; }
  bool can(HostId id, v1::Capability capability) const;
  Transport transport() const { return options.transport; }
  // Where it runs, as far as is known. Empty for a child of this process.
  const std::string& machine(HostId id) const { return hosts[id]->machine; }
  // The longest that the network takes to any host and back.
  std::chrono::microseconds round_trip() const;

  // Whether it is being started again, or its replay is under way.
  bool is_restarting(HostId id) const;
  // Both are of the time since the last report was taken.
  bool has_restarted() const { return restarts.count() > 0; }
  RestartReport take_restart_report() { return restarts.take_report(); }

  // How its process has ended, as waitpid gives it, if it does so by then. It must have one.
  std::optional<int> await_exit(HostId id, MachineClock::time_point deadline) {
    return hosts[id]->process->wait_until(deadline);
  }

  // `tap` is shown each message to and from that host, a Failure too, until it is replaced by an empty one.
  // It sees no trace of a restart.
  void set_tap(HostId id, MessageTap tap) { hosts[id]->tap = std::move(tap); }

  // Both may take the contents of an Advance.
  void send(HostId id, v1::Envelope& envelope);
  void send(HostId id, Advance& window);
  // The sender of the next message. It may give up before `longest` has passed, and never waits long.
  // Throws HostFault.
  std::optional<HostId> receive(v1::Envelope& envelope, std::chrono::milliseconds longest = longest_wait);
  // The same where only a Report may come.
  std::optional<HostId> receive(Report& report, std::chrono::milliseconds longest = longest_wait);
  // Throws HostFault if the envelope is no proper Report.
  void read_report(HostId sender, v1::Envelope& envelope, Report& report) const;

  // Throws the HostFault for a message that is not what the protocol allows.
  [[noreturn]] void malformed(HostId id, const std::string& why) const { hosts[id]->fail_as_malformed(why); }

  static constexpr std::chrono::milliseconds longest_wait{100};

 private:
  // Where the next message is to be put. A Report goes straight to `report` if it can.
  struct Destination {
    v1::Envelope& envelope;
    Report* report = nullptr;
    bool has_report = false;
  };
  struct Arrival {
    Host& host;
    std::string_view bytes;  // Until the next one.
  };

  void retire(Host& host);
  void allocate(const std::vector<Host*>& fresh);
  void await_hellos();
  void start_hosts_that_are_due();
  void accept_new_peer();
  void shut_down(std::vector<std::unique_ptr<Host>> leaving);

  // Both give false if the host is gone.
  bool tell(Host& host, v1::Envelope& envelope);
  bool transmit(Host& host, const auto& numbered, bool is_window);
  void transmit_request(Host& host, v1::Envelope& envelope);
  void send_what_is_due(Host& host);
  bool is_for_run(Host& host, const v1::Envelope& reply);
  std::optional<Arrival> next_arrival();
  std::optional<HostId> take_message(Destination& destination);
  std::optional<HostId> spin_for_message(Destination& destination);
  std::optional<HostId> receive_or_fail(Destination& destination, std::chrono::milliseconds longest);
  std::optional<HostId> receive_or_restart(Destination& destination, std::chrono::milliseconds longest);
  void restart(Host& host, Loss loss);
  void wait(std::chrono::milliseconds longest);
  void note_closed_connections();
  void note_exits();
  void check_links();
  void note_lost(Host& host);
  [[noreturn]] void report_lost(Host& host, v1::Envelope& envelope);

  const LaunchOptions& options;
  Scratch scratch;
  wire::LivenessMonitor liveness;
  Listener listener;
  Segments segments;
  wire::Spinner spinner;
  HostStarter starter;
  RestartPolicy restarts;
  Poller poller;
  std::vector<Poller::Watch> socket_watches;
  std::vector<std::unique_ptr<Host>> hosts;
  std::vector<Host*> unstarted;
  PendingHosts pending;
  KnownCommands commands;
  std::unordered_map<std::string, Host*> by_peer;
  std::unordered_set<std::string> replaced_peers;
  std::unordered_map<int, Host*> by_connection;
  Listener::Incoming incoming;
  bool holds_incoming = false;  // It waits behind a report in its sender's segment.
  bool socket_is_due = true;    // If not, the poller will say when it has a message. Asking is a system call.
  v1::Envelope window_envelope;
  v1::Envelope report_envelope;
  std::vector<Host*> lost;  // Each is reported once its last messages have been read.
  std::deque<std::pair<HostId, v1::Envelope>>
      deferred;  // Replies of embedded hosts, and those that came while one was lost.
  MachineClock::time_point last_wait;
  MachineClock::time_point last_sweep;
};

}  // namespace aggsim::coordinator
