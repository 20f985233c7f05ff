// How hosts join a fleet, and how they leave it.
#include <fmt/format.h>

#include <algorithm>
#include <map>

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

}  // namespace

Fleet::Fleet(const LaunchOptions& launch)
    : options(launch), vigil(launch.link_seconds), listener(scratch.folder()) {
  socket_watches.push_back(poller.watch(listener.message_descriptor(), &listener));
  socket_watches.push_back(poller.watch(listener.event_descriptor(), &by_connection));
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
  make_room(fresh);
  await_hellos(std::move(fresh));
}

void Fleet::await_hellos(std::vector<Member*> unstarted) {
  v1::Envelope early;
  Progress progress;
  while (!awaited.empty() || !unstarted.empty()) {
    std::erase_if(unstarted, [&](Member* member) { return !interrupted() && start(*member); });
    if (interrupted()) throw Interrupted();
    if (const std::optional<HostId> sender = receive(early))
      malformed(*sender, wire::name_of(early) + " came before Setup");
    if (!awaited.empty()) check_latecomers(progress);
  }
  garbled.clear();
}

void Fleet::check_latecomers(Progress& progress) {
  const auto is_untimed = [](const Member& member) {
    return member.spec.start == Start::attached || (member.remote && member.remote->is_queued());
  };
  const auto by_urgency = [&](const auto& entry) {
    return std::pair(is_untimed(*entry.second), entry.second->started);
  };
  Member& slowest = *std::ranges::min_element(awaited, {}, by_urgency)->second;
  if (garbled.size() >= awaited.size()) malformed(slowest.id, hello_comes_first);
  const bool unstarted = slowest.remote && !slowest.remote->has_started();
  if (!is_untimed(slowest) &&
      seconds_between(slowest.started, MachineClock::now()) > options.connect_seconds) {
    blame(slowest,
          fmt::format("has not {} in {} s (--connect-timeout){}; {}", unstarted ? "started" : "connected",
                      options.connect_seconds, address_advice(slowest),
                      unstarted ? "does ssh reach that machine?" : "is it an aggsim host?"));
  }
  if (!progress.due()) return;
  const char* step = slowest.spec.start == Start::attached ? "be attached" : unstarted ? "start" : "connect";
  const std::string others = awaited.size() > 1 ? fmt::format(", and for {} more", awaited.size() - 1) : "";
  progress.waiting(fmt::format("waiting for {} to {}{}", quote(slowest.spec.name), step, others),
                   slowest.started);
}

std::string Fleet::address_advice(const Member& member) {
  if (member.hello || !member.remote || !member.remote->has_started()) return "";
  return fmt::format(" (it was to connect to {}; --listen HOST:PORT sets another address)",
                     member.remote->address());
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
  if (found == awaited.end())
    return turn_away("this run is not waiting for a host named " + quote(first.hello().host()) +
                     "; has one joined already?");
  if (first.hello().token() != found->second->token)
    return turn_away("the token in Hello is not that of this run");

  Member& member = *found->second;
  awaited.erase(found);
  // An earlier connection may have had the same number.
  note_closed_connections();
  by_connection[incoming.connection()] = &member;
  listener.admit(incoming.connection());
  wire::make_room_for_windows(incoming.connection());
  if (member.spec.start == Start::attached) {
    member.machine = incoming.origin();
    console::say(fmt::format("{} has been attached, from {}", quote(member.spec.name), member.machine));
  }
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
    retire(*member);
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
