#include "coordinator/capture/lone_host.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>

#include "coordinator/hosts/host_spec.hpp"
#include "coordinator/launch/python.hpp"

namespace aggsim::coordinator::capture {
namespace {

using namespace std::chrono_literals;

constexpr int longest_poll_ms = 20;
// The end of a connection can be seen a moment before its last message, and before the process's exit.
constexpr auto time_for_last_answer = 50ms;
constexpr auto time_to_exit = 1s;

}  // namespace

LoneHost::LoneHost(const std::string& name, Command command, bool has_terminal, const EngineContext& engine)
    : context(engine),
      interactive(has_terminal),
      listener(scratch.folder()),
      // The socket lies in a private folder, so the token need not be a secret.
      info{listener.address(), name, "replay"} {
  command = with_python(std::move(command), context.programs);
  std::ranges::copy(info.variables(), std::back_inserter(command.environment));
  command.environment.push_back(fmt::format("{}={}", wire::scratch_variable, scratch.folder()));
  command.environment.push_back("AGGSIM_TREE=" +
                                std::filesystem::path(context.programs).parent_path().string());
  process = spawn(command, {interactive ? STDIN_FILENO : -1, STDOUT_FILENO, STDERR_FILENO},
                  interactive ? getpgrp() : scratch.group());
}

LoneHost::~LoneHost() { end_process(); }

bool LoneHost::has_exited() {
  if (int value = 0; !status && waitpid(process, &value, WNOHANG) == process) status = value;
  return status.has_value();
}

bool LoneHost::exits_within(std::chrono::milliseconds longest) {
  for (const auto deadline = Clock::now() + longest; !has_exited() && Clock::now() < deadline;)
    poll(nullptr, 0, 1);
  return has_exited();
}

void LoneHost::end_process() {
  for (const int signal : {SIGTERM, SIGKILL}) {
    if (has_exited()) return;
    kill(process, signal);
    exits_within(time_to_exit);
  }
}

// Gives whether `incoming` is a message of the accepted connection.
bool LoneHost::take_message() {
  while (listener.receive(incoming)) {
    if (incoming.peer == peer) return true;
    if (!newcomer) newcomer = std::exchange(incoming, {});
  }
  return false;
}

void LoneHost::wait() {
  context.throw_if_interrupted();
  while (const std::optional<int> closed = listener.closed()) is_closed = is_closed || closed == connection;
  std::array<pollfd, 2> watched{
      {{listener.message_descriptor(), POLLIN, 0}, {listener.event_descriptor(), POLLIN, 0}}};
  poll(watched.data(), watched.size(), longest_poll_ms);
  // Ctrl-C at the terminal is left to the process. If that ends by it, so does the replay.
  if (has_exited() && interactive && WIFSIGNALED(*status) && WTERMSIG(*status) == SIGINT) throw Interrupted();
}

std::optional<v1::Hello> LoneHost::accept() {
  const std::chrono::duration<double> longest(LaunchOptions().connect_seconds);
  for (const auto start = Clock::now();; wait()) {
    while (take_message()) {
    }
    if (newcomer) break;
    if (status) return std::nullopt;
    if (!interactive && Clock::now() - start > longest)
      throw HostLost(fmt::format("has not connected in {} s; after \"--\", a command has no time limit",
                                 longest.count()));
  }
  // An earlier connection may have had the same number.
  while (listener.closed()) {
  }
  incoming = *std::exchange(newcomer, std::nullopt);
  peer = incoming.peer;
  connection = incoming.connection();
  is_closed = false;
  channel = {};
  wire::enlarge_send_buffer(connection);
  if (!answer_of_kind(v1::Envelope::kHello).has_hello())
    throw HostLost("failed before it said Hello: " + answer.failure().what());
  if (answer.hello().version() != wire::protocol_version) {
    throw HostLost(fmt::format("speaks version {} of the protocol, and this aggsim version {}",
                               answer.hello().version(), wire::protocol_version));
  }
  return answer.hello();
}

void LoneHost::tell(v1::Envelope& message) {
  if (!listener.send(peer, channel.encode(message))) is_closed = true;
}

v1::Envelope& LoneHost::answer_of_kind(v1::Envelope::BodyCase wanted) {
  try {
    if (!incoming.whole) throw Error("it has more than one frame");
    channel.decode(incoming.frame.to_string_view(), answer);
    if (answer.body_case() != wanted && !answer.has_failure())
      throw Error(wire::name_of(answer) + " came out of turn");
  } catch (const Error& error) {
    throw HostLost(fmt::format("sent a malformed message ({})", error.what()));
  }
  return answer;
}

v1::Envelope& LoneHost::ask(v1::Envelope& question, v1::Envelope::BodyCase wanted) {
  context.throw_if_interrupted();
  tell(question);
  for (std::optional<Clock::time_point> lost; !take_message(); wait()) {
    if (!lost && (is_closed || status || newcomer)) lost = Clock::now();
    if (!lost || Clock::now() - *lost < time_for_last_answer) continue;
    // A debugger outlives its program, and its own status says nothing of that.
    if (status && (*status != 0 || !interactive)) throw HostLost(describe_exit(*status));
    if (status || newcomer || Clock::now() - *lost > time_to_exit) throw HostLost("ended");
  }
  return answer_of_kind(wanted);
}

void LoneHost::dismiss() {
  v1::Envelope goodbye;
  goodbye.mutable_goodbye();
  if (!peer.empty()) tell(goodbye);
  if (!interactive && !exits_within(time_to_exit)) end_process();
}

}  // namespace aggsim::coordinator::capture
