#pragma once

#include "coordinator/launch/launcher.hpp"

namespace aggsim::coordinator {

// A host to be started on another machine.
struct RemoteCommand {
  Command command;  // A first word without a slash is sought in `programs`, and then on PATH there.
  std::string programs;
  std::string address;  // To connect to.
  // If not 0, the host connects to this port at the address that its machine sees this one by.
  std::uint16_t port_at_origin = 0;
  double silence_seconds = 0;  // With no sign of the coordinator for so long, the host is killed.
};

// This end of the shell that starts a host on another machine, and kills it when this end is gone. All
// that the shell is told goes to its standard input, so no key or argument shows in a command line.
class Remote {
 public:
  // Throws Error.
  Remote(ShellTemplate way, const RemoteCommand& remote_command, Launcher::Turn start_turn);

  // Starts ssh or srun, whose lines go to `sink`. Throws Error.
  std::unique_ptr<Process> open(pid_t group, Process::LineSink sink);

  // The shell prints such a line as it starts. It is not for users' eyes.
  static bool is_start_line(std::string_view line);
  void note_start(std::string_view line);
  bool has_started() const { return !turn; }
  bool is_queued() const { return shell.may_queue && !has_started(); }

  // From the start line: what the host was told to connect to, and its node's name if that is known.
  const std::string& address() const { return told_address; }
  const std::string& node() const { return node_name; }
  // The shell takes each line on it for a sign of life.
  std::weak_ptr<Descriptor> lifeline() const { return input; }

  // What became of the host, given the wait status of ssh or srun.
  std::string describe_exit(int wait_status) const;
  // The host's own wait status. Empty if it did not start, or the connection was lost.
  std::optional<int> host_status(int wait_status) const;
  // False if the shell missed its folder or its command.
  static bool ran_host(int wait_status);

 private:
  ShellTemplate shell;
  Launcher::Turn turn;
  Descriptor far_input;
  std::shared_ptr<Descriptor> input;
  std::string told_address;
  std::string node_name;
};

}  // namespace aggsim::coordinator
