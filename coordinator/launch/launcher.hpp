#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "coordinator/launch/slurm.hpp"

namespace aggsim::coordinator {

enum class LauncherKind { local, ssh, slurm };

struct LauncherOptions {
  LauncherKind kind = LauncherKind::ssh;
  // Further options for each of those programs.
  std::vector<std::string> ssh;
  std::vector<std::string> salloc;
  std::vector<std::string> srun;
  std::size_t simulations = 1;  // That will work at once, and share an allocation.
};

// How to get a shell on another machine, which reads its script from standard input.
struct ShellTemplate {
  Command command;
  // For that shell to expand: this machine's address as seen from there, and the name of its own node.
  std::string origin;
  std::string node;
  bool may_queue = false;  // Then no time limit holds until it has started.
};

// The way to other machines. All the simulations of one command share it, a thread each.
class Launcher {
 public:
  // While it is held, one shell may be starting.
  using Turn = std::shared_ptr<const int>;

  explicit Launcher(LauncherOptions chosen = {}) : options(std::move(chosen)) {}

  // Whether a host with this `host` key, which may be empty, is started by way of a shell.
  bool is_remote(const std::string& machine) const;

  // Whether `allocate` has yet to ask a scheduler, or to get its answer.
  bool must_queue();
  // Gives true once there is somewhere to start hosts, and else waits a moment. Throws Error.
  bool allocate(ResourceRequest need, const Process::LineSink& say);

  // Null if too many are starting: sshd turns connections away while ten have yet to log in.
  Turn take_turn();
  ShellTemplate shell_on(const std::string& machine, const std::string& host);
  // For a machine that cannot be reached. Under Slurm, hosts go to other nodes from now on.
  void avoid(const std::string& machine);

  // Writes a line break to it at that interval, whatever the simulations are busy with, until it is closed.
  void keep_alive(std::weak_ptr<Descriptor> lifeline, std::chrono::milliseconds interval);

 private:
  void beat(const std::stop_token& stop, std::chrono::milliseconds interval);

  LauncherOptions options;
  std::mutex guard;
  std::optional<Allocation> allocation;
  Turn turns = std::make_shared<int>();
  std::vector<std::weak_ptr<Descriptor>> lifelines;
  std::jthread pulse;
};

}  // namespace aggsim::coordinator
