// The options that say how hosts are started and watched.
#include <aggsim/text.hpp>

#include "coordinator/experiment/plan.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/model_arguments.hpp"

namespace aggsim::cli {
namespace {

using namespace coordinator;

constexpr double shortest_link_timeout = 1;
constexpr double longest_link_timeout = 86400;

LauncherKind kind_of(const Arguments& arguments) {
  const std::string word = arguments.text("launcher").value_or("ssh");
  if (lower(word) == "local") return LauncherKind::local;
  if (lower(word) == "ssh") return LauncherKind::ssh;
  if (lower(word) == "slurm") return LauncherKind::slurm;
  throw UsageError("--launcher takes local, ssh or slurm, not " + quote(word));
}

// "mem=4G" is --mem=4G for Slurm, and "Port=2222" is -oPort=2222 for ssh.
std::vector<std::string> passed_on(const Arguments& arguments, const std::string& option, bool is_used) {
  const bool for_ssh = option == "ssh";
  std::vector<std::string> words = arguments.all(option);
  if (!words.empty() && !is_used)
    throw UsageError("--" + option + " goes with --launcher " + (for_ssh ? "ssh" : "slurm"));
  for (std::string& word : words) {
    if (!word.starts_with('-')) word.insert(0, for_ssh ? "-o" : "--");
  }
  return words;
}

TcpAddress listen_address(const std::string& text, std::size_t simulations) {
  TcpAddress address;
  try {
    address = TcpAddress::parse(text).resolved();
  } catch (const Error& error) {
    throw UsageError(std::string("--listen: ") + error.what());
  }
  if (simulations > 1 && address.port != 0)
    throw UsageError("each of the --jobs needs a port of its own; give --listen the port 0, or use --jobs 1");
  return address;
}

}  // namespace

Transport transport_of(const Arguments& arguments) {
  const std::string word = arguments.text("transport").value_or("zeromq");
  if (const std::optional<Transport> transport = transport_named(word)) return *transport;
  throw UsageError("--transport takes zeromq or shared, not " + quote(word));
}

std::vector<Option> launch_options() {
  return {
      {"launcher", "local|ssh|slurm",
       "Start all hosts here, those with `host` by ssh (default), or all by srun"},
      {"listen", "HOST:PORT", "Have every host connect there, by encrypted TCP; port 0 takes a free one"},
      {"ssh", "OPTION", "Pass an option to ssh, such as Port=2222; may be repeated", true},
      {"salloc", "OPTION", "Ask Slurm for a job with it, such as partition=long; may be repeated", true},
      {"srun", "OPTION", "Start each host in the job with it, such as gpus=1; may be repeated", true},
      {"connect-timeout", "SECONDS", "Give up on a host that has started and not connected (default 30)"},
      {"link-timeout", "SECONDS", "Give up on a TCP link that has been silent for so long (default 10)"},
      {"transport", "zeromq|shared",
       "Pass the windows of hosts on this machine by ZeroMQ (default), or shared memory"},
      {"restarts", "N", "Start hosts that die or are cut off again, up to N times in a run"},
      {"journal-limit", "MIB", "The most disk that a run's journal for --restarts may take (default 8192)"}};
}

LaunchOptions launch_options_of(const Arguments& arguments) {
  const LauncherKind kind = kind_of(arguments);
  const std::size_t simulations = arguments.whole("jobs", 1, limits::jobs).value_or(1);
  LaunchOptions launch{engine_context()};
  launch.transport = transport_of(arguments);
  launch.restarts = arguments.whole("restarts", 0, most_restarts).value_or(0);
  if (arguments.has("journal-limit") && !arguments.has("restarts"))
    throw UsageError("--journal-limit goes with --restarts N");
  launch.journal_mib = arguments.positive("journal-limit").value_or(launch.journal_mib);
  std::vector<std::string> salloc = passed_on(arguments, "salloc", kind == LauncherKind::slurm);
  // Without it, Slurm ends the whole job when one of its nodes fails.
  if (launch.restarts > 0 && !Allocation::surrounds_this_process())
    salloc.insert(salloc.begin(), "--no-kill");
  launch.launcher = std::make_shared<Launcher>(
      LauncherOptions{kind, passed_on(arguments, "ssh", kind == LauncherKind::ssh), salloc,
                      passed_on(arguments, "srun", kind == LauncherKind::slurm), simulations});
  if (const auto address = arguments.text("listen")) launch.listen = listen_address(*address, simulations);
  launch.connect_seconds = arguments.positive("connect-timeout").value_or(launch.connect_seconds);
  launch.link_seconds = arguments.positive("link-timeout").value_or(launch.link_seconds);
  if (launch.link_seconds < shortest_link_timeout || launch.link_seconds > longest_link_timeout)
    throw UsageError("--link-timeout takes from 1 to 86400 seconds");
  return launch;
}

}  // namespace aggsim::cli
