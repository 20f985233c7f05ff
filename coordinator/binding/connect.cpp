#include "coordinator/binding/connect.hpp"

#include <algorithm>

#include "proto/core/loans.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::coordinator {
namespace {

void add_inner_link(std::uint32_t output, const Wiring::Route& route, bool coupled, v1::Connect& message) {
  v1::Connect::Link& link = *message.add_inner_links();
  link.set_output(output);
  link.set_input(route.input);
  link.set_coupled(coupled);
  if (route.delay > Duration()) wire::write(route.delay, *link.mutable_delay());
  if (!route.conversion.changes()) return;
  link.set_scale(route.conversion.scale);
  link.set_offset(route.conversion.offset);
}

// In the receiving host's numbering. An input that tells its links apart gets a new number for each.
std::uint32_t input_number(const Deployment& deployment, const Links::Target& target, v1::Connect& message) {
  const PlacedAggregate& receiver = deployment.aggregates[target.aggregate];
  if (!receiver.ports->inputs.ports[target.port].splits) return receiver.first_input + target.port;
  message.add_split_inputs(receiver.first_input + target.port);
  return deployment.hosts[receiver.host].inputs + message.split_inputs_size() - 1;
}

// How long after its sending a signal of that output may still be unserved.
Duration longest_transit(const Model& model, const Links::Output& output) {
  Duration longest;
  for (const Links::Target& target : output.targets) {
    const std::optional<Period>& step = model.aggregates[target.aggregate].step;
    longest = std::max(longest, target.delay + (step ? step->whole() + Duration::from_ns(1) : Duration()));
  }
  return longest;
}

using OutputId = std::pair<std::uint32_t, std::uint32_t>;

// The outputs that are reported even if they have no link: those of records, and of captured aggregates.
std::set<OutputId> observed_outputs(const Deployment& deployment,
                                    const std::map<OutputId, std::uint32_t>& recorded) {
  std::set<OutputId> observed;
  for (const auto& [id, index] : recorded) observed.insert(id);
  for (const DeployedHost& host : deployment.hosts) {
    if (!host.plan.program.captured) continue;
    for (const std::uint32_t index : host.plan.aggregates) {
      for (std::uint32_t port = 0; port < deployment.aggregates[index].ports->outputs.ports.size(); ++port)
        observed.emplace(index, port);
    }
  }
  return observed;
}

// The linked outputs, and among them, in order, those that are only observed.
std::vector<const Links::Output*> outputs_in_use(const Links& links, const std::set<OutputId>& observed,
                                                 std::deque<Links::Output>& unlinked) {
  const auto id_of = [](const Links::Output& output) { return OutputId(output.aggregate, output.port); };
  std::vector<const Links::Output*> all;
  all.reserve(links.outputs.size());
  for (const Links::Output& output : links.outputs) all.push_back(&output);
  for (const OutputId& id : observed) {
    if (!std::ranges::binary_search(links.outputs, id, {}, id_of))
      all.push_back(&unlinked.emplace_back(Links::Output{id.first, id.second}));
  }
  if (!unlinked.empty())
    std::ranges::sort(all, {}, [&](const Links::Output* output) { return id_of(*output); });
  return all;
}

// The driver counts as a further host, whose outputs are the model's outer inputs.
void connect_driver(const Model& model, const Deployment& deployment, const Links& links, bool tracing,
                    Connected& connected, std::vector<v1::Envelope>& envelopes) {
  const HostId driver = connected.wiring.hosts++;
  connected.wiring.driver = driver;
  for (std::uint32_t port = 0; port < links.driver_inputs.size(); ++port) {
    const Links::DriverInput& input = links.driver_inputs[port];
    Wiring::Output output{.host = driver, .port = port, .sender = driver_rank(model), .traced = tracing};
    for (const Links::Target& target : input.targets) {
      const HostId host = deployment.aggregates[target.aggregate].host;
      v1::Connect& message = *envelopes[host].mutable_connect();
      output.routes.push_back({host, input_number(deployment, target, message), target.delay,
                               target.conversion, target.aggregate});
      message.add_linked_inputs(output.routes.back().input);
    }
    connected.wiring.outputs.push_back(std::move(output));
    connected.sources.push_back(nullptr);
    connected.traced.push_back({"self." + input.port.name, input.port.kind, true, input.port.unit});
  }
}

}  // namespace

Connected connect_hosts(const Model& model, const Deployment& deployment, const Links& links, bool tracing,
                        bool recording, HostSet& host_set) {
  Connected connected{{.hosts = static_cast<std::uint32_t>(deployment.hosts.size())}};
  std::vector<v1::Envelope> envelopes(deployment.hosts.size());
  for (v1::Envelope& envelope : envelopes) envelope.mutable_connect();

  std::map<OutputId, std::uint32_t> recorded;
  for (std::size_t record = 0; recording && record < links.recorded.size(); ++record) {
    for (const OutputId& id : links.recorded[record]) recorded[id];
  }
  std::deque<Links::Output> unlinked;
  for (const Links::Output* in_use :
       outputs_in_use(links, observed_outputs(deployment, recorded), unlinked)) {
    const Links::Output& linked = *in_use;
    const PlacedAggregate& sender = deployment.aggregates[linked.aggregate];
    v1::Connect& message = *envelopes[sender.host].mutable_connect();
    const PortInfo& port = sender.ports->outputs.ports[linked.port];
    Wiring::Output output{sender.host,       sender.first_output + linked.port,     linked.aggregate, {},
                          linked.stop_delay, port.kind->name() == loans::grant_type};
    for (const Links::Target& target : linked.targets) {
      const PlacedAggregate& receiver = deployment.aggregates[target.aggregate];
      const Wiring::Route route{receiver.host,
                                input_number(deployment, target, *envelopes[receiver.host].mutable_connect()),
                                target.delay, target.conversion, target.aggregate};
      if (receiver.host == sender.host && deployment.hosts[sender.host].routes_links) {
        add_inner_link(output.port, route, target.coupled, message);
      } else {
        output.routes.push_back(route);
        envelopes[receiver.host].mutable_connect()->add_linked_inputs(route.input);
      }
    }
    v1::Connect::Output& entry = *message.add_outputs();
    entry.set_port(output.port);
    entry.set_leaves(!output.routes.empty());
    entry.set_only_recorded(linked.links.empty() && !linked.stop_delay && linked.to_driver.empty());
    const auto in_record = recorded.find({linked.aggregate, linked.port});
    if (in_record != recorded.end()) in_record->second = static_cast<std::uint32_t>(connected.traced.size());
    output.traced = tracing || in_record != recorded.end() || !linked.to_driver.empty();
    entry.set_reported(output.traced || entry.leaves() || output.stop_delay ||
                       deployment.hosts[sender.host].plan.program.captured);
    if (output.stop_delay) wire::write(*output.stop_delay, *entry.mutable_stop_delay());
    if (deployment.may_deadlock && port.kind->is_entity()) {
      const Duration transit = longest_transit(model, linked);
      if (transit > Duration()) wire::write(transit, *entry.mutable_longest_transit());
    }
    if (!entry.reported()) continue;
    connected.wiring.outputs.push_back(std::move(output));
    if (model.is_driven) connected.sources.push_back(linked.to_driver.empty() ? nullptr : in_use);
    if (!tracing && !recording && !model.is_driven) continue;
    connected.traced.push_back({model.aggregates[linked.aggregate].name + "." + port.name, port.kind,
                                !entry.only_recorded(), port.unit, port.starts_at_zero});
  }
  for (std::size_t record = 0; recording && record < links.recorded.size(); ++record) {
    std::vector<std::uint32_t>& indices = connected.recorded.emplace_back();
    for (const OutputId& id : links.recorded[record]) indices.push_back(recorded.at(id));
  }
  if (model.is_driven) connect_driver(model, deployment, links, tracing, connected, envelopes);
  for (HostId host = 0; host < envelopes.size(); ++host) host_set.send(host, envelopes[host]);
  return connected;
}

}  // namespace aggsim::coordinator
