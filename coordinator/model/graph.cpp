#include "coordinator/model/graph.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <filesystem>
#include <iterator>

#include "proto/core/digraph.hpp"

namespace aggsim::coordinator {
namespace {

// A DOT string that shows as the text itself: Graphviz gives a meaning to "\" and "&" as well as to quotes.
std::string escaped(std::string_view text) {
  std::string result = "\"";
  for (const char c : as_utf8(text)) {
    if (c == '"' || c == '\\') {
      result += {'\\', c};
    } else if (c == '&') {
      result += "&amp;";
    } else if (c == '\n') {
      result += "\\n";
    } else {
      result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return result + '"';
}

void add_line(std::string& label, std::string_view line) {
  if (!label.empty() && !line.empty()) label += '\n';
  label += line;
}

std::string kind_of(const AggregateSpec& aggregate) {
  if (!aggregate.type.empty()) return aggregate.type;
  if (aggregate.command.empty()) return aggregate.attach ? "attached" : "";
  return std::filesystem::path(aggregate.command.front()).filename();
}

// For each aggregate, its place in the order in which signals reach them.
std::vector<std::uint32_t> flow_ranks(const Model& model) {
  Digraph graph(model.aggregates.size());
  for (const LinkSpec& link : model.links) {
    if (link.to && link.from.way != Way::answer) graph[link.from.aggregate].push_back(link.to->aggregate);
  }
  std::vector<std::uint32_t> ranks(graph.size());
  std::uint32_t next = 0;
  for (const std::uint32_t aggregate : flow_order(graph)) ranks[aggregate] = next++;
  return ranks;
}

class DotWriter {
 public:
  DotWriter(const Model& model, const std::vector<HostPlan>& hosts, const GraphNotes& notes)
      : model(model),
        hosts(hosts),
        host_of(hosts_of_aggregates(model, hosts)),
        ranks(flow_ranks(model)),
        notes(notes) {}

  std::string write() && {
    line("digraph {} {{", escaped(model.name));
    ++depth;
    line(R"(graph [rankdir=LR, fontname="Helvetica", fontsize=12, labeljust=l, nodesep=0.3, ranksep=0.35];)");
    line(R"(node [shape=box, style="rounded,filled", fillcolor=white, fontname="Helvetica", fontsize=11];)");
    line(R"(edge [fontname="Helvetica", fontsize=9, color="#555555", arrowsize=0.7];)");
    write_level({0, static_cast<std::uint32_t>(model.aggregates.size()), ""}, 0, std::nullopt);
    if (std::ranges::any_of(model.links, [](const LinkSpec& link) { return !link.to; })) {
      line(R"("run" [label="stop", shape=octagon, style=filled];)");
    }
    for (std::size_t index = 0; index < model.links.size(); ++index) write_link(index);
    close();
    return std::move(out);
  }

 private:
  using Group = std::optional<std::uint32_t>;  // An index into `hosts`.

  // An aggregate, or the aggregates of one submodel, which the order of names keeps together.
  struct Part {
    std::uint32_t begin;
    std::uint32_t end;
    std::string_view submodel;        // Its name in the file that includes it; empty for an aggregate.
    std::uint32_t rank = UINT32_MAX;  // The least of its aggregates'.
  };

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    out.append(2 * depth, ' ');
    fmt::format_to(std::back_inserter(out), format, std::forward<Args>(args)...);
    out += '\n';
  }

  void open_cluster(std::string_view label, std::string_view style) {
    line("subgraph cluster_{} {{", clusters++);
    ++depth;
    line("graph [label={}, {}];", escaped(label), style);
  }

  void close() {
    --depth;
    line("}}");
  }

  // The group that holds all of a part, if one does.
  Group group_of(const Part& part) const {
    const Group host = host_of[part.begin];
    if (!host || hosts[*host].aggregates.size() == 1) return std::nullopt;
    const bool whole = std::all_of(host_of.begin() + part.begin, host_of.begin() + part.end,
                                   [&](Group other) { return other == host; });
    return whole ? host : std::nullopt;
  }

  // The parts of `whole`, all of whose names share their first `prefix` bytes.
  std::vector<Part> parts_of(const Part& whole, std::size_t prefix) const {
    std::vector<Part> parts;
    for (std::uint32_t index = whole.begin; index < whole.end; ++index) {
      const std::string_view name = std::string_view(model.aggregates[index].name).substr(prefix);
      const std::size_t dot = name.find('.');
      const std::string_view submodel = dot == std::string_view::npos ? "" : name.substr(0, dot);
      if (submodel.empty() || parts.empty() || parts.back().submodel != submodel)
        parts.push_back({index, index, submodel});
      ++parts.back().end;
      parts.back().rank = std::min(parts.back().rank, ranks[index]);
    }
    // Graphviz lays a loop out from the node that it reads first.
    std::ranges::sort(parts, {}, &Part::rank);
    return parts;
  }

  void write_level(const Part& whole, std::size_t prefix, Group enclosing) {
    std::map<Group, std::vector<Part>> by_group;
    for (const Part& part : parts_of(whole, prefix)) by_group[group_of(part)].push_back(part);
    for (const auto& [group, parts] : by_group) {
      const bool is_new = group && group != enclosing;
      if (is_new)
        open_cluster(hosts[*group].optional ? "one process" : hosts[*group].name,
                     R"(style="dashed,rounded", color="#2563eb", fontcolor="#2563eb")");
      for (const Part& part : parts) write_part(part, prefix, group);
      if (is_new) close();
    }
  }

  void write_part(const Part& part, std::size_t prefix, Group group) {
    if (part.submodel.empty()) return write_aggregate(part.begin, prefix);
    open_cluster(part.submodel,
                 R"(style="filled,rounded", color="#9ca3af", fillcolor="#f3f4f6", fontcolor=black)");
    write_level(part, prefix + part.submodel.size() + 1, group);
    close();
  }

  void write_aggregate(std::uint32_t index, std::size_t prefix) {
    const AggregateSpec& aggregate = model.aggregates[index];
    std::string label = aggregate.name.substr(prefix);
    add_line(label, kind_of(aggregate));
    if (!aggregate.machine.empty()) add_line(label, "on " + aggregate.machine);
    std::string style;
    if (const auto note = notes.aggregates.find(index); note != notes.aggregates.end()) {
      add_line(label, note->second.label);
      if (!note->second.fill.empty()) style = ", fillcolor=" + escaped(note->second.fill);
      if (!note->second.id.empty()) style += ", id=" + escaped(note->second.id);
    }
    line("{} [label={}{}];", escaped(aggregate.name), escaped(label), style);
  }

  void write_link(std::size_t index) {
    const LinkSpec& link = model.links[index];
    if (link.from.way == Way::answer) return;
    const bool both_ways = link.from.way == Way::request;
    const char* arrow = both_ways ? "↔" : "→";
    // The usual ports go without saying.
    std::string label = link.from.port == "out" ? "" : link.from.port;
    if (link.to && link.to->port != "in")
      label = fmt::format("{} {} {}", link.from.port, arrow, link.to->port);
    if (link.delay != Duration()) add_line(label, "delay " + model.clock.unit.show(link.delay));
    std::string style = both_ways ? ", dir=both, style=dashed" : "";
    if (const auto note = notes.links.find(index); note != notes.links.end()) {
      add_line(label, note->second.label);
      style += fmt::format(", penwidth={:.2f}", note->second.width);
      if (!note->second.id.empty()) style += ", id=" + escaped(note->second.id);
    }
    const std::string ports = fmt::format("{} {} {}", port_name(model, link.from), arrow,
                                          link.to ? port_name(model, *link.to) : "run.stop");
    line("{} -> {} [label={}, tooltip={}{}];", escaped(model.aggregates[link.from.aggregate].name),
         escaped(link.to ? model.aggregates[link.to->aggregate].name : "run"), escaped(label), escaped(ports),
         style);
  }

  const Model& model;
  const std::vector<HostPlan>& hosts;
  std::vector<Group> host_of;
  std::vector<std::uint32_t> ranks;
  const GraphNotes& notes;
  std::string out;
  std::size_t depth = 0;
  std::size_t clusters = 0;
};

}  // namespace

std::string to_dot(const Model& model, const std::vector<HostPlan>& hosts, const GraphNotes& notes) {
  return DotWriter(model, hosts, notes).write();
}

}  // namespace aggsim::coordinator
