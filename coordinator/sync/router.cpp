#include "coordinator/sync/router.hpp"

#include "coordinator/sync/protocol_violation.hpp"
#include "proto/core/entity_ids.hpp"
#include "proto/core/loans.hpp"

namespace aggsim::coordinator {
namespace {

constexpr std::size_t trace_batch_bytes = 64 << 10;

void convert_payload(const Conversion& conversion, std::string_view payload, const Wiring::Output& output,
                     std::string& converted) {
  converted.clear();
  try {
    conversion.append_converted(payload, converted);
  } catch (const Error&) {
    const std::string type = conversion.of_array ? "aggsim.v1.Reals" : "aggsim.v1.Real";
    throw ProtocolViolation(ProtocolViolation::Rule::form, "sent a malformed signal (it is no " + type + ")",
                            output.sender);
  }
}

}  // namespace

Router::Router(const Wiring& wiring, TraceSink trace_sink)
    : outputs(wiring.outputs),
      output_of_port(wiring.hosts),
      mailboxes(wiring.hosts),
      backlogs(wiring.hosts),
      trace(std::move(trace_sink)) {
  for (std::uint32_t index = 0; index < outputs.size(); ++index) {
    const Wiring::Output& output = outputs[index];
    std::vector<std::uint32_t>& ports = output_of_port[output.host];
    if (ports.size() <= output.port) ports.resize(output.port + 1, unreported);
    ports[output.port] = index;
    first_lane.push_back(lanes.size());
    for (const Wiring::Route& route : output.routes)
      lanes.emplace_back(output.host, output.sender, route.input);
    if (trace && output.traced) lanes.emplace_back(output.host, output.sender, index);
    if (!output.grants_loans) continue;
    auto& routes = borrowers[index];
    for (std::size_t route = 0; route < output.routes.size(); ++route)
      routes.emplace(output.routes[route].receiver, route);
  }
}

inline std::span<const Wiring::Route> Router::routes_for(std::uint32_t output,
                                                         std::string_view payload) const {
  const std::span<const Wiring::Route> all = outputs[output].routes;
  if (!outputs[output].grants_loans) return all;
  try {
    const auto& routes = borrowers.at(output);
    const auto found = routes.find(entity_ids::rank_of(loans::loan_of_grant(payload)));
    return found != routes.end() ? all.subspan(found->second, 1) : all.first(0);
  } catch (const Error&) {
    throw ProtocolViolation(ProtocolViolation::Rule::form,
                            "sent a malformed signal (it is no aggsim.v1.LoanGrant)", outputs[output].sender);
  }
}

void Router::post(HostId host, const Signals& sent, Tag end, std::vector<HostId>& reached) {
  const char* bytes = sent.payloads.data();
  std::size_t queued = 0;
  for (const Signal& signal : sent.list) {
    const std::string_view payload(std::exchange(bytes, bytes + signal.size), signal.size);
    const std::uint32_t index = output_of_port[host][signal.port];
    Lane* const own_lanes = lanes.data() + first_lane[index];
    const std::vector<Wiring::Route>& all_routes = outputs[index].routes;
    ++posted;
    for (const Wiring::Route& route : routes_for(index, payload)) {
      Lane& lane = own_lanes[&route - all_routes.data()];
      const Tag arrival = signal.tag.after(route.delay);
      if (arrival >= end) continue;
      std::string_view delivered = payload;
      if (route.conversion.changes()) {
        convert_payload(route.conversion, payload, outputs[index], converted);
        delivered = converted;
      }
      if (lane.empty()) reached.push_back(route.host);
      mailboxes[route.host].add(lane, arrival, posted, delivered);
      queued += delivered.size() + Signals::overhead;
    }
    if (trace && outputs[index].traced) {
      untraced.add(own_lanes[all_routes.size()], signal.tag, posted, payload);
      queued += payload.size() + Signals::overhead;
    }
  }
  backlogs[host] += queued;
}

void Router::consume(HostId source, std::size_t bytes, std::vector<HostId>& relieved) {
  backlogs[source] -= bytes;
  if (relieved.empty() || relieved.back() != source) relieved.push_back(source);
}

void Router::take_inputs(HostId host, Tag before, std::size_t room, Signals& inputs,
                         std::vector<HostId>& relieved) {
  mailboxes[host].take(before, room, inputs,
                       [&](HostId source, std::size_t bytes) { consume(source, bytes, relieved); });
}

void Router::release_trace(Tag before, std::vector<HostId>& relieved) {
  while (untraced.first() < before) {
    tracing.clear();
    untraced.take(before, trace_batch_bytes, tracing,
                  [&](HostId source, std::size_t bytes) { consume(source, bytes, relieved); });
    trace(tracing);
  }
}

std::optional<HostId> Router::main_consumer(HostId host) const {
  std::optional<HostId> consumer;
  std::size_t most = 0;
  for (const std::uint32_t index : output_of_port[host]) {
    if (index == unreported) continue;
    for (std::size_t route = 0; route < outputs[index].routes.size(); ++route) {
      const std::size_t bytes = lanes[first_lane[index] + route].bytes();
      if (bytes <= most) continue;
      most = bytes;
      consumer = outputs[index].routes[route].host;
    }
  }
  return consumer;
}

}  // namespace aggsim::coordinator
