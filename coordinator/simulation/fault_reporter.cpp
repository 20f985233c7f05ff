#include "coordinator/simulation/fault_reporter.hpp"

#include <fmt/format.h>

#include <aggsim/dates.hpp>
#include <aggsim/text.hpp>
#include <algorithm>

#include "coordinator/common/text_format.hpp"
#include "proto/core/entity_ids.hpp"
#include "proto/core/microstep_limit.hpp"

namespace aggsim::coordinator {

// `station "desk"`, or the name of a group.
std::string FaultReporter::subject_of(const HostFault& fault) const {
  const std::string& machine = host_set.machine(fault.host);
  const std::vector<std::uint32_t>& members = deployment.hosts[fault.host].plan.aggregates;
  const std::string where = machine.empty() ? "" : " on " + quote(machine);
  std::vector<std::string> names;
  for (const std::uint32_t index : members) {
    const std::string& name = model.aggregates[index].name;
    names.push_back(quote(name));
    if (members.size() > 1 && name != fault.aggregate) continue;
    const bool typed = index < deployment.aggregates.size() && !deployment.aggregates[index].type.empty();
    return fmt::format("{} {}{}", typed ? deployment.aggregates[index].type : "aggregate", quote(name),
                       where);
  }
  return fmt::format("the process of {}{}", list_names(names, 6), where);
}

std::string FaultReporter::moment_of(Time time) const {
  const Clock& clock = model.clock;
  return " at model time " + clock.unit.show(time) +
         (clock.origin ? " (" + real_time(*clock.origin, time) + ")" : "");
}

std::string FaultReporter::describe(const HostFault& fault, const Synchroniser* sync) const {
  std::string when;
  if (fault.tag) {
    when = moment_of(fault.tag->time());
  } else if (sync != nullptr) {
    when = moment_of(std::max(sync->time_reached(), sync->last(fault.host).time()));
    // A host that is lost within a window cannot say how far it came.
    if (sync->works(fault.host)) when += " or later";
  }
  if (!fault.looping.empty() && fault.tag && sync != nullptr) {
    std::vector<std::string> names = fault.looping;
    for (HostId host = 0; host < host_set.size(); ++host) {
      if (host != fault.host && keeps_firing(sync->last(host), *fault.tag))
        names.push_back(host_set.spec(host).name);
    }
    std::ranges::sort(names);
    return "the run failed" + when + ": " + describe_microstep_limit(model.clock.max_microsteps, names);
  }
  if (fault.reported) {
    const bool has_sender = fault.sender && *fault.sender < model.aggregates.size();
    return fmt::format("{} failed{}: {}{}", subject_of(fault), when, fault.what(),
                       has_sender ? "; it came from " + quote(model.aggregates[*fault.sender].name) : "");
  }
  if (fault.tag)
    when += fmt::format(" (the tag {} ns, microstep {})", fault.tag->time().ns(), fault.tag->microstep());
  return fmt::format("{} {}{}{}{}{}{}", subject_of(fault), fault.what(), when.empty() ? "" : "," + when,
                     fault.why_final.empty() ? "" : "; " + fault.why_final, last_input_of(fault),
                     fault.last_output.empty() ? "" : ". Its last output:", fault.last_output);
}

std::string FaultReporter::last_input_of(const HostFault& fault) const {
  constexpr std::size_t longest_value = 1000;
  if (fault.last_input.list.empty()) return "";
  const Signal& signal = fault.last_input.list.front();
  for (const std::uint32_t index : deployment.hosts[fault.host].plan.aggregates) {
    const PlacedAggregate& receiver = deployment.aggregates[index];
    const std::vector<PortInfo>& inputs = receiver.ports->inputs.ports;
    if (signal.port - receiver.first_input >= inputs.size()) continue;
    const PortInfo& port = inputs[signal.port - receiver.first_input];
    std::string value;
    try {
      port.kind->append_json(fault.last_input.payloads, model.clock.unit, value);
    } catch (const Error&) {
      value = "no valid " + port.kind->name();
    }
    if (value.size() > longest_value) value = as_utf8(value.substr(0, longest_value)) + "...";
    const bool from_driver = signal.sender >= model.aggregates.size();
    return fmt::format(". Its last input came to {}.{} from {} at {}: {}", model.aggregates[index].name,
                       port.name, from_driver ? "the driver" : quote(model.aggregates[signal.sender].name),
                       show_tag(signal.tag, model.clock.unit), value);
  }
  return "";
}

std::string FaultReporter::origin_line(const HostFault& fault) {
  const std::string origin = fault.origin.empty() ? ask_for_origin(fault) : fault.origin;
  return origin.empty() ? "" : "\n  The entity is from " + printable(origin);
}

// Of the entity that a host failed over, from the host that made it. Empty if that cannot say in good time.
std::string FaultReporter::ask_for_origin(const HostFault& fault) {
  const std::uint64_t creator = entity_ids::rank_of(fault.entity);
  if (creator >= deployment.aggregates.size()) return "";
  const HostId host = deployment.aggregates[creator].host;
  if (host == fault.host || !host_set.can(host, v1::ORIGINS)) return "";
  host_set.retire(fault.host);
  v1::Envelope envelope;
  envelope.mutable_find_origin()->set_entity(fault.entity);
  host_set.send(host, envelope);
  for (const auto end = MachineClock::now() + std::chrono::seconds(3);
       MachineClock::now() < end && !host_set.context().interrupted();) {
    try {
      if (host_set.receive(envelope) == host && envelope.has_origin()) return envelope.origin().place();
    } catch (const HostFault& another) {
      if (another.host == host) break;
      host_set.retire(another.host);
    }
  }
  return "";
}

}  // namespace aggsim::coordinator
