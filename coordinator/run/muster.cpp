// How hosts join a fleet, and how they leave it.
#include <fmt/format.h>
#include <sys/random.h>

#include <algorithm>
#include <array>
#include <map>

#include "coordinator/launch/python.hpp"
#include "coordinator/run/console.hpp"
#include "coordinator/run/fleet.hpp"
#include "coordinator/run/interrupt.hpp"
#include "coordinator/run/progress.hpp"

namespace aggsim::coordinator {
namespace {

using namespace std::chrono_literals;

// A host that is told to go has this long, and as long again once it has been sent SIGTERM.
constexpr auto time_to_leave = 700ms;
constexpr const char* hello_comes_first = "its first message must be a Hello, numbered 1";

std::string new_token() {
  std::array<unsigned char, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) system_failure("cannot get random bytes", errno);
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

}  // namespace

Fleet::Fleet(const LaunchOptions& launch) : options(launch), token(new_token()), listener(scratch.folder()) {
  poller.watch(listener.message_descriptor(), &listener);
  poller.watch(listener.event_descriptor(), &by_connection);
  note_closed_connections();
}

Fleet::~Fleet() { dismiss(std::move(members)); }

void Fleet::muster(const std::vector<HostSpec>& specs) {
  std::map<HostSpec, std::unique_ptr<Member>> kept;
  std::vector<std::unique_ptr<Member>> leaving;
  for (auto& member : std::exchange(members, {})) {
    if (member->retired) {
      leaving.push_back(std::move(member));
    } else {
      kept[member->spec].swap(member);
    }
  }
  std::vector<Member*> fresh;
  for (const HostSpec& spec : specs) {
    auto found = kept.extract(spec);
    members.push_back(found ? std::move(found.mapped()) : std::make_unique<Member>(Member{spec}));
    members.back()->id = static_cast<HostId>(members.size() - 1);
    if (!found) fresh.push_back(members.back().get());
  }
  for (auto& [spec, member] : kept) leaving.push_back(std::move(member));
  dismiss(std::move(leaving));
  if (fresh.empty()) return;
  reserve_descriptors(fresh.size());
  for (Member* member : fresh) {
    if (interrupted()) throw Interrupted();
    start(*member);
  }
  await_hellos();
}

void Fleet::start(Member& member) {
  const HostSpec& spec = member.spec;
  const Command command{spec.command,
                        spec.folder,
                        {fmt::format("{}={}", wire::address_variable, listener.address()),
                         fmt::format("{}={}", wire::host_variable, spec.name),
                         fmt::format("{}={}", wire::token_variable, token),
                         fmt::format("{}={}", wire::scratch_variable, scratch.folder())}};
  try {
    member.process = std::make_unique<Process>(
        with_python(command), scratch.group(),
        [name = spec.name](std::string_view line) { console::say(fmt::format("[{}] {}", name, line)); });
  } catch (const Error& error) {
    blame(member, fmt::format("did not start ({})", error.what()));
  }
  poller.watch(member.process->output(), &member);
  member.started = MachineClock::now();
  awaited[spec.name] = &member;
}

void Fleet::await_hellos() {
  v1::Envelope early;
  Progress progress;
  while (!awaited.empty()) {
    if (interrupted()) throw Interrupted();
    if (const std::optional<HostId> sender = receive(early))
      malformed(*sender, wire::name_of(early) + " came before Setup");
    if (awaited.empty()) break;
    const auto by_start = [](const auto& entry) { return entry.second->started; };
    Member& slowest = *std::ranges::min_element(awaited, {}, by_start)->second;
    if (garbled.size() >= awaited.size()) malformed(slowest.id, hello_comes_first);
    if (seconds_between(slowest.started, MachineClock::now()) > options.connect_seconds) {
      blame(slowest, fmt::format("has not connected in {} s (--connect-timeout); is it an aggsim host?",
                                 options.connect_seconds));
    }
    if (progress.due())
      progress.waiting(fmt::format("waiting for {} to connect", quote(slowest.spec.name)), slowest.started);
  }
  garbled.clear();
}

void Fleet::turn_away(const std::string& why) {
  v1::Envelope answer;
  answer.mutable_failure()->set_what(why);
  listener.send(incoming.peer, wire::Channel().seal(answer));
}

void Fleet::greet() {
  wire::Channel channel;
  v1::Envelope first;
  try {
    channel.open(incoming.frame, first);
    if (!incoming.whole || !first.has_hello()) throw Error("it is no Hello");
  } catch (const Error&) {
    if (garbled.size() < awaited.size() && std::ranges::count(garbled, incoming.peer) == 0)
      garbled.push_back(incoming.peer);
    return;
  }
  const auto found = awaited.find(first.hello().host());
  if (first.hello().token() != token) return turn_away("the token in Hello is not that of this run");
  if (found == awaited.end())
    return turn_away("this run is not waiting for a host named " + quote(first.hello().host()));

  Member& member = *found->second;
  awaited.erase(found);
  // An earlier connection may have had the same number.
  note_closed_connections();
  by_connection[incoming.connection()] = &member;
  by_peer[member.peer = incoming.peer] = &member;
  member.channel = channel;
  member.hello = std::move(*first.mutable_hello());
  if (std::ranges::count(garbled, member.peer) > 0) malformed(member.id, hello_comes_first);
  if (member.hello->version() != wire::protocol_version) {
    blame(
        member,
        fmt::format("speaks version {} of the protocol, and this aggsim version {}; use one release for both",
                    member.hello->version(), wire::protocol_version));
  }
  if (member.hello->types().empty()) malformed(member.id, "its Hello names no type");
}

void Fleet::dismiss(std::vector<std::unique_ptr<Member>> leaving) {
  if (leaving.empty()) return;
  v1::Envelope goodbye;
  goodbye.mutable_goodbye();
  for (const auto& member : leaving) {
    member->retired = true;
    by_peer.erase(member->peer);
    const bool told = member->hello && listener.send(member->peer, member->channel.seal(goodbye));
    if (!told && member->process) member->process->terminate();
  }
  std::erase_if(by_connection, [](const auto& entry) { return entry.second->retired; });
  std::erase_if(leaving, [](const auto& member) { return !member->process; });
  auto deadline = MachineClock::now() + time_to_leave;
  for (const auto& member : leaving) {
    if (!member->process->wait_until(deadline)) member->process->terminate();
  }
  deadline += time_to_leave;
  for (const auto& member : leaving) member->process->wait_until(deadline);
}

}  // namespace aggsim::coordinator
