#include "coordinator/hosts/pending_hosts.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace aggsim::coordinator {
namespace {

constexpr const char* hello_comes_first = "its first message must be a Hello, numbered 1";

bool is_unstarted(const Host& host) { return host.remote && !host.remote->has_started(); }

// A step that waits for Slurm in a restart is waiting for a node that is gone.
bool is_untimed(const Host& host) {
  return host.spec.start == Start::attached || (host.remote && host.remote->is_queued() && !host.hello);
}

}  // namespace

Host* PendingHosts::accept(Listener& listener, const Listener::Incoming& incoming) {
  wire::Channel channel;
  v1::Envelope first;
  try {
    channel.decode(incoming.frame.to_string_view(), first);
    if (!incoming.whole || !first.has_hello()) throw Error("it is no Hello");
  } catch (const Error&) {
    if (garbled.size() < by_name.size() && std::ranges::count(garbled, incoming.peer) == 0)
      garbled.push_back(incoming.peer);
    return nullptr;
  }
  const auto refuse = [&](const std::string& why) {
    v1::Envelope answer;
    answer.mutable_failure()->set_what(why);
    listener.send(incoming.peer, wire::Channel().encode(answer));
    return nullptr;
  };
  const auto found = by_name.find(first.hello().host());
  if (found == by_name.end())
    return refuse("this run is not waiting for a host named " + quote(first.hello().host()) +
                  "; has one joined already?");
  Host& host = *found->second;
  if (first.hello().token() != host.token) return refuse("the token in Hello is not that of this run");

  by_name.erase(found);
  host.peer = incoming.peer;
  host.channel = channel;
  host.hello = std::move(*first.mutable_hello());
  if (host.segment) host.segment->close_file();
  if (!host.hello->has_segment()) host.segment.reset();
  if (std::ranges::count(garbled, host.peer) > 0) host.fail_as_malformed(hello_comes_first);
  if (by_name.empty()) garbled.clear();
  if (host.hello->version() != wire::protocol_version) {
    host.fail(
        fmt::format("speaks version {} of the protocol, and this aggsim version {}; use one release for both",
                    host.hello->version(), wire::protocol_version));
  }
  if (host.hello->types().empty() && host.hello->type_sets().empty())
    host.fail_as_malformed("its Hello names no type");
  return &host;
}

void PendingHosts::remove(const Host& host) {
  const auto found = by_name.find(host.spec.name);
  if (found != by_name.end() && found->second == &host) by_name.erase(found);
}

Host& PendingHosts::most_urgent() const {
  const auto by_urgency = [](const auto& entry) {
    return std::pair(is_untimed(*entry.second), entry.second->started);
  };
  return *std::ranges::min_element(by_name, {}, by_urgency)->second;
}

void PendingHosts::check_timeouts(double connect_seconds) const {
  const Host& slowest = most_urgent();
  if (garbled.size() >= by_name.size()) slowest.fail_as_malformed(hello_comes_first);
  if (is_untimed(slowest) || seconds_between(slowest.started, MachineClock::now()) <= connect_seconds) return;
  const bool unstarted = is_unstarted(slowest);
  slowest.fail(fmt::format("has not {} in {} s (--connect-timeout){}; {}",
                           unstarted ? "started" : "connected", connect_seconds, slowest.address_advice(),
                           unstarted ? "does ssh reach that machine?" : "is it an aggsim host?"),
               slowest.remote ? Loss::cut_off : Loss::none);
}

void PendingHosts::show(Progress& progress) const {
  const Host& slowest = most_urgent();
  const bool unstarted = is_unstarted(slowest);
  const char* step = slowest.spec.start == Start::attached ? "be attached" : unstarted ? "start" : "connect";
  const std::string others = by_name.size() > 1 ? fmt::format(", and for {} more", by_name.size() - 1) : "";
  progress.waiting(fmt::format("waiting for {} to {}{}", quote(slowest.spec.name), step, others),
                   slowest.started);
}

}  // namespace aggsim::coordinator
