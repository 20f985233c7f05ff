#include "coordinator/model/links.hpp"

#include <fmt/format.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <charconv>

#include "coordinator/model/limits.hpp"

namespace aggsim::coordinator {
namespace {

enum class Side { from, to };

// `name.port`, `name[3].port` or `name[*].port`.
struct Address {
  std::string_view name;
  std::optional<std::string_view> index;
  std::string port;
  Way way = Way::only;
};

// The terminals that one end of a link stands for.
struct End {
  std::vector<Terminal> terminals;
  bool starred = false;
};

Address parse_address(std::string_view text, Side side) {
  const char* example = side == Side::from ? "out" : "in";
  text = trim(text);
  const std::size_t name_end = std::min(text.find_first_of(".["), text.size());
  Address address{.name = trim(text.substr(0, name_end))};
  std::string_view rest = text.substr(name_end);
  if (const std::size_t close = rest.find(']'); rest.starts_with('[') && close != std::string_view::npos) {
    address.index = trim(rest.substr(1, close - 1));
    rest = trim(rest.substr(close + 1));
  }
  if (is_name(address.name) && (rest.empty() || rest == ".")) {
    throw Error(fmt::format("{} names no port; write one after a dot, as in {}", quote(text),
                            quote(fmt::format("{}.{}", text.substr(0, text.size() - rest.size()), example))));
  }
  if (rest.starts_with('.')) address.port = trim(rest.substr(1));
  if (address.name.empty() || address.port.empty() || address.port.size() > limits::name_bytes) {
    throw Error(fmt::format("{} is not one end of a link; write aggregate.port, such as desk.{}", quote(text),
                            example));
  }
  if (address.port.find_first_of(" \t\n,") != std::string::npos) {
    throw Error(fmt::format(
        "{} is more than a port; a link has one port at each end, and one with a delay is written "
        "as {{from: a.out, to: b.in, delay: 5}}",
        quote(text)));
  }
  return address;
}

std::size_t parse_index(const Address& address, std::size_t count) {
  const std::string_view text = *address.index;
  std::int64_t index = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), index);
  if (error != std::errc() || end != text.end()) {
    throw Error(fmt::format(
        "the index {} of {} is not a whole number or *; to compute one, write it as in {}[$(i + 1)]",
        quote(text), quote(address.name), address.name));
  }
  if (index < 0 || static_cast<std::size_t>(index) >= count) {
    throw Error(
        fmt::format("there is no {}[{}]; {}", address.name, index,
                    count == 0 ? "its count is 0"
                               : fmt::format("the members are {0}[0] to {0}[{1}]", address.name, count - 1)));
  }
  return index;
}

std::uint32_t outer_port(const OuterPorts& ports, const Address& address, Side side) {
  const bool sends = side == Side::from;
  const OuterPorts::Junctions& wanted = sends ? ports.outputs : ports.inputs;
  if (const auto found = wanted.find(address.port); found != wanted.end()) return found->second;
  if (ports.doubtful) throw AlreadyReported{};
  if (address.way == Way::answer) {
    throw Error(
        fmt::format("the port {} of submodel {} goes one way; write \"<->\" in both files, or in neither",
                    quote(address.port), quote(address.name)));
  }
  std::vector<std::string> names;
  for (const auto& [name, junction] : wanted) names.push_back(name);
  std::string remedy = suggest(address.port, names);
  if ((sends ? ports.inputs : ports.outputs).contains(address.port)) {
    remedy = fmt::format("; that is an {}, and a link goes from an output to an input",
                         sends ? "input" : "output");
  } else if (names.empty() || address.port.find('.') != std::string::npos) {
    remedy = fmt::format("; its ports are those that its file links {} self.NAME", sends ? "to" : "from");
  }
  throw Error(fmt::format("submodel {} has no {} {}{}", quote(address.name), sends ? "output" : "input",
                          quote(address.port), remedy));
}

class Linker {
 public:
  Linker(const Instance& instance, const std::vector<Members>& members, WrittenLinks& links)
      : instance(instance), outline(instance.inclusion.outline), members(members), links(links) {}

  OuterPorts wire_all() && {
    own.doubtful = outline.links_doubtful;
    for (const LinkOutline& link : outline.links) {
      const std::optional<Repeat> repeat = read_repeat(instance, link);
      if (!repeat) {
        own.doubtful = true;
        continue;
      }
      if (repeat->size() == 0) declare_unused(link);
      for (std::int64_t value = repeat->first; value <= repeat->last; ++value) {
        if (!wire(link, {repeat->name, value})) break;
      }
    }
    return std::move(own);
  }

 private:
  static bool may_be_outer(const YamlNode* end) { return end != nullptr && end->text.starts_with("self."); }

  // An outer port exists even where a `for` happens to make no link of it.
  void declare_unused(const LinkOutline& link) {
    Reader reader = instance.reader();
    for (const auto& [node, side] : {std::pair(link.from, Side::from), std::pair(link.to, Side::to)}) {
      if (!may_be_outer(node) || node->text.find('$') != std::string::npos) continue;
      read_end(reader, node, side, Way::only);
      if (is_both_ways(reader, link))
        read_end(reader, node, side == Side::from ? Side::to : Side::from, Way::answer);
    }
  }

  // Returns false after a mistake.
  bool wire(const LinkOutline& link, Counter counter) {
    Reader reader = instance.reader(counter);
    const bool both_ways = is_both_ways(reader, link);
    const Way way = both_ways ? Way::request : Way::only;
    std::optional<End> from = read_end(reader, link.from, Side::from, way);
    std::optional<End> to = read_end(reader, link.to, Side::to, way);
    const std::optional<Duration> delay =
        link.delay == nullptr ? Duration() : reader.duration(*link.delay, "delay");
    const bool sound = from && to && can_pair(link, *from, *to);
    if (sound) {
      join(*from, *to, delay.value_or(Duration()));
      if (both_ways) return wire_answers(reader, link, delay.value_or(Duration()));
    } else {
      // What is left of the link still has its port's name checked.
      const End nowhere{{Terminal()}};
      if (from) join(*from, nowhere, {});
      if (to) join(nowhere, *to, {});
      own.doubtful = own.doubtful || may_be_outer(link.from) || may_be_outer(link.to);
    }
    return sound;
  }

  static bool is_both_ways(Reader& reader, const LinkOutline& link) {
    return link.both_ways != nullptr &&
           reader.value(*link.both_ways, "both_ways", parse_truth).value_or(false);
  }

  bool wire_answers(Reader& reader, const LinkOutline& link, Duration delay) {
    const std::optional<End> lender = read_end(reader, link.to, Side::from, Way::answer);
    const std::optional<End> borrower = read_end(reader, link.from, Side::to, Way::answer);
    if (lender && borrower) join(*lender, *borrower, delay);
    return lender && borrower;
  }

  bool can_pair(const LinkOutline& link, const End& from, const End& to) const {
    if (!from.starred || !to.starred || from.terminals.size() == to.terminals.size()) return true;
    instance.inclusion.report(link.line, fmt::format("[*] at both ends pairs the members, but {} has {} and "
                                                     "{} has {}; make the counts equal, or use `for`",
                                                     quote(link.from->text), from.terminals.size(),
                                                     quote(link.to->text), to.terminals.size()));
    return false;
  }

  void join(const End& from, const End& to, Duration delay) {
    const std::size_t count = (from.starred ? from : to).terminals.size();
    for (std::size_t at = 0; at < count; ++at) {
      links.add(from.terminals[from.starred ? at : 0], to.terminals[to.starred ? at : 0], delay,
                instance.inclusion.file);
    }
  }

  std::optional<End> read_end(Reader& reader, const YamlNode* node, Side side, Way way) {
    if (node == nullptr) return std::nullopt;
    const auto text = reader.value(*node, side == Side::from ? "from" : "to",
                                   [](const Setting& setting) { return setting.text; });
    if (!text) return std::nullopt;
    std::optional<End> end = instance.inclusion.attempt(*node, [&] {
      Address address = parse_address(*text, side);
      address.way = way;
      return find_end(address, side);
    });
    if (end) {
      for (Terminal& terminal : end->terminals) {
        terminal.line = node->line;
        terminal.way = way;
      }
    }
    return end;
  }

  End find_end(const Address& address, Side side) {
    if (address.name == "self" || address.name == "run") return {{reserved_terminal(address, side)}};
    const auto found = outline.aggregate_index.find(address.name);
    if (found == outline.aggregate_index.end()) no_such_aggregate(address.name);
    const AggregateOutline& aggregate = outline.aggregates[found->second];
    const Members& all = members[found->second];
    if (!all || (aggregate.doubtful && aggregate.count == nullptr && address.index)) throw AlreadyReported{};
    if (aggregate.count == nullptr && address.index) {
      throw Error(fmt::format("{} has no `count`, so it takes no index; write {}.{}", quote(address.name),
                              address.name, address.port));
    }
    if (aggregate.count != nullptr && !address.index) {
      throw Error(
          fmt::format("{0} has a `count`; write {1}[*].{2} for all its members, or {1}[0].{2} for one",
                      quote(address.name), address.name, address.port));
    }
    if (address.index != "*")
      return {{terminal_of((*all)[address.index ? parse_index(address, all->size()) : 0], address, side)}};
    End end{.starred = true};
    end.terminals.reserve(all->size());
    for (const Member& member : *all) end.terminals.push_back(terminal_of(member, address, side));
    return end;
  }

  static Terminal terminal_of(const Member& member, const Address& address, Side side) {
    if (member.aggregate) return {Terminal::Kind::port, *member.aggregate, address.port};
    if (member.submodel) return {Terminal::Kind::junction, outer_port(*member.submodel, address, side)};
    return {};
  }

  Terminal reserved_terminal(const Address& address, Side side) {
    if (address.name == "run") {
      if (address.way != Way::only) throw Error("a link to run.stop goes one way; write \"->\"");
      if (address.index || address.port != "stop" || side == Side::from) {
        throw Error(
            "the run has one port, the input run.stop; link an output to it, as in exit.reached -> run.stop");
      }
      return {Terminal::Kind::stop};
    }
    if (address.index || !is_name(address.port)) {
      throw Error("an outer port is written self.NAME, with a name of letters, digits and \"_\"");
    }
    const auto [port, fresh] = (side == Side::from ? own.inputs : own.outputs).try_emplace(address.port);
    if (fresh) port->second = links.add_junction();
    return {Terminal::Kind::junction, port->second};
  }

  [[noreturn]] void no_such_aggregate(std::string_view name) {
    own.doubtful = true;  // It may be a misspelt "self".
    if (outline.aggregates_doubtful) throw AlreadyReported{};
    // In a file of very many aggregates, only the first few unknown names are worth the search.
    constexpr std::size_t most_compared = 500'000;
    std::vector<std::string> names;
    if (compared < most_compared && !instance.inclusion.mistakes.full()) {
      compared += outline.aggregates.size();
      for (const AggregateOutline& aggregate : outline.aggregates) names.push_back(aggregate.name->text);
      if (instance.inclusion.parent != nullptr) names.emplace_back("self");
    }
    throw Error(fmt::format("there is no aggregate {}{}", quote(name), suggest(name, names)));
  }

  const Instance& instance;
  const Outline& outline;
  const std::vector<Members>& members;
  WrittenLinks& links;
  OuterPorts own;
  std::size_t compared = 0;
};

}  // namespace

OuterPorts wire_links(const Instance& instance, const std::vector<Members>& members, WrittenLinks& links) {
  return Linker(instance, members, links).wire_all();
}

}  // namespace aggsim::coordinator
