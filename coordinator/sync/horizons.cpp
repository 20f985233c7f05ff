#include "coordinator/sync/horizons.hpp"

#include <algorithm>
#include <map>

namespace aggsim::coordinator {
namespace {

// Counted in hosts and edges. Up to this cost, a full pass is far cheaper than a round trip.
constexpr std::size_t small_model = 48;
constexpr std::size_t credit_a_report = 8;
constexpr std::size_t hosts_passed_to = 4;

Tag moved_on(Tag tag, Duration delay) { return std::min(tag.after(delay), Tag::never()); }

Tag end_after(Tag sent, Duration delay) { return std::min(Tag::end_of(sent.time() + delay), Tag::never()); }

void lower(std::optional<Duration>& least, Duration delay) { least = std::min(least.value_or(delay), delay); }

}  // namespace

Horizons::Horizons(const Wiring& wiring) : hosts(wiring.hosts), solved(wiring.hosts) {
  std::map<std::pair<HostId, HostId>, std::optional<Duration>> least_delays;
  for (const Wiring::Output& output : wiring.outputs) {
    for (const Wiring::Route& route : output.routes)
      lower(least_delays[{output.host, route.host}], route.delay);
    if (!output.stop_delay) continue;
    lower(hosts[output.host].stop_delay, *output.stop_delay);
    lower(least_stop_delay, *output.stop_delay);
  }
  for (const auto& [ends, delay] : least_delays) {
    Host& to = hosts[ends.second];
    hosts[ends.first].edges.push_back({ends.second, static_cast<std::uint32_t>(to.sources.size()), *delay});
    to.least_delay_in = to.sources.empty() ? *delay : std::min(to.least_delay_in, *delay);
    to.sources.push_back(ends.first);
    to.bounds.add(Tag().after(*delay));
  }
  for (const Host& host : hosts) {
    pendings.add(Tag());
    stops.add(host.stop_delay ? end_after(Tag(), *host.stop_delay) : Tag::never());
  }
  pass_cost = hosts.size() + least_delays.size();
}

void Horizons::add_global_holders(std::vector<HostId>& out) const {
  pendings.each_least([&](HostId host) { out.push_back(host); });
}

// Nothing is sent before global time. With that floor, whoever holds it can always work.
Tag Horizons::horizon(HostId host) const {
  return std::max(hosts[host].bounds.least(), moved_on(global(), hosts[host].least_delay_in));
}

Tag Horizons::stop_cap(HostId host) const {
  if (!least_stop_delay) return Tag::never();
  return std::max(stops.least_without(host), end_after(global(), *least_stop_delay));
}

std::optional<HostId> Horizons::bounded_by(HostId host) const {
  if (stop_cap(host) < horizon(host) && stops.least_item() != host) return stops.least_item();
  if (hosts[host].bounds.least().is_never()) return std::nullopt;
  return hosts[host].sources[hosts[host].bounds.least_item()];
}

void Horizons::raise(HostId host, Tag earliest, std::vector<HostId>& risen) {
  Host& sender = hosts[host];
  const Tag sends_from = std::max(std::min(earliest, driver_tag), sender.quiet_until);
  if (sends_from <= sender.sends_from) return;
  sender.sends_from = sends_from;
  if (sender.stop_delay) stops.set(host, end_after(sends_from, *sender.stop_delay));
  for (const Edge& edge : sender.edges) {
    TagHeap& bounds = hosts[edge.to].bounds;
    const Tag before = bounds.least();
    bounds.set(edge.slot, moved_on(sends_from, edge.delay));
    if (bounds.least() > before) risen.push_back(edge.to);
  }
}

void Horizons::pass_on(HostId reporter, std::vector<HostId>& risen) {
  credit += credit_a_report;
  if (pass_cost <= small_model || credit >= pass_cost) return recompute(risen);
  const auto pass_through = [&](HostId host) { raise(host, std::min(pending(host), horizon(host)), risen); };
  const std::size_t first = risen.size();
  pass_through(reporter);
  for (std::size_t i = first; i < std::min(risen.size(), first + hosts_passed_to); ++i)
    pass_through(risen[i]);
}

void Horizons::recompute(std::vector<HostId>& risen) {
  credit = 0;
  solve(std::nullopt);
  for (HostId host = 0; host < hosts.size(); ++host) {
    raise(host, solved[host], risen);
    // Its stop cap may have risen too.
    if (least_stop_delay) risen.push_back(host);
  }
}

Tag Horizons::open_horizon(HostId host) {
  if (pass_cost > small_model || hosts[host].edges.empty() || hosts[host].sources.empty()) return Tag();
  solve(host);
  return solved[host];
}

// Dijkstra's method. A promise of quiet only ever delays a path, so the method still holds.
void Horizons::solve(std::optional<HostId> silent) {
  for (HostId host = 0; host < hosts.size(); ++host) {
    solved[host] = host == silent ? Tag::never() : pending(host);
    if (!solved[host].is_never() && !hosts[host].edges.empty()) frontier.emplace_back(solved[host], host);
  }
  const auto later = [](const auto& a, const auto& b) { return a.first > b.first; };
  std::ranges::make_heap(frontier, later);
  while (!frontier.empty()) {
    std::ranges::pop_heap(frontier, later);
    const auto [earliest, host] = frontier.back();
    frontier.pop_back();
    if (earliest > solved[host] || host == silent) continue;
    const Tag sends_from = std::max(earliest, hosts[host].quiet_until);
    for (const Edge& edge : hosts[host].edges) {
      const Tag arrival = moved_on(sends_from, edge.delay);
      if (arrival >= solved[edge.to]) continue;
      solved[edge.to] = arrival;
      frontier.emplace_back(arrival, edge.to);
      std::ranges::push_heap(frontier, later);
    }
  }
}

}  // namespace aggsim::coordinator
