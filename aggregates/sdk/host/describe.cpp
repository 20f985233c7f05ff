#include "aggregates/sdk/host/describe.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <aggsim/whereabouts.hpp>
#include <array>

#include "proto/wire/convert.hpp"

namespace aggsim::host {
namespace {

v1::Port& describe_port(const Port& port, v1::Port& message) {
  message.set_name(port.name().str());
  message.set_type(port.type().name);
  message.set_unit(as_utf8(port.unit().str()));
  message.set_about(as_utf8(port.about()));
  return message;
}

void describe_ports(const kernel::Node& node, v1::Ports& message) {
  for (const InputPort* port : node.inputs) {
    v1::Port& input = describe_port(*port, *message.add_inputs());
    input.set_held(port->is_held());
    input.set_splits(port->splits());
  }
  for (const OutputPort* port : node.outputs) {
    v1::Port& output = describe_port(*port, *message.add_outputs());
    output.set_stops_run(port->stops_run());
    output.set_starts_at_zero(port->starts_at_zero());
  }
}

// Equal for two nodes whose ports a coordinator cannot tell apart.
std::vector<const void*> signature_of(const kernel::Node& node) {
  static const char flag = 0;
  std::vector<const void*> signature;
  signature.reserve(4 * (node.inputs.size() + node.outputs.size()) + 1);
  const auto add = [&](const Port& port, bool flagged) {
    signature.insert(signature.end(),
                     {&port.name().str(), &port.type(), &port.unit().str(), flagged ? &flag : nullptr});
  };
  for (const InputPort* port : node.inputs) {
    add(*port, port->is_held());
    if (port->splits()) signature.push_back(&flag);
  }
  signature.push_back(nullptr);
  for (const OutputPort* port : node.outputs) {
    add(*port, port->stops_run());
    if (port->starts_at_zero()) signature.push_back(&flag);
  }
  return signature;
}

void describe_attributes(const kernel::Findings& findings, v1::Ready::Attributes& message) {
  message.set_sets_no_others(findings.sets_no_others);
  for (const std::string* name : findings.attributes_set) message.add_sets(as_utf8(*name));
  for (const kernel::Findings::Use& use : findings.attribute_uses) {
    v1::Ready::Attributes::Use& entry = *message.add_uses();
    entry.set_name(as_utf8(use.name.str()));
    entry.set_parameter(as_utf8(use.label.str()));
    entry.set_line(use.line);
  }
}

void describe_mistake(const kernel::Mistake& mistake, v1::Ready::Mistake& message) {
  message.set_line(mistake.line);
  message.set_what(as_utf8(mistake.what));
  message.set_missing(mistake.missing);
}

void describe_link_rules(const kernel::Findings& findings, v1::Ready::Aggregate& message) {
  for (const kernel::Findings::Condition& condition : findings.conditions) {
    v1::Ready::Condition& entry = *message.add_conditions();
    entry.set_when(static_cast<v1::Ready::Condition::When>(condition.when));
    entry.set_port(condition.port.str());
    describe_mistake(condition.mistake, *entry.mutable_mistake());
  }
  for (const kernel::Findings::Loans& loans : findings.loans) {
    v1::Ready::Loans& entry = *message.add_loans();
    entry.set_port(loans.port.str());
    entry.set_parameter(as_utf8(loans.parameter.str()));
    entry.set_line(loans.line);
    for (const auto& [kind, count] : loans.amount) {
      v1::Units& units = *entry.add_amount();
      units.set_kind(as_utf8(kind.str()));
      units.set_count(count);
    }
  }
}

void describe_feed_through(const kernel::Node& node, const kernel::Findings& findings,
                           v1::Ready::Aggregate& message) {
  if (findings.feed_through.empty()) return;
  std::map<const Port*, std::uint32_t> places;
  for (std::uint32_t place = 0; place < node.inputs.size(); ++place) places[node.inputs[place]] = place;
  for (std::uint32_t place = 0; place < node.outputs.size(); ++place) places[node.outputs[place]] = place;
  for (const auto& [inputs, outputs] : findings.feed_through) {
    v1::Ready::FeedThrough& entry = *message.add_feed_through();
    for (const Port* port : inputs) entry.add_inputs(places.at(port));
    for (const Port* port : outputs) entry.add_outputs(places.at(port));
  }
}

}  // namespace

void describe_type(const AggregateType& type, v1::Hello::Type& message) {
  static constexpr std::array kinds{"count", "tally", "level"};
  const kernel::RunSettings settings;
  const kernel::Node sample(settings, type, {type.name});
  message.set_name(type.name);
  message.set_about(as_utf8(type.about));
  message.set_sends_late(sample.sends_late);
  for (const Parameter* parameter : sample.parameters) {
    v1::Hello::Parameter& entry = *message.add_parameters();
    entry.set_name(parameter->name().str());
    entry.set_kind(parameter->kind());
    entry.set_about(as_utf8(parameter->about()));
    entry.set_required(parameter->fallback().required);
    if (parameter->fallback().text != nullptr) entry.set_fallback(parameter->fallback().text);
  }
  describe_ports(sample, *message.mutable_ports());
  for (const char* words : sample.more_ports) message.add_more_ports(words);
  for (const Statistic* statistic : sample.statistics) {
    if (statistic == nullptr) continue;
    v1::Hello::Statistic& entry = *message.add_statistics();
    entry.set_name(statistic->name().str());
    entry.set_kind(kinds.at(static_cast<std::size_t>(statistic->figures().kind)));
    entry.set_about(as_utf8(statistic->about()));
  }
}

void describe_type_set(const TypeSet& set, v1::Hello::TypeSet& message) {
  const kernel::RunSettings settings;
  message.set_name(set.name);
  for (const AggregateType& type : set.types) {
    v1::Hello::Type& entry = *message.add_types();
    entry.set_name(type.name);
    entry.set_sends_late(kernel::Node(settings, type, {type.name}).sends_late);
  }
}

std::uint32_t ReadyWriter::ports_of(const kernel::Node& node) {
  const auto [place, is_new] = known_ports.try_emplace(signature_of(node), ready.ports_size());
  if (!is_new) return place->second;
  describe_ports(node, *ready.add_ports());
  const auto define = [&](const Port* port) {
    if (port->type().descriptors.empty() || !defined.insert(&port->type()).second) return;
    v1::Ready::Definition& definition = *ready.add_definitions();
    definition.set_name(port->type().name);
    definition.set_descriptors(port->type().descriptors);
  };
  std::ranges::for_each(node.inputs, define);
  std::ranges::for_each(node.outputs, define);
  return place->second;
}

void ReadyWriter::add(const kernel::Node& node, const kernel::Findings& findings) {
  v1::Ready::Aggregate& entry = *ready.add_aggregates();
  entry.set_ports(ports_of(node));
  entry.set_ports_incomplete(findings.ports_incomplete);
  for (const std::string& path : findings.files) entry.add_files(path);
  if (attributes_wanted) describe_attributes(findings, *entry.mutable_attributes());
  entry.set_may_deadlock(findings.may_deadlock);
  describe_feed_through(node, findings, entry);
  amend(node, findings);
}

void ReadyWriter::amend(const kernel::Node& node, const kernel::Findings& findings) {
  v1::Ready::Aggregate& entry = *ready.mutable_aggregates(static_cast<int>(node.index));
  entry.clear_warnings();
  for (const std::string& warning : node.warnings) entry.add_warnings(as_utf8(warning));
  for (const kernel::Mistake& found : findings.mistakes) describe_mistake(found, *entry.add_mistakes());
  describe_link_rules(findings, entry);
}

void describe_transits(const kernel::Node& node, v1::Whereabouts& message) {
  for (std::uint32_t output = 0; output < node.outputs.size(); ++output) {
    const kernel::InFlightEntities* transit = kernel::Kernel::in_flight_of(*node.outputs[output]);
    if (transit == nullptr || transit->entities().empty()) continue;
    v1::Whereabouts::Transit& entry = *message.add_transits();
    entry.set_output(output);
    for (const kernel::InFlightEntities::Sent& sent : transit->entities()) entry.add_entities(sent.id);
  }
}

void describe_outcome(const kernel::Node& node, v1::Results::Aggregate& message) {
  for (const Statistic* statistic : node.statistics) {
    if (statistic == nullptr) continue;
    v1::Statistic& entry = *message.add_statistics();
    entry.set_name(as_utf8(statistic->name().str()));
    wire::write(statistic->figures(), entry);
    if (statistic->unit() != Symbol()) entry.set_unit(as_utf8(statistic->unit().str()));
  }
  message.set_events(node.events);
  if (node.scanner) message.set_condition_tests(node.scanner->tests());
  if (node.steps) {
    message.set_postponed(node.steps->postponed());
    wire::write(node.steps->longest_postponement(), *message.mutable_longest_postponement());
  }
  for (const std::string& warning : node.warnings) message.add_warnings(as_utf8(warning));
  for (const OutputPort* port : node.outputs) {
    message.add_sent(port->sent());
    if (!port->expects_link() || port->linked() || port->sent() == 0) continue;
    message.add_warnings(fmt::format("{} {} left by {}, which has no link", port->sent(),
                                     port->sent() == 1 ? "entity" : "entities", quote(port->name().str())));
  }
}

std::string serialise_results(const kernel::Kernel& finished, const v1::Finish& wanted) {
  const std::vector<double> seconds = finished.machine_seconds();
  std::string bytes;
  v1::Envelope part;
  v1::Results& results = *part.mutable_results();
  for (const auto& node : finished.nodes()) {
    results.Clear();
    results.set_retire(node->retires_process);
    v1::Results::Aggregate& entry = *results.add_aggregates();
    describe_outcome(*node, entry);
    if (node->started && (wanted.idle() || wanted.locate_entities())) {
      Whereabouts whereabouts(*node->aggregate, *entry.mutable_whereabouts(), wanted.idle(),
                              wanted.locate_entities());
      node->list_entities(whereabouts);
      if (!wanted.idle()) describe_transits(*node, *entry.mutable_whereabouts());
    }
    wire::write(finished.local_times()[node->index], *entry.mutable_local_time());
    entry.set_machine_seconds(seconds[node->index]);
    part.AppendToString(&bytes);
  }
  return bytes;
}

}  // namespace aggsim::host
