#include "coordinator/binding/links.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <algorithm>
#include <set>

#include "coordinator/binding/units.hpp"
#include "proto/core/loans.hpp"

namespace aggsim::coordinator {
namespace {

enum class Side { input, output };

class LinkChecker {
 public:
  LinkChecker(const Model& checked, const Deployment& deployed, Mistakes& found)
      : model(checked), deployment(deployed), mistakes(found) {}

  Links check() {
    for (std::size_t index = 0; index < model.links.size(); ++index) add(index);
    for (const LinkSpec& link : model.driver_inputs) add_driver_input(link);
    for (const LinkSpec& link : model.driver_outputs) add_driver_output(link);
    for (const PortRef& port : model.loose_outputs) find(port, Side::output);
    for (const PortRef& port : model.loose_inputs) find(port, Side::input);
    add_implied_stops();
    check_stops();
    links.has_mistakes = !said.empty();
    for (const RecordSpec& record : model.records) links.recorded.push_back(check_record(record));
    for (auto& [port, output] : outputs) {
      std::ranges::stable_sort(output.targets, {}, [&](const Links::Target& target) -> const std::string& {
        return deployment.aggregates[target.aggregate].ports->inputs.ports[target.port].name;
      });
      links.outputs.push_back(std::move(output));
    }
    return std::move(links);
  }

 private:
  using PortId = std::pair<std::uint32_t, std::uint32_t>;

  std::string name_of(const PortRef& port) const { return port_name(model, port); }

  const PortInfo& input_info(const PortRef& port, std::uint32_t index) const {
    return deployment.aggregates[port.aggregate].ports->inputs.ports[index];
  }
  const PortInfo& output_info(const PortRef& port, std::uint32_t index) const {
    return deployment.aggregates[port.aggregate].ports->outputs.ports[index];
  }
  bool is_driver(const PortRef& port) const { return port.aggregate == driver_rank(model); }

  // One line of a model may make thousands of links, and the first speaks for them all.
  bool first_at(const Place& place, const std::string& topic) {
    return said.emplace(place.file ? place.file->path : "", place.line, topic).second;
  }

  std::optional<std::uint32_t> find(const PortRef& port, Side side,
                                    const char* rule = "a link runs from an output to an input") {
    const PlacedAggregate& placed = deployment.aggregates[port.aggregate];
    if (placed.ports == nullptr) return std::nullopt;
    const PortList& list = side == Side::input ? placed.ports->inputs : placed.ports->outputs;
    if (const auto found = list.by_name.find(port.port); found != list.by_name.end()) return found->second;
    // What is wrong with a link both ways is said of its requests.
    if (placed.ports_incomplete || port.way == Way::answer ||
        !first_at(port.place, placed.type + "." + port.port))
      return std::nullopt;

    const PortList& other = side == Side::input ? placed.ports->outputs : placed.ports->inputs;
    std::vector<std::string> names;
    std::ranges::transform(list.ports, std::back_inserter(names), &PortInfo::name);
    std::string hint = names.empty() ? ", nor any other" : suggest(port.port, names);
    if (other.by_name.contains(port.port) && port.way == Way::request) {
      hint = "; that port goes one way, so write \"->\", from an output to an input";
    } else if (other.by_name.contains(port.port)) {
      hint = fmt::format("; that is its {}, and {}", side == Side::input ? "output" : "input", rule);
    }
    mistakes.add(port.place, fmt::format("{} {} has no {} {}{}", placed.type,
                                         quote(model.aggregates[port.aggregate].name),
                                         side == Side::input ? "input" : "output", quote(port.port), hint));
    return std::nullopt;
  }

  Links::Output& output_at(std::uint32_t aggregate, std::uint32_t port) {
    return outputs.try_emplace({aggregate, port}, Links::Output{aggregate, port}).first->second;
  }

  static void stop_after(Links::Output& output, Duration delay) {
    output.stop_delay = std::min(output.stop_delay.value_or(delay), delay);
  }

  void add(std::size_t index) {
    const LinkSpec& link = model.links[index];
    const std::optional<std::uint32_t> from = find(link.from, Side::output);
    const std::optional<std::uint32_t> to = link.to ? find(*link.to, Side::input) : 0;
    if (!from || !to) return;
    Links::Output& output = output_at(link.from.aggregate, *from);
    output.links.push_back(index);
    if (!link.to) return stop_after(output, link.delay);
    attempt(link, [&] {
      const Conversion conversion = join(link, output_info(link.from, *from), input_info(*link.to, *to));
      output.targets.push_back({link.to->aggregate, *to, link.delay, conversion, is_coupled(model, link)});
    });
  }

  // An Error from `step` is that link's mistake.
  template <class Step>
  void attempt(const LinkSpec& link, const Step& step) {
    try {
      step();
    } catch (const Error& error) {
      if (is_answer(link)) return;
      if (first_at(link.from.place, link.from.port + " -> " + link.to->port))
        mistakes.add(link.from.place, error.what());
    }
  }

  PortInfo outer_port_like(const PortRef& outer, const PortInfo& inner) const {
    if (inner.kind->name() == loans::request_type || inner.kind->name() == loans::grant_type)
      throw Error(name_of(outer) + " is one end of a link both ways, which a program cannot drive");
    return {.name = outer.port, .kind = inner.kind, .unit = inner.unit};
  }

  void add_driver_input(const LinkSpec& link) {
    const std::optional<std::uint32_t> to = find(*link.to, Side::input);
    if (!to) return;
    attempt(link, [&] {
      const PortInfo& inner = input_info(*link.to, *to);
      // The links are in order of the sending port.
      if (links.driver_inputs.empty() || links.driver_inputs.back().port.name != link.from.port)
        links.driver_inputs.push_back({outer_port_like(link.from, inner)});
      Links::DriverInput& input = links.driver_inputs.back();
      input.targets.push_back({link.to->aggregate, *to, link.delay, join(link, input.port, inner), false});
    });
  }

  void add_driver_output(const LinkSpec& link) {
    const std::optional<std::uint32_t> from = find(link.from, Side::output);
    if (!from) return;
    attempt(link, [&] {
      const PortInfo& inner = output_info(link.from, *from);
      PortInfo outer = outer_port_like(*link.to, inner);
      const auto [known, is_new] = driver_output_index.try_emplace(outer.name, links.driver_outputs.size());
      if (is_new) links.driver_outputs.push_back(std::move(outer));
      const Conversion conversion = join(link, inner, links.driver_outputs[known->second]);
      output_at(link.from.aggregate, *from).to_driver.push_back({known->second, link.delay, conversion});
    });
  }

  // The end of a message about an FMU's port that could be made real.
  std::string way_to_real(const PortRef& port, const PortInfo& info) const {
    const std::string& type = info.kind->name();
    if (is_driver(port) || deployment.aggregates[port.aggregate].type != "fmu" ||
        type.starts_with("aggsim.v1.Text"))
      return "";
    if (type.ends_with('s')) return fmt::format(", or give the FMU ports: {{first: \"{}[1]\"}}", port.port);
    return fmt::format(", or give the FMU as_real: [{}]", port.port);
  }

  static bool is_answer(const LinkSpec& link) {
    return link.from.way == Way::answer || (link.to && link.to->way == Way::answer);
  }

  bool takes_answers(const PortRef& borrower, const PortRef& lender) const {
    const auto has_grants = [](const PortList& list, const std::string& name) {
      const auto found = list.by_name.find(name);
      return found != list.by_name.end() && list.ports[found->second].kind->name() == loans::grant_type;
    };
    return has_grants(deployment.aggregates[borrower.aggregate].ports->inputs, borrower.port) &&
           has_grants(deployment.aggregates[lender.aggregate].ports->outputs, lender.port);
  }

  // Throws Error unless the link goes both ways exactly if its ports do.
  void check_ways(const LinkSpec& link, const PortRef& to, const PortInfo& output, const PortInfo& input) {
    const std::string& sent = output.kind->name();
    const std::string& taken = input.kind->name();
    const auto is_loan = [](const std::string& type) {
      return type == loans::request_type || type == loans::grant_type;
    };
    const bool both_ways = link.from.way == Way::request && to.way == Way::request;
    if (is_answer(link) ||
        (link.from.way == Way::only && to.way == Way::only && !is_loan(sent) && !is_loan(taken)))
      return;
    const std::string left = name_of(link.from);
    const std::string right = name_of(to);
    if (sent == loans::grant_type && taken == loans::grant_type)
      throw Error(fmt::format("requests go to the right, so write {} <-> {}", right, left));
    if (!is_loan(sent) && !is_loan(taken))
      throw Error(fmt::format(
          "{} and {} go one way; write \"->\", since \"<->\" is for a port such as a station's crew", left,
          right));
    if (sent != loans::request_type || taken != loans::request_type || !takes_answers(link.from, to)) {
      throw Error(
          fmt::format("{} cannot be linked to {}; a link both ways joins a borrower to a lender, as in "
                      "treat.crew <-> staff.lend",
                      left, right));
    }
    if (!both_ways) throw Error(fmt::format("{} and {} need a link both ways; write \"<->\"", left, right));
    const auto [earlier, is_first] = lenders.try_emplace({link.from.aggregate, link.from.port}, &to);
    if (!is_first) {
      throw Error(
          fmt::format("{} borrows from one lender, and is already linked to {} (line {}); for several "
                      "resources, give one pool \"kinds\"",
                      left, name_of(*earlier->second), earlier->second->place.line));
    }
  }

  // Throws Error if the two ports cannot be joined.
  Conversion join(const LinkSpec& link, const PortInfo& from, const PortInfo& to) {
    check_ways(link, *link.to, from, to);
    if (from.kind->name() != to.kind->name()) {
      throw Error(fmt::format("{} carries {}, but {} takes {}; link ports of one type{}", name_of(link.from),
                              from.kind->name(), name_of(*link.to), to.kind->name(),
                              from.kind->is_real()
                                  ? way_to_real(*link.to, to)
                                  : (to.kind->is_real() ? way_to_real(link.from, from) : "")));
    }
    if (const std::string field = from.kind->difference(*to.kind); !field.empty()) {
      throw Error(
          fmt::format("{} and {} define {} differently: only one has {}; build both from one .proto file",
                      name_of(link.from), name_of(*link.to), from.kind->name(), quote(field)));
    }
    if (to.held) {
      const auto [earlier, is_first] = held_sources.try_emplace({link.to->aggregate, to.name}, &link);
      if (!is_first) {
        throw Error(
            fmt::format("{} is a held input, which has one source at most, and {} already feeds it (line {})",
                        name_of(*link.to), name_of(earlier->second->from), earlier->second->from.place.line));
      }
    }
    try {
      Conversion conversion = convert_units(from.unit, to.unit);
      if (from.kind->is_real() || !conversion.changes()) return conversion;
      conversion.of_array = from.kind->name() == Conversion::array_type;
      if (!conversion.of_array)
        throw Error("the units differ, and a link converts only reals; give both one unit");
      if (is_driver(link.from) || is_driver(*link.to)) return conversion;
      const HostId host = deployment.aggregates[link.from.aggregate].host;
      const bool is_inner =
          host == deployment.aggregates[link.to->aggregate].host && deployment.hosts[host].routes_links;
      if (!is_inner || deployment.hosts[host].converts_arrays) return conversion;
      throw Error(
          "the units differ, and the command that runs both ends cannot convert arrays; build it with this "
          "release of aggsim, or give each end its own process");
    } catch (const Error& error) {
      throw Error(fmt::format("from {} to {}, {}", name_of(link.from), name_of(*link.to), error.what()));
    }
  }

  std::vector<PortId> check_record(const RecordSpec& record) {
    const auto refuse = [&](const std::string& why) {
      if (first_at(record.place, record.name))
        mistakes.add(record.place, "record " + quote(record.name) + ": " + why);
    };
    std::vector<PortId> ports;
    const RecordSpec::Source* entities = nullptr;
    const RecordSpec::Source* signals = nullptr;
    for (const RecordSpec::Source& source : record.sources) {
      const std::optional<std::uint32_t> port =
          find(source.port, Side::output, "a record takes what an output sends");
      if (!port) continue;
      ports.emplace_back(source.port.aggregate, *port);
      const MessageKind& kind =
          *deployment.aggregates[source.port.aggregate].ports->outputs.ports[*port].kind;
      if (kind.name() == loans::request_type || kind.name() == loans::grant_type)
        refuse(source.name + " is one end of a link both ways, which carries neither entities nor values");
      (kind.is_entity() ? entities : signals) = &source;
    }
    if (entities != nullptr && signals != nullptr)
      refuse(fmt::format("{} sends entities and {} does not; give each kind a record of its own",
                         entities->name, signals->name));
    if (entities != nullptr && record.every)
      refuse(entities->name + " sends entities, which have a row each; remove `every`");
    if (signals != nullptr && record.columns)
      refuse(signals->name + " sends no entities, so it has no attributes; remove `columns`");
    return ports;
  }

  void add_implied_stops() {
    for (std::uint32_t aggregate = 0; aggregate < deployment.aggregates.size(); ++aggregate) {
      const PortSet* ports = deployment.aggregates[aggregate].ports;
      for (std::uint32_t port = 0; ports != nullptr && port < ports->outputs.ports.size(); ++port) {
        if (ports->outputs.ports[port].stops_run) stop_after(output_at(aggregate, port), Duration());
      }
    }
  }

  void check_stops() {
    bool can_end = std::ranges::any_of(model.links, [](const LinkSpec& link) { return !link.to; });
    for (const auto& [port, output] : outputs) {
      if (!output.stop_delay) continue;
      can_end = true;
      if (deployment.hosts[deployment.aggregates[output.aggregate].host].can_stop) continue;
      const AggregateSpec& aggregate = model.aggregates[output.aggregate];
      mistakes.add(output.links.empty() ? aggregate.place : model.links[output.links.front()].from.place,
                   "the command of " + quote(aggregate.name) +
                       " cannot stop a run; lead its signal through a standard type");
    }
    if (model.step_without_until && !can_end && !deployment.has_skipped_hosts) {
      mistakes.add(*model.step_without_until,
                   "a model with a fixed step needs an end; give clock.until, or a link to run.stop");
    }
  }

  const Model& model;
  const Deployment& deployment;
  Mistakes& mistakes;
  Links links;
  std::map<PortId, Links::Output> outputs;
  std::map<std::string, std::uint32_t> driver_output_index;
  std::map<std::pair<std::uint32_t, std::string_view>, const LinkSpec*> held_sources;
  std::map<std::pair<std::uint32_t, std::string>, const PortRef*> lenders;
  std::set<std::tuple<std::string, int, std::string>> said;
};

}  // namespace

Digraph entity_links(const Deployment& deployment, const Links& links, bool requests) {
  Digraph graph(deployment.aggregates.size());
  for (const Links::Output& output : links.outputs) {
    const std::string& type =
        deployment.aggregates[output.aggregate].ports->outputs.ports[output.port].kind->name();
    if (type != "aggsim.v1.Entity" && !(requests && type == loans::request_type)) continue;
    for (const Links::Target& target : output.targets) graph[output.aggregate].push_back(target.aggregate);
  }
  return graph;
}

Links check_links(const Model& model, const Deployment& deployment, Mistakes& mistakes) {
  return LinkChecker(model, deployment, mistakes).check();
}

}  // namespace aggsim::coordinator
