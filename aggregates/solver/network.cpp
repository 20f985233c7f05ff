#include "aggregates/solver/network.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>
#include <unordered_set>

namespace aggsim::solver {
namespace {

std::size_t values_of(const Member& member) {
  std::size_t count = member.output_count;
  for (const Variable& output : member.outputs)
    count = std::max<std::size_t>(count, output.first + output.count);
  return count;
}

}  // namespace

void declare_groups(const Member& member) {
  for (const OutputGroup& group : member.groups) {
    std::vector<const InputPort*> inputs;
    std::vector<const OutputPort*> outputs;
    std::ranges::transform(group.inputs, std::back_inserter(inputs), [&](std::uint32_t at) {
      return static_cast<const InputPort*>(member.inputs[at].port);
    });
    std::ranges::transform(group.outputs, std::back_inserter(outputs), [&](std::uint32_t at) {
      return static_cast<const OutputPort*>(member.outputs[at].port);
    });
    declare_feed_through(member.owner, std::move(inputs), std::move(outputs));
  }
}

bool same_values(const double* a, const double* b, std::size_t count) {
  return std::equal(a, a + count, b, [](double one, double other) {
    return std::bit_cast<std::uint64_t>(one) == std::bit_cast<std::uint64_t>(other);
  });
}

Network::Network(std::vector<Member*> its_members, std::vector<Solver::Link> its_links, Unit clock_unit)
    : unit(clock_unit), members(std::move(its_members)), links(std::move(its_links)) {
  std::unordered_set<const Port*> coupled;
  for (const Solver::Link& link : links) coupled.insert(link.to);
  for (Member* member : members) {
    member->on_linked();
    if (auto* stepper = dynamic_cast<Stepper*>(member)) steppers.push_back(stepper);
    for (std::uint32_t input = 0; input < member->inputs.size(); ++input) {
      const auto* port = static_cast<const InputPort*>(member->inputs[input].port);
      if (port->has_source() && !coupled.contains(port)) outside.push_back({member, input});
    }
  }
}

void Network::initialise(const Member::Start& start) {
  for (Member* member : members) use(*member).initialise(start);
  lay_out();
  connect();
  for (ExternalInput& one : outside) {
    const Variable& input = one.member->inputs[one.input];
    one.values.assign(one.member->u.begin() + input.first, one.member->u.begin() + input.first + input.count);
  }
}

void Network::lay_out() {
  for (const Member* member : members) {
    state.values.resize(state.values.size() + values_of(*member));
    state.states.insert(state.states.end(), member->first_states.begin(), member->first_states.end());
  }
  slots.resize(state.values.size());
  double* y = state.values.data();
  double* x = state.states.data();
  std::uint32_t stepper = 0;
  for (Member* member : members) {
    member->y = y;
    member->y_end = y += values_of(*member);
    static const Variable no_port{.port = nullptr, .continuous = false};
    std::fill_n(slots.data() + slot_of(member->y), member->values().size(),
                Slot{&no_port, static_cast<std::uint32_t>(parts.size())});
    const bool is_stepper = stepper < steppers.size() && steppers[stepper] == member;
    member->x = std::exchange(x, x + member->first_states.size());
    for (std::uint32_t group = 0; group < member->groups.size(); ++group) {
      for (const std::uint32_t output : member->groups[group].outputs) {
        const Variable& variable = member->outputs[output];
        std::fill_n(slots.data() + slot_of(member->y) + variable.first, variable.count,
                    Slot{&variable, static_cast<std::uint32_t>(parts.size())});
      }
      parts.push_back({member, group, is_stepper, stepper});
    }
    stepper += is_stepper ? 1 : 0;
  }
}

void Network::connect() {
  std::unordered_map<const Port*, std::pair<Member*, std::uint32_t>> places;
  for (Member* member : members) {
    for (const auto* side : {&member->inputs, &member->outputs}) {
      for (std::uint32_t at = 0; at < side->size(); ++at) places[(*side)[at].port] = {member, at};
    }
  }
  for (const Solver::Link& link : links) {
    const auto [sender, output] = places.at(link.from);
    const auto [receiver, input] = places.at(link.to);
    const Variable& from = sender->outputs[output];
    const Variable& to = use(*receiver).inputs[input];
    if (from.count != to.count) {
      throw Error(quote(to.port->name().str()) + " has " + std::to_string(to.count) +
                  " elements, but is linked to " + std::to_string(from.count));
    }
    for (std::uint32_t element = 0; element < from.count; ++element) {
      double* value = sender->y + from.first + element;
      double* target = &receiver->u[to.first + element];
      receiver->wires.push_back({value, target, link.scale, link.offset, slots[slot_of(value)].part, input});
      // The first guess, if it lies on a loop.
      if (std::isfinite(*target) && *target != 0) *value = (*target - link.offset) / link.scale;
    }
  }
  for (Member* member : members) std::ranges::stable_sort(member->wires, {}, &Wire::input);
  for (Part& part : parts) {
    const auto add = [&](const std::vector<std::uint32_t>& inputs, std::vector<Wire>& wires) {
      for (const std::uint32_t input : inputs)
        std::ranges::copy(std::ranges::equal_range(part.member->wires, input, {}, &Wire::input),
                          std::back_inserter(wires));
    };
    add(part.member->groups[part.group].inputs, part.wires);
    add(part.member->groups[part.group].initial_inputs, part.initial_wires);
  }
}

bool Network::read_inputs() {
  bool changed = false;
  for (auto& [member, input, values] : outside) {
    use(*member).read_input(input, values.data());
    changed = changed || !same_values(values.data(), &member->u[member->inputs[input].first], values.size());
  }
  return changed;
}

void Network::apply_inputs() {
  for (const auto& [member, input, values] : outside)
    std::ranges::copy(values, member->u.begin() + member->inputs[input].first);
  needs_restart = true;
}

void Network::save(Saved which) {
  saved.at(static_cast<std::size_t>(which)) = state;
  for (Member* member : members) use(*member).save(which);
}

// The vectors keep their sizes, and so the wires stay valid.
void Network::restore(Saved which) {
  state = saved.at(static_cast<std::size_t>(which));
  for (Member* member : members) use(*member).restore(which);
  needs_restart = true;
}

}  // namespace aggsim::solver
