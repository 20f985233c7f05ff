#include "aggregates/solver/system.hpp"

#include <algorithm>
#include <unordered_map>

namespace aggsim::solver {

bool can_locate(const std::vector<Member*>& members) {
  bool has_stepper = false;
  for (const Member* member : members) {
    const auto* stepper = dynamic_cast<const Stepper*>(member);
    if (stepper != nullptr && !stepper->variable_step) return false;
    has_stepper = has_stepper || stepper != nullptr;
  }
  return !has_stepper || std::ranges::all_of(members, &Member::restores);
}

System::System(std::vector<Member*> members, std::vector<Solver::Link> links, Unit unit)
    : network(std::move(members), std::move(links), unit),
      has_events(std::ranges::any_of(network.members, &Member::has_events)) {
  using enum Continuous::Events;
  events = !has_events ? ignore : (can_locate(network.members) ? stop : handle);
  looks_ahead = events == stop || (!network.has_outside_inputs() &&
                                   std::ranges::any_of(network.steppers, &Stepper::returns_early));
  for (Member* member : network.members)
    (member->only_watches ? watchers : mutating_members).push_back(member);
}

void System::initialise(Period period) {
  network.initialise({period, looks_ahead && network.has_outside_inputs()});
  initial_values.emplace(network, Evaluation::Of::initial_values);
}

void System::solve_initial_values() {
  network.read_inputs();
  network.apply_inputs();
  initial_values.value().run({Time(), network.unit});
}

// Some FMUs compute their outputs only on leaving initialisation, so each does that after those upstream.
void System::leave_initialisation(Period period, std::optional<double> tolerance, std::optional<Time> until) {
  std::unordered_map<const Member*, std::uint32_t> places;
  for (const Member* member : network.members) places.emplace(member, places.size());
  Digraph links(places.size());
  for (const Member* member : network.members) {
    for (const Wire& wire : member->wires)
      links[places[network.parts[wire.source].member]].push_back(places[member]);
  }
  for (const std::uint32_t place : flow_order(links)) {
    Member& member = network.use(*network.members[place]);
    member.gather();
    member.leave_initialisation();
    for (std::size_t group = 0; group < member.groups.size(); ++group)
      member.evaluate(group, {Time(), network.unit});
  }
  initial_values.reset();
  continuous = std::make_unique<Continuous>(network, period, tolerance);
  std::vector<std::vector<double>> inputs;
  std::ranges::transform(network.steppers, std::back_inserter(inputs), &Member::u);
  continuous->evaluate(Time());
  if (network.steppers.empty()) return;
  coupling = std::make_unique<Coupling>(network, *continuous, period, until);
  control = std::make_unique<StepControl>(network, *coupling, period, tolerance);
  coupling->start(std::move(inputs));
}

void System::advance(Time limit) {
  has_advanced = true;
  if (!control) {
    network.state.time = continuous->integrate(limit, events).value_or(limit);
    return continuous->evaluate(time());
  }
  if (propagates_jump) {
    ++network.coupling.steps;
    coupling->step(limit, Continuous::Events::ignore);
  }
  while (time() < limit && !control->step(limit, events)) continue;
}

bool System::has_state_event() {
  return std::ranges::any_of(mutating_members, [&](Member* member) {
    return member->conditions > 0 && network.would_react(*member);
  });
}

bool System::settle(bool with_inputs, bool with_watches) {
  // Watches go first, or an event's reset could hide the crossing that caused it.
  if (std::exchange(has_advanced, false) && !watchers.empty() && has_state_event())
    continuous->react(time(), watchers);
  if (coupling) before = network.state.values;
  if (with_inputs) {
    network.apply_inputs();
    continuous->evaluate(time());
  }
  propagates_jump = false;
  const auto react = [&](const std::vector<Member*>& members) {
    if (!coupling) return continuous->react(time(), members);
    coupling->note_jumps(before);
    before = network.state.values;
    ready.clear();
    std::ranges::copy_if(members, std::back_inserter(ready), [&](const Member* member) {
      return member->conditions == 0 || !coupling->waits_for_jump(*member);
    });
    propagates_jump = propagates_jump || ready.size() < members.size();
    continuous->react(time(), ready);
  };
  react(mutating_members);
  // Even with no watches, this records the jumps that the reactions above have caused.
  static const std::vector<Member*> none;
  react(with_watches ? watchers : none);
  return std::exchange(continuous->had_event, false);
}

std::optional<Time> System::next_event() const {
  // An FMU's time is a double, which cannot resolve a nanosecond after some months.
  if (propagates_jump) return time() + Duration::from_ns(1 + (time().ns() >> 50));
  return next_event_of(network.members);
}

}  // namespace aggsim::solver
