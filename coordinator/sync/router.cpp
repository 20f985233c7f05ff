#include "coordinator/sync/router.hpp"

#include "coordinator/sync/protocol_violation.hpp"
#include "proto/core/entity_ids.hpp"
#include "proto/core/loans.hpp"

namespace aggsim::coordinator {
namespace {

constexpr std::size_t trace_batch_bytes = 64 << 10;

void convert(const Conversion& conversion, std::span<const Signal> signals, std::string_view payloads,
             const Wiring::Output& output, Signals& converted) {
  converted.clear();
  try {
    for (const Signal& signal : signals) {
      const std::size_t before = converted.payloads.size();
      conversion.append_converted(payloads.substr(0, signal.size), converted.payloads);
      converted.add_row(signal.tag, signal.port, 0,
                        static_cast<std::uint32_t>(converted.payloads.size() - before));
      payloads.remove_prefix(signal.size);
    }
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

// Signals that follow one another on a port go together, which gains 10% of the instructions of the line in
// five processes.
void Router::post(HostId host, const Signals& sent, Tag end, std::vector<HostId>& reached) {
  const char* bytes = sent.payloads.data();
  for (auto next = sent.list.begin(); next != sent.list.end();) {
    const auto first = next;
    const std::uint32_t output = output_of_port[host][first->port];
    std::size_t size = next++->size;
    for (; next != sent.list.end() && next->port == first->port && !outputs[output].grants_loans; ++next)
      size += next->size;
    backlogs[host] +=
        post_run(output, {first, next}, {std::exchange(bytes, bytes + size), size}, end, reached);
  }
}

std::size_t Router::post_run(std::uint32_t output, std::span<const Signal> run, std::string_view payloads,
                             Tag end, std::vector<HostId>& reached) {
  Lane* const own_lanes = lanes.data() + first_lane[output];
  const std::vector<Wiring::Route>& all_routes = outputs[output].routes;
  std::size_t queued = 0;
  for (const Wiring::Route& route : routes_for(output, payloads)) {
    std::span<const Signal> arriving = run;
    std::string_view delivered = payloads;
    for (; !arriving.empty() && arriving.back().tag.after(route.delay) >= end;
         arriving = arriving.first(arriving.size() - 1))
      delivered.remove_suffix(arriving.back().size);
    if (arriving.empty()) continue;
    if (route.conversion.changes()) {
      convert(route.conversion, arriving, delivered, outputs[output], converted);
      arriving = converted.list;
      delivered = converted.payloads;
    }
    Lane& lane = own_lanes[&route - all_routes.data()];
    if (lane.empty()) reached.push_back(route.host);
    mailboxes[route.host].add(lane, arriving, route.delay, posted, delivered);
    queued += delivered.size() + Signals::overhead * arriving.size();
  }
  if (trace && outputs[output].traced) {
    untraced.add(own_lanes[all_routes.size()], run, std::nullopt, posted, payloads);
    queued += payloads.size() + Signals::overhead * run.size();
  }
  posted += run.size();
  return queued;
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
