#include "coordinator/launch/launcher.hpp"

#include <unistd.h>

namespace aggsim::coordinator {
namespace {

constexpr long most_starting = 8;

using Words = std::vector<std::string>;

Words join(std::initializer_list<Words> lists) {
  Words all;
  for (const Words& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

// BatchMode forbids prompts. It does not reach the ssh that ProxyJump starts, but the environment does.
// The login shell may be of any kind, so it is given nothing to misread.
ShellTemplate ssh_template(const std::string& machine, const Words& options) {
  const Words own{"ssh", "-T", "-o", "BatchMode=yes", "-o", "RemoteCommand=none"};
  return {.command = {.words = join({own, options, {"--", machine, "exec /bin/sh"}}),
                      .environment = {"SSH_ASKPASS_REQUIRE=force", "SSH_ASKPASS=/bin/false"}},
          .origin = "${SSH_CONNECTION%% *}"};
}

// Hosts wait for each other's signals, so their steps must never wait for each other's processors.
ShellTemplate srun_template(const std::string& host, const Words& place, const Words& options) {
  const Words own{"srun",       "--nodes=1",       "--ntasks=1", "--ntasks-per-node=1", "--overlap",
                  "--mpi=none", "--cpu-bind=none", "--quiet",    "--job-name=" + host};
  return {.command = {join({own, place, options, {"/bin/sh"}})},
          .origin = "$SLURM_LAUNCH_NODE_IPADDR",
          .node = "$SLURMD_NODENAME",
          .may_queue = true};
}

}  // namespace

bool Launcher::is_remote(const std::string& machine) const {
  return options.kind == LauncherKind::slurm || (options.kind == LauncherKind::ssh && !machine.empty());
}

bool Launcher::must_queue() {
  const std::lock_guard lock(guard);
  return options.kind == LauncherKind::slurm && !Allocation::surrounds_this_process() &&
         !(allocation && allocation->granted());
}

bool Launcher::allocate(ResourceRequest need, const Process::LineSink& say) {
  if (options.kind != LauncherKind::slurm) return true;
  const std::lock_guard lock(guard);
  need.processors *= options.simulations;
  if (!allocation) {
    check_slurm_version(options.srun, say);
    allocation.emplace(need, options.salloc, say);
  }
  if (!allocation->granted()) allocation->wait();
  return allocation->granted();
}

Launcher::Turn Launcher::take_turn() {
  const std::lock_guard lock(guard);
  return turns.use_count() <= most_starting ? turns : nullptr;
}

ShellTemplate Launcher::shell_on(const std::string& machine, const std::string& host) {
  if (options.kind != LauncherKind::slurm) return ssh_template(machine, options.ssh);
  const std::lock_guard lock(guard);
  return srun_template(host, allocation->place(machine), options.srun);
}

void Launcher::avoid(const std::string& machine) {
  const std::lock_guard lock(guard);
  if (allocation) allocation->avoid(machine);
}

void Launcher::keep_alive(std::weak_ptr<Descriptor> lifeline, std::chrono::milliseconds interval) {
  const std::lock_guard lock(guard);
  lifelines.push_back(std::move(lifeline));
  if (!pulse.joinable())
    pulse = std::jthread([this, interval](const std::stop_token& stop) { beat(stop, interval); });
}

void Launcher::beat(const std::stop_token& stop, std::chrono::milliseconds interval) {
  std::condition_variable_any pause;
  std::unique_lock lock(guard);
  while (!pause.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
    std::erase_if(lifelines, [](const std::weak_ptr<Descriptor>& lifeline) {
      const std::shared_ptr<Descriptor> open = lifeline.lock();
      return !open || (write(open->get(), "\n", 1) < 0 && errno == EPIPE);
    });
  }
}

}  // namespace aggsim::coordinator
