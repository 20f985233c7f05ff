#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "coordinator/model/placement.hpp"
#include "proto/core/digraph.hpp"

namespace aggsim::coordinator {
namespace {

// The links of a loop of hosts, in order.
using Loop = std::vector<const LinkSpec*>;

class Diagnosis {
 public:
  Diagnosis(const Model& model, const std::vector<HostPlan>& hosts)
      : model(model), hosts(hosts), host_of(hosts_of_aggregates(model, hosts)) {
    for (const LinkSpec& link : model.links) note(link);
  }

  // The cause with the least delay, since that is how wide the windows can be.
  std::string explain() const {
    const Loop loop = tightest_loop();
    Duration delay;
    for (const LinkSpec* link : loop) delay += link->delay;
    if (stop != nullptr && (loop.empty() || stop->delay < delay)) return explain_stop();
    return loop.empty() ? "" : explain_loop(loop, delay);
  }

 private:
  void note(const LinkSpec& link) {
    const std::optional<std::uint32_t> from = host_of[link.from.aggregate];
    if (!from) return;
    if (!link.to) {
      if (hosts.size() > 1 && (stop == nullptr || link.delay < stop->delay)) stop = &link;
      return;
    }
    const std::optional<std::uint32_t> to = host_of[link.to->aggregate];
    if (!to || (from == to && hosts[*from].aggregates.size() > 1)) return;
    const LinkSpec*& least = between[{*from, *to}];
    if (least == nullptr || link.delay < least->delay) least = &link;
  }

  std::vector<std::uint32_t> loop_within(Duration longest_delay) const {
    Digraph graph(hosts.size());
    for (const auto& [ends, link] : between) {
      if (link->delay <= longest_delay) graph[ends.first].push_back(ends.second);
    }
    return find_loop(graph);
  }

  // A loop whose longest delay is the least.
  Loop tightest_loop() const {
    std::vector<Duration> delays;
    delays.reserve(between.size());
    for (const auto& [ends, link] : between) delays.push_back(link->delay);
    std::ranges::sort(delays);
    delays.erase(std::unique(delays.begin(), delays.end()), delays.end());
    const auto least =
        std::ranges::partition_point(delays, [&](Duration delay) { return loop_within(delay).empty(); });
    if (least == delays.end()) return {};
    const std::vector<std::uint32_t> on_loop = loop_within(*least);
    Loop loop;
    for (std::size_t at = 0; at < on_loop.size(); ++at)
      loop.push_back(between.at({on_loop[at], on_loop[(at + 1) % on_loop.size()]}));
    return loop;
  }

  const HostPlan& sender(const LinkSpec& link) const { return hosts[*host_of[link.from.aggregate]]; }

  static std::string where(const LinkSpec& link) {
    const Place& place = link.from.place;
    return place.file ? fmt::format(" ({}:{})", place.file->path, place.line) : "";
  }

  std::string show(const Loop& loop) const {
    constexpr std::size_t most_shown = 8;
    std::string text;
    for (std::size_t at = 0; at < std::min(loop.size(), most_shown); ++at)
      text += sender(*loop[at]).name + " -> ";
    if (loop.size() > most_shown) text += fmt::format("({} more) -> ", loop.size() - most_shown);
    return text + sender(*loop.front()).name + where(*loop.back());
  }

  // Whether one process could serve all the hosts of the loop.
  bool can_be_joined(const Loop& loop) const {
    const auto own = std::ranges::find_if(
        loop, [&](const LinkSpec* link) { return !sender(*link).program.is_standard(); });
    const Program& program = sender(own != loop.end() ? **own : *loop.front()).program;
    return std::ranges::all_of(
        loop, [&](const LinkSpec* link) { return can_share(program, sender(*link).program); });
  }

  // Whether the loop comes from grouping alone: the links among its hosts' aggregates have none.
  bool is_made_by_grouping(const Loop& loop) const {
    std::vector<bool> on_loop(hosts.size());
    for (const LinkSpec* link : loop) on_loop[*host_of[link->from.aggregate]] = true;
    const auto is_on_loop = [&](const PortRef& port) {
      return host_of[port.aggregate] && on_loop[*host_of[port.aggregate]];
    };
    Digraph graph(model.aggregates.size());
    for (const LinkSpec& link : model.links) {
      if (link.to && is_on_loop(link.from) && is_on_loop(*link.to))
        graph[link.from.aggregate].push_back(link.to->aggregate);
    }
    return find_loop(graph).empty();
  }

  std::string remedy_for(const Loop& loop, Duration delay) const {
    const char* longer =
        delay == Duration() ? "give one of its links a delay" : "give its links longer delays";
    if (std::ranges::any_of(loop, [&](const LinkSpec* link) { return sender(*link).program.captured; }))
      return "A captured aggregate shares no process, so no group can hold the loop in a run with --capture.";
    if (is_made_by_grouping(loop)) {
      return "Grouping the two ends of a chain made this loop: put them in different groups, or what lies "
             "between in the same one.";
    }
    if (loop.size() == 1)
      return fmt::format(
          "Put the aggregate in a `group` with another, so that the link stays in its process, or {}.",
          longer);
    if (can_be_joined(loop)) {
      return fmt::format("Run with --group {}, give its aggregates one `group`, or {}.",
                         delay == Duration() ? "auto" : "all", longer);
    }
    return fmt::format(
        "Its aggregates cannot share a process: serve them from one executable, with the standard types if "
        "need be (serve_with_standard_types), give them one `host` and `env` and group them, or {}.",
        longer);
  }

  std::string explain_loop(const Loop& loop, Duration delay) const {
    const std::string effect =
        delay == Duration()
            ? "has no delay on its links, so each event on it takes a round trip between processes"
            : fmt::format(
                  "takes a round trip between processes for each {} of model time, the delay on its links",
                  model.clock.unit.show(delay));
    return fmt::format("The loop {} {}. {}", show(loop), effect, remedy_for(loop, delay));
  }

  // Whether grouping could join the stop link's sender to a host that feeds it.
  bool can_join_feeder() const {
    const std::uint32_t host = *host_of[stop->from.aggregate];
    return std::ranges::any_of(between, [&](const auto& entry) {
      const auto& [from, to] = entry.first;
      return to == host && from != host && entry.second->delay == Duration() &&
             can_share(hosts[host].program, hosts[from].program);
    });
  }

  std::string explain_stop() const {
    const bool instant = stop->delay == Duration();
    const char* grouping = instant && can_join_feeder() ? "auto" : "all";
    const bool can_group = std::ranges::any_of(hosts, [&](const HostPlan& host) {
      return &host != &sender(*stop) && can_share(sender(*stop).program, host.program);
    });
    return fmt::format(
        "The stop link {} -> run.stop{} {}, so no process may run {} ahead of it. {} the link a {}, or end "
        "the run by `until` instead.",
        port_name(model, stop->from), where(*stop),
        instant ? "has no delay" : "has a delay of " + model.clock.unit.show(stop->delay),
        instant ? "even one event" : "further than that",
        can_group ? fmt::format("Run with --group {}, give", grouping) : "Give",
        instant ? "delay" : "longer delay");
  }

  const Model& model;
  const std::vector<HostPlan>& hosts;
  std::vector<std::optional<std::uint32_t>> host_of;
  // For two hosts, the link with the least delay of those that go through the coordinator.
  std::map<std::pair<std::uint32_t, std::uint32_t>, const LinkSpec*> between;
  const LinkSpec* stop = nullptr;  // The one with the least delay.
};

}  // namespace

std::string advise_on_grouping(const Model& model, const std::vector<HostPlan>& hosts) {
  const std::vector<std::optional<std::uint32_t>> host_of = hosts_of_aggregates(model, hosts);
  for (const LinkSpec& link : model.links) {
    if (link.from.way != Way::request || !link.to || link.delay > Duration()) continue;
    const std::optional<std::uint32_t> from = host_of[link.from.aggregate];
    const std::optional<std::uint32_t> to = host_of[link.to->aggregate];
    if (!from || !to || from == to || !can_share(hosts[*from].program, hosts[*to].program)) continue;
    return fmt::format(
        "{} <-> {} crosses processes, so each request takes a round trip. For the same results much "
        "faster, run with --group auto, or give its aggregates one `group`.",
        port_name(model, link.from), port_name(model, *link.to));
  }
  return "";
}

std::string explain_round_trips(const Model& model, const std::vector<HostPlan>& hosts) {
  return Diagnosis(model, hosts).explain();
}

}  // namespace aggsim::coordinator
