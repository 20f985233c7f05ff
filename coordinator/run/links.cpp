#include "coordinator/run/links.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <algorithm>
#include <set>

#include "coordinator/run/units.hpp"

namespace aggsim::coordinator {
namespace {

enum class Side { input, output };

class LinkChecker {
 public:
  LinkChecker(const Model& checked, const Cast& playing, Mistakes& found)
      : model(checked), cast(playing), mistakes(found) {}

  Links check() {
    for (std::size_t index = 0; index < model.links.size(); ++index) add(index);
    for (const PortRef& port : model.loose_outputs) find(port, Side::output);
    for (const PortRef& port : model.loose_inputs) find(port, Side::input);
    add_implied_stops();
    check_stops();
    Links links;
    for (auto& [port, output] : outputs) {
      std::ranges::stable_sort(output.targets, {}, [&](const Links::Target& target) -> const std::string& {
        return cast.roles[target.aggregate].ports->inputs.ports[target.port].name;
      });
      links.outputs.push_back(std::move(output));
    }
    return links;
  }

 private:
  using PortId = std::pair<std::uint32_t, std::uint32_t>;

  std::string name_of(const PortRef& port) const {
    return model.aggregates[port.aggregate].name + "." + port.port;
  }

  // One line of a model may make thousands of links, and the first speaks for them all.
  bool first_at(const Place& place, const std::string& topic) {
    return said.emplace(place.file ? place.file->path : "", place.line, topic).second;
  }

  std::optional<std::uint32_t> find(const PortRef& port, Side side) {
    const Role& role = cast.roles[port.aggregate];
    if (role.ports == nullptr) return std::nullopt;
    const PortList& list = side == Side::input ? role.ports->inputs : role.ports->outputs;
    if (const auto found = list.by_name.find(port.port); found != list.by_name.end()) return found->second;
    if (role.ports_incomplete || !first_at(port.place, role.type + "." + port.port)) return std::nullopt;

    const PortList& other = side == Side::input ? role.ports->outputs : role.ports->inputs;
    std::vector<std::string> names;
    std::ranges::transform(list.ports, std::back_inserter(names), &PortInfo::name);
    std::string hint = names.empty() ? ", nor any other" : suggest(port.port, names);
    if (other.by_name.contains(port.port)) {
      hint = fmt::format("; that is its {}, and a link runs from an output to an input",
                         side == Side::input ? "output" : "input");
    }
    mistakes.add(port.place,
                 fmt::format("{} {} has no {} {}{}", role.type, quote(model.aggregates[port.aggregate].name),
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
    try {
      output.targets.push_back({link.to->aggregate, *to, link.delay, join(link, *from, *to)});
    } catch (const Error& error) {
      if (first_at(link.from.place, link.from.port + " -> " + link.to->port))
        mistakes.add(link.from.place, error.what());
    }
  }

  // The end of a message about an FMU's port that could be made real.
  std::string way_to_real(const PortRef& port, const PortInfo& info) const {
    const std::string& type = info.kind->name();
    if (cast.roles[port.aggregate].type != "fmu" || type.starts_with("aggsim.v1.Text")) return "";
    if (type.ends_with('s')) return fmt::format(", or give the FMU ports: {{first: \"{}[1]\"}}", port.port);
    return fmt::format(", or give the FMU as_real: [{}]", port.port);
  }

  // Throws Error if the two ports cannot be joined.
  Conversion join(const LinkSpec& link, std::uint32_t output, std::uint32_t input) {
    const PortInfo& from = cast.roles[link.from.aggregate].ports->outputs.ports[output];
    const PortInfo& to = cast.roles[link.to->aggregate].ports->inputs.ports[input];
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
      const auto [earlier, is_first] = held_sources.try_emplace({link.to->aggregate, input}, &link);
      if (!is_first) {
        throw Error(
            fmt::format("{} is a held input, which has one source at most, and {} already feeds it (line {})",
                        name_of(*link.to), name_of(earlier->second->from), earlier->second->from.place.line));
      }
    }
    try {
      const Conversion conversion = convert_units(from.unit, to.unit);
      if (from.kind->is_real() || !conversion.changes()) return conversion;
      throw Error("the units differ, and a link converts only single reals; link the elements one by one");
    } catch (const Error& error) {
      throw Error(fmt::format("from {} to {}, {}", name_of(link.from), name_of(*link.to), error.what()));
    }
  }

  void add_implied_stops() {
    for (std::uint32_t aggregate = 0; aggregate < cast.roles.size(); ++aggregate) {
      const PortSet* ports = cast.roles[aggregate].ports;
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
      if (cast.hosts[cast.roles[output.aggregate].host].can_stop) continue;
      const AggregateSpec& aggregate = model.aggregates[output.aggregate];
      mistakes.add(output.links.empty() ? aggregate.place : model.links[output.links.front()].from.place,
                   "the command of " + quote(aggregate.name) +
                       " cannot stop a run; lead its signal through a standard type");
    }
    if (model.step_without_until && !can_end && !cast.has_absentees) {
      mistakes.add(*model.step_without_until,
                   "a model with a fixed step needs an end; give clock.until, or a link to run.stop");
    }
  }

  const Model& model;
  const Cast& cast;
  Mistakes& mistakes;
  std::map<PortId, Links::Output> outputs;
  std::map<PortId, const LinkSpec*> held_sources;
  std::set<std::tuple<std::string, int, std::string>> said;
};

}  // namespace

Links check_links(const Model& model, const Cast& cast, Mistakes& mistakes) {
  return LinkChecker(model, cast, mistakes).check();
}

}  // namespace aggsim::coordinator
