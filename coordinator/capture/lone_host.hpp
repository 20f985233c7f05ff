#pragma once

#include <aggsim/error.hpp>
#include <chrono>

#include "coordinator/common/context.hpp"
#include "coordinator/launch/scratch.hpp"
#include "coordinator/launch/spawn.hpp"
#include "coordinator/transport/listener.hpp"
#include "proto/wire/connection_info.hpp"

namespace aggsim::coordinator::capture {

// The host has died or broken the protocol. The text follows its name.
struct HostLost : Error {
  using Error::Error;
};

// The one process of a replay. Unlike the hosts of a run, it writes straight to this process's output, and it
// may be a debugger, which holds its program for any time and may start it several times.
// Methods that wait throw Interrupted.
class LoneHost {
 public:
  // With `has_terminal` it also gets standard input and the terminal's signals, and no time limit. Throws
  // Error if it cannot be started.
  LoneHost(const std::string& name, Command command, bool has_terminal, const EngineContext& engine);
  LoneHost(const LoneHost&) = delete;
  LoneHost& operator=(const LoneHost&) = delete;
  ~LoneHost();

  // Waits for the next connection's Hello. Empty once the process has ended. Throws HostLost.
  std::optional<v1::Hello> accept();
  void tell(v1::Envelope& message);
  // The answer is a Failure, or else of the kind that is wanted. Throws HostLost.
  v1::Envelope& ask(v1::Envelope& question, v1::Envelope::BodyCase wanted);
  // Ends the connection. A process without the terminal is ended too.
  void dismiss();

  // "exited with status 3", once `accept` has given nothing.
  std::string describe_ending() const { return describe_exit(*status); }

 private:
  using Clock = std::chrono::steady_clock;

  bool take_message();
  void wait();
  bool has_exited();
  bool exits_within(std::chrono::milliseconds longest);
  void end_process();
  v1::Envelope& answer_of_kind(v1::Envelope::BodyCase wanted);

  const EngineContext& context;
  bool interactive;
  Scratch scratch;
  Listener listener;
  wire::ConnectionInfo info;
  pid_t process = 0;
  std::optional<int> status;  // As waitpid gives it.

  Listener::Incoming incoming;
  std::optional<Listener::Incoming>
      newcomer;  // The first message of a connection that is yet to be accepted.
  std::string peer;
  int connection = -1;
  bool is_closed = false;
  wire::Channel channel;
  v1::Envelope answer;
};

}  // namespace aggsim::coordinator::capture
