#include "coordinator/capture/port_table.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <algorithm>

namespace aggsim::coordinator::capture {
namespace {

using Ports = std::vector<PortTable::Port>;

// For each of `before`, its place in `now`, if a port of that name and message is there.
std::vector<std::uint32_t> match_ports(const Ports& before, const Ports& now) {
  std::unordered_map<std::string_view, std::uint32_t> by_name;
  for (std::uint32_t number = 0; number < now.size(); ++number) by_name.emplace(now[number].name, number);
  std::vector<std::uint32_t> numbers;
  for (const PortTable::Port& port : before) {
    const auto found = by_name.find(port.name);
    const bool is_there = found != by_name.end() && now[found->second].kind->name() == port.kind->name();
    numbers.push_back(is_there ? found->second : PortMapping::absent);
  }
  return numbers;
}

}  // namespace

PortTable::PortTable(const v1::Setup& setup, const v1::Ready& ready) {
  if (ready.aggregates_size() != setup.aggregates_size()) throw Error("its Ready does not match its Setup");
  std::vector<PortSet> sets;
  for (const v1::Ports& ports : ready.ports()) sets.push_back(read_port_set(ports, ready, kinds));
  for (int index = 0; index < setup.aggregates_size(); ++index) {
    if (ready.aggregates(index).ports() >= sets.size()) throw Error("its Ready gives an aggregate no ports");
    const PortSet& set = sets[ready.aggregates(index).ports()];
    const std::string prefix = setup.aggregates(index).name() + ".";
    for (const PortInfo& port : set.inputs.ports) inputs.push_back({prefix + port.name, port.kind, index});
    for (const PortInfo& port : set.outputs.ports) outputs.push_back({prefix + port.name, port.kind, index});
  }
}

PortMapping::PortMapping(const PortTable& before, const PortTable& now, const v1::Connect& links)
    : inputs(match_ports(before.inputs, now.inputs)), outputs(match_ports(before.outputs, now.outputs)) {
  for (int split = 0; split < links.split_inputs_size(); ++split) inputs.push_back(now.inputs.size() + split);
  const auto lacks = [](const char* side, const PortTable::Port& port) {
    return Error(fmt::format("has no {} {} of {}, which was linked in the capture", side, quote(port.name),
                             port.kind->name()));
  };
  const auto linked_input = [&](std::uint32_t number) {
    if (inputs[number] == absent) throw lacks("input", before.inputs[number]);
    return inputs[number];
  };
  for (v1::Connect::Output entry : links.outputs()) {
    if (outputs[entry.port()] == absent && entry.only_recorded()) continue;
    if (outputs[entry.port()] == absent) throw lacks("output", before.outputs[entry.port()]);
    entry.set_port(outputs[entry.port()]);
    *mapped.add_outputs() = std::move(entry);
  }
  std::sort(mapped.mutable_outputs()->pointer_begin(), mapped.mutable_outputs()->pointer_end(),
            [](const auto* one, const auto* other) { return one->port() < other->port(); });
  for (v1::Connect::Link link : links.inner_links()) {
    link.set_output(outputs[link.output()]);
    link.set_input(linked_input(link.input()));
    *mapped.add_inner_links() = std::move(link);
  }
  for (const std::uint32_t number : links.linked_inputs()) mapped.add_linked_inputs(linked_input(number));
  for (const std::uint32_t number : links.split_inputs()) mapped.add_split_inputs(linked_input(number));
}

}  // namespace aggsim::coordinator::capture
