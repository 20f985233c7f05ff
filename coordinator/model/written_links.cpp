#include "coordinator/model/written_links.hpp"

#include <aggsim/error.hpp>
#include <algorithm>
#include <set>

#include "coordinator/model/limits.hpp"
#include "coordinator/model/size_check.hpp"

namespace aggsim::coordinator {

void WrittenLinks::add(Terminal from, Terminal to, Duration delay,
                       const std::shared_ptr<const SourceFile>& file) {
  if (std::ssize(wires) >= limits::links) throw TooLarge{TooLarge::Of::links, {file, from.line}};
  wires.push_back({std::move(from), std::move(to), delay, file});
}

// Takes time in proportion to the wires and the links made, however long the chains of junctions are.
class WrittenLinks::Resolver {
 public:
  Resolver(const WrittenLinks& links, Model& model, Mistakes& mistakes)
      : wires(links.wires),
        junctions(links.junctions),
        delivered(wires.size()),
        model(model),
        mistakes(mistakes) {}

  void resolve() {
    for (const Wire& wire : wires) {
      if (wire.from.kind == Terminal::Kind::junction)
        junctions[wire.from.index].routes.push_back({&wire, wire.delay});
    }
    for (Junction& junction : junctions) survey_from(junction);
    std::int64_t links = 0;
    for (const Wire& wire : wires) {
      if (wire.from.kind == Terminal::Kind::port) links += ends_of(wire);
      if (links > limits::links) throw TooLarge{TooLarge::Of::links, {wire.file, wire.from.line}};
    }
    model.links.reserve(links);
    for (const Wire& wire : wires) {
      if (wire.from.kind == Terminal::Kind::port) follow(wire);
    }
    for (const Wire& wire : wires) {
      if (wire.to.kind == Terminal::Kind::port && !delivered[&wire - wires.data()])
        model.loose_inputs.push_back(port_of(wire, wire.to));
    }
  }

 private:
  // To where `wire` leads, with the delay of all the wires up to there.
  struct Route {
    const Wire* wire;
    Duration delay;
  };
  struct Junction {
    enum class State : unsigned char { unseen, open, surveyed };
    State state = State::unseen;
    std::int64_t ends = 0;  // How many links a wire to it makes; 0 until it is surveyed.
    std::vector<Route> routes;
  };
  using State = Junction::State;

  static PortRef port_of(const Wire& wire, const Terminal& end) {
    return {end.index, end.port, {wire.file, end.line}, end.way};
  }

  Junction* target_of(const Wire& wire) {
    return wire.to.kind == Terminal::Kind::junction ? &junctions[wire.to.index] : nullptr;
  }

  std::int64_t ends_of(const Wire& wire) {
    if (const Junction* junction = target_of(wire)) return junction->ends;
    return wire.to.kind == Terminal::Kind::nowhere ? 0 : 1;
  }

  void survey_from(Junction& start) {
    if (start.state != State::unseen) return;
    start.state = State::open;
    std::vector<std::pair<Junction*, std::size_t>> path{{&start, 0}};
    while (!path.empty()) {
      auto& [junction, next] = path.back();
      if (next == junction->routes.size()) {
        shorten(*junction);
        path.pop_back();
        continue;
      }
      const Wire& wire = *junction->routes[next++].wire;
      Junction* target = target_of(wire);
      if (target == nullptr || target->state == State::surveyed) continue;
      if (target->state == State::open) {
        mistakes.add({wire.file, wire.to.line},
                     "this link closes a loop of outer ports with no aggregate on it, which a signal could "
                     "never leave; "
                     "remove it, or put an aggregate such as a `delay` on the loop");
        continue;
      }
      target->state = State::open;
      path.emplace_back(target, 0);
    }
  }

  // Drops the routes that lead nowhere, and steps over junctions that do not branch.
  void shorten(Junction& junction) {
    std::erase_if(junction.routes, [&](const Route& route) { return ends_of(*route.wire) == 0; });
    std::int64_t ends = 0;
    for (Route& route : junction.routes) {
      ends = std::min(ends + ends_of(*route.wire), limits::links + 1);
      if (const Junction* target = target_of(*route.wire); target != nullptr && target->routes.size() == 1) {
        route = {target->routes[0].wire, route.delay + target->routes[0].delay};
      }
    }
    junction.ends = ends;
    junction.state = State::surveyed;
  }

  void follow(const Wire& first) {
    if (ends_of(first) == 0) return model.loose_outputs.push_back(port_of(first, first.from));
    pending.push_back({&first, first.delay});
    while (!pending.empty()) {
      const Route route = pending.back();
      pending.pop_back();
      if (const Junction* junction = target_of(*route.wire)) {
        for (const Route& next : junction->routes) pending.push_back({next.wire, route.delay + next.delay});
      } else {
        add_link(first, route);
      }
    }
  }

  void add_link(const Wire& first, const Route& route) {
    if (route.delay.ns() > max_nanoseconds) {
      return mistakes.add(
          {first.file, first.from.line},
          "the delays on the way of this link add up to more than 1e18 s, the end of model time");
    }
    const Wire& last = *route.wire;
    delivered[&last - wires.data()] = true;
    model.links.push_back(
        {port_of(first, first.from),
         last.to.kind == Terminal::Kind::stop ? std::nullopt : std::optional(port_of(last, last.to)),
         route.delay});
  }

  const std::vector<Wire>& wires;
  std::vector<Junction> junctions;
  std::vector<bool> delivered;
  std::vector<Route> pending;
  Model& model;
  Mistakes& mistakes;
};

void WrittenLinks::resolve(Model& model, Mistakes& mistakes) const {
  Resolver(*this, model, mistakes).resolve();
}

std::vector<PortRef> WrittenLinks::feeders_of(std::uint32_t junction) {
  if (wires_into.empty()) {
    wires_into.resize(junctions);
    for (const Wire& wire : wires) {
      if (wire.to.kind == Terminal::Kind::junction) wires_into[wire.to.index].push_back(&wire);
    }
  }
  std::vector<PortRef> feeders;
  std::set<std::uint32_t> seen{junction};
  for (std::vector<std::uint32_t> open{junction}; !open.empty();) {
    const std::uint32_t next = open.back();
    open.pop_back();
    for (const Wire* wire : wires_into[next]) {
      const Terminal& from = wire->from;
      if (wire->delay > Duration())
        throw Error("that port is fed by a link with a delay; record the output inside, as in cell.work.out");
      if (from.kind == Terminal::Kind::port)
        feeders.push_back({from.index, from.port, {wire->file, from.line}});
      if (from.kind == Terminal::Kind::junction && seen.insert(from.index).second) open.push_back(from.index);
    }
  }
  return feeders;
}

}  // namespace aggsim::coordinator
