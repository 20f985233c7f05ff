#pragma once

#include <aggsim/error.hpp>
#include <aggsim/time.hpp>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "coordinator/common/context.hpp"
#include "coordinator/launch/launcher.hpp"
#include "coordinator/sync/wiring.hpp"
#include "coordinator/transport/address.hpp"
#include "proto/core/window.hpp"
#include "proto/wire/liveness_monitor.hpp"

namespace aggsim::wire {
class EmbeddedHost;
}

namespace aggsim::coordinator {

// The executable of the standard types.
inline constexpr const char* standard_host = "aggsim-host";

enum class Start { here, remote, attached, embedded };

// A process that a run needs.
struct HostSpec {
  std::string name;  // Unique in the run.
  std::vector<std::string> command;
  std::string folder;
  Start start = Start::here;
  std::string machine;                   // For a remote one. Slurm chooses if it is empty.
  std::vector<std::string> environment;  // "NAME=value".

  friend auto operator<=>(const HostSpec&, const HostSpec&) = default;
};

// The standard types that can run in the coordinator's own process, and how to make a host of them.
struct EmbeddedTypes {
  std::set<std::string> names;
  std::function<std::unique_ptr<wire::EmbeddedHost>()> make_host;
};

inline constexpr std::uint32_t most_restarts = 1'000'000;

// What carries the windows of hosts on this machine.
enum class Transport { zeromq, shared };
// In any letter case.
std::optional<Transport> transport_named(std::string_view word);

// How hosts are started and watched.
struct LaunchOptions {
  EngineContext context;
  double connect_seconds = 30;                       // From a host's start to its Hello.
  double link_seconds = wire::default_link_seconds;  // Of silence, after which a TCP link counts as cut.
  std::optional<TcpAddress> listen;                  // With it, every host connects by TCP.
  Transport transport = Transport::zeromq;
  std::shared_ptr<Launcher> launcher = std::make_shared<Launcher>();
  EmbeddedTypes embedded;         // A host that needs no others is embedded.
  bool threads_reserved = false;  // See reserve_threads.
  std::uint32_t restarts = 0;     // Of all hosts together, in one run.
  double journal_mib = 8192;
};

struct RestartReport {
  std::uint32_t restarts = 0;
  std::string warning;  // If the run went on unprotected.
};

// How a host was lost: by its own exit or crash, by a signal such as others send, or with its connection.
enum class Loss { none, crashed, killed, cut_off };

// A host has died, broken the protocol, or sent a Failure.
struct HostFault : Error {
  HostFault(HostId which, const std::string& what) : Error(what), host(which) {}

  HostId host;
  // Whether the text is the host's own. If not, it follows the host's name: "exited with status 3".
  bool reported = false;
  std::string aggregate;
  std::optional<Tag> tag;
  std::vector<std::string> looping;
  std::optional<std::uint32_t> sender;  // The rank of the aggregate whose signal it could not parse.
  std::uint64_t entity = 0;             // The id of the one that it was dealing with, if any.
  std::string origin;                   // Where that came from, if it is known.
  std::string last_output;              // Lines, each beginning with a line break.
  std::optional<Report> progress;       // What it sent in the window in which it failed, if it said.
  Loss loss = Loss::none;
  std::string why_final;  // Why a lost host was not restarted, if restarts were asked for.
  Signals last_input;     // At most one: the last that a lost host was given up to `tag`.
};

}  // namespace aggsim::coordinator
