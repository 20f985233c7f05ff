#include "coordinator/watch/frame_collector.hpp"

#include "coordinator/hosts/replies.hpp"
#include "coordinator/simulation/stuck_entities.hpp"
#include "coordinator/watch/read_view.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::coordinator {
namespace {

constexpr std::chrono::milliseconds time_to_give_view{2000};
// Shared out among the hosts, by their numbers of aggregates.
constexpr std::size_t all_moves_remembered = 50'000;
constexpr std::size_t fewest_moves_remembered = 100;

}  // namespace

FrameCollector::FrameCollector(const Model& running, const Binding& bound, HostSet& hosts)
    : model(running), deployment(bound.deployment), links(bound.links), host_set(hosts) {
  for (HostId host = 0; host < host_set.size(); ++host) {
    if (!host_set.can(host, v1::VIEWS)) routed.try_emplace(host, deployment, host, moves_to_remember(host));
  }
}

RunOutline FrameCollector::outline() const {
  RunOutline outline{.link_outputs = std::vector<std::uint32_t>(model.links.size())};
  std::map<const PortSet*, std::shared_ptr<std::vector<RunOutline::Output>>> known;
  for (const PlacedAggregate& placed : deployment.aggregates) {
    auto& outputs = known[placed.ports];
    if (!outputs) {
      outputs = std::make_shared<std::vector<RunOutline::Output>>();
      for (const PortInfo& port : placed.ports->outputs.ports)
        outputs->push_back({port.name, port.unit, port.kind->is_entity()});
    }
    outline.aggregates.push_back({placed.type, outputs});
  }
  for (const Links::Output& output : links.outputs) {
    for (const std::size_t link : output.links) outline.link_outputs[link] = output.port;
  }
  return outline;
}

void FrameCollector::note_inputs(HostId host, const Signals& signals) {
  if (const auto found = routed.find(host); found != routed.end()) found->second.note_inputs(signals);
}

void FrameCollector::note_outputs(HostId host, const Signals& signals) {
  if (const auto found = routed.find(host); found != routed.end()) found->second.note_outputs(signals);
}

std::uint32_t FrameCollector::moves_to_remember(HostId host) const {
  const std::size_t members = deployment.hosts[host].plan.aggregates.size();
  return std::max(all_moves_remembered * members / model.aggregates.size(), fewest_moves_remembered);
}

Frame FrameCollector::empty_frame(Time time, Focus focus, bool is_last) const {
  Frame frame{time, std::move(focus), is_last};
  frame.aggregates.assign(model.aggregates.size(), {.time = time, .is_in_full = is_last});
  for (const std::uint32_t aggregate : frame.focus.aggregates) frame.aggregates[aggregate].is_in_full = true;
  return frame;
}

v1::Envelope FrameCollector::request_for(HostId host, const Frame& frame) const {
  v1::Envelope request;
  wire::write(frame.time, *request.mutable_snapshot()->mutable_time());
  if (routed.contains(host)) return request;
  v1::View& view = *request.mutable_snapshot()->mutable_view();
  const std::vector<std::uint32_t>& members = deployment.hosts[host].plan.aggregates;
  for (std::uint32_t place = 0; place < members.size() && !frame.is_last; ++place) {
    if (frame.aggregates[members[place]].is_in_full) view.add_aggregates(place);
  }
  view.mutable_entities()->Add(frame.focus.entities.begin(), frame.focus.entities.end());
  view.set_locate_entities(deployment.may_deadlock);
  view.set_is_last(frame.is_last);
  view.set_remembered_moves(moves_to_remember(host));
  return request;
}

void FrameCollector::read(HostId host, v1::Results& results, Frame& frame) {
  const std::vector<std::uint32_t>& members = deployment.hosts[host].plan.aggregates;
  if (static_cast<std::size_t>(results.aggregates_size()) != members.size())
    throw Error("its Results do not match its Setup");
  for (auto message = results.mutable_aggregates()->begin(); const std::uint32_t index : members) {
    v1::Results::Aggregate& said = *message++;
    read_statistics(said, frame.aggregates[index]);
    if (routed.contains(host)) continue;
    read_view(said, model.aggregates[index].name, *deployment.aggregates[index].ports, frame.focus.entities,
              frame.aggregates[index]);
    if (!whereabouts.empty()) whereabouts[index].Swap(said.mutable_whereabouts());
  }
}

std::optional<HostFault> FrameCollector::ask(const std::vector<bool>& unavailable,
                                             std::optional<HostId> failed, Frame& frame) {
  Replies replies(host_set, v1::Envelope::kResults, "to show its state");
  for (HostId host = 0; host < host_set.size(); ++host) {
    // Only a host with VIEWS expects a Snapshot before its first window.
    const bool can_say = !routed.contains(host) || (has_begun && host_set.can(host, v1::SNAPSHOTS));
    if (!can_say || unavailable[host]) continue;
    v1::Envelope request = request_for(host, frame);
    host_set.send(host, request);
    replies.expect(host);
  }
  has_begun = true;
  for (auto& [host, signals] : routed) signals.add_to(frame);
  if (failed) replies.give_up_on(*failed);
  const auto take = [&](HostId host, v1::Envelope& envelope) {
    read(host, *envelope.mutable_results(), frame);
  };
  for (std::optional<HostFault> fault;;) {
    try {
      if (!replies.collect(take, time_to_give_view)) host_set.context().throw_if_interrupted();
      return fault;
    } catch (const HostFault& one) {
      replies.give_up_on(one.host);
      if (!fault) fault = one;
    }
  }
}

void FrameCollector::find_deadlock(Frame& frame) const {
  RunResult found{.clock = model.clock, .ending = Ending::until, .end = frame.time};
  examine_entities(model, deployment, links, whereabouts, found);
  frame.deadlock = std::move(found.deadlock);
  frame.warnings = std::move(found.warnings);
}

Frame FrameCollector::take(Time time, Focus focus, bool is_last) {
  Frame frame = empty_frame(time, std::move(focus), is_last);
  whereabouts.assign(deployment.may_deadlock ? model.aggregates.size() : 0, {});
  if (std::optional<HostFault> fault = ask(std::vector<bool>(host_set.size()), {}, frame))
    throw std::move(*fault);
  find_deadlock(frame);
  return frame;
}

Frame FrameCollector::take_after(const HostFault& fault, Time time, const std::vector<bool>& unavailable,
                                 const Frame& before) {
  Frame frame = empty_frame(time, before.focus, true);
  whereabouts.clear();
  ask(unavailable, fault.host, frame);
  if (v1::Results results; fault.progress && !fault.progress->last_view.empty()) {
    if (results.ParseFromString(fault.progress->last_view)) read(fault.host, results, frame);
  }
  for (std::size_t index = 0; index < frame.aggregates.size(); ++index) {
    if (!frame.aggregates[index].has_statistics && !routed.contains(deployment.aggregates[index].host))
      frame.aggregates[index] = before.aggregates[index];
  }
  frame.deadlock = before.deadlock;
  return frame;
}

}  // namespace aggsim::coordinator
