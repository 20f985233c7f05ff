#include "aggregates/solver/coupling.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace aggsim::solver {
namespace {

// Solving a loop again changes the last digits, which is not a discontinuity.
bool is_jump(double before, double after, const Variable& variable) {
  const double rounding = variable.continuous ? 1e-11 * (std::fabs(after) + variable.nominal) : 0;
  return std::fabs(after - before) > rounding || std::isnan(before) != std::isnan(after);
}

bool has_jumped(const Member& member, const Variable& input, const std::vector<double>& before) {
  for (std::size_t at = input.first; at < input.first + input.count; ++at) {
    if (is_jump(before[at], member.u[at], input)) return true;
  }
  return false;
}

}  // namespace

Coupling::Coupling(Network& its_network, Continuous& its_equations, Period its_period,
                   std::optional<Time> its_until)
    : network(its_network),
      continuous(its_equations),
      period(its_period),
      until(its_until),
      schedule(network, make_tasks()),
      followers(network.parts.size()) {
  for (std::uint32_t part = 0; part < followers.size(); ++part) {
    for (const Wire& wire : network.parts[part].wires) followers[wire.source].push_back(part);
  }
  weigh_deviations();
  continuous.interpolate = [this](const Moment& moment) { interpolate(moment); };
}

// The integration comes first, then a task for each stepper, and then one for each part of another member.
std::vector<Schedule::Task> Coupling::make_tasks() {
  std::vector<Schedule::Task> tasks(1);
  targets.resize(1);
  std::unordered_map<const Member*, std::uint32_t> own_task;
  for (Stepper* stepper : network.steppers) {
    own_task[stepper] = static_cast<std::uint32_t>(tasks.size());
    targets.push_back({tasks.size() - 1});
    tasks.push_back({.member = stepper, .repeats = stepper->restores});
  }
  std::vector<std::uint32_t> task_of;
  for (const Network::Part& part : network.parts) {
    if (!part.of_stepper) {
      targets.push_back({.part = &part});
      tasks.push_back({.member = part.member});
      if (!part.member->first_states.empty() || part.member->completes_steps) tasks.back().after = {0};
    }
    task_of.push_back(part.of_stepper ? own_task[part.member] : static_cast<std::uint32_t>(tasks.size() - 1));
    Schedule::Task& task = tasks[task_of.back()];
    task.parts.push_back(static_cast<std::uint32_t>(task_of.size() - 1));
    std::ranges::copy(part.wires, std::back_inserter(task.needs));
  }
  for (Member* member : network.members) {
    const auto own = own_task.find(member);
    if (own == own_task.end()) others.push_back(member);
    for (const Wire& wire : member->wires) {
      if (own != own_task.end()) {
        tasks[own->second].preferably_after.push_back(task_of[wire.source]);
      } else if (network.parts[wire.source].of_stepper) {
        tasks.front().preferably_after.push_back(task_of[wire.source]);
      }
    }
  }
  // Events that the integration has handled cannot be taken back, so an early return should come before it.
  for (const Stepper* stepper : network.steppers) {
    if (stepper->returns_early) tasks.front().preferably_after.push_back(own_task[stepper]);
  }
  return tasks;
}

// The error of linear extrapolation is the whole deviation, and that of linear interpolation an eighth of it.
void Coupling::weigh_deviations() {
  weights.resize(network.slots.size());
  std::vector<bool> known(network.parts.size());
  std::unordered_map<const Member*, std::vector<std::uint32_t>> parts_of;
  for (std::uint32_t part = 0; part < known.size(); ++part)
    parts_of[network.parts[part].member].push_back(part);
  const auto weigh = [&](const Wire& wire) {
    double& weight = weights[network.slot_of(wire.from)];
    weight = std::max(weight, known[wire.source] ? 0.125 : 1);
  };
  for (const Schedule::Block& block : schedule.blocks) {
    for (const std::uint32_t task : block.tasks) {
      const TaskTarget& target = targets[task];
      if (target.part != nullptr) known[static_cast<std::size_t>(target.part - network.parts.data())] = true;
      if (!target.stepper) continue;
      if (!block.loop) std::ranges::for_each(network.steppers[*target.stepper]->wires, weigh);
      for (const std::uint32_t part : parts_of[network.steppers[*target.stepper]]) known[part] = true;
    }
    for (const std::uint32_t task : block.tasks) {
      if (const std::optional<std::uint32_t> stepper = targets[task].stepper; stepper && block.loop)
        std::ranges::for_each(network.steppers[*stepper]->wires, weigh);
    }
    if (block.tasks.front() != 0 || network.state.states.empty()) continue;
    for (const Member* member : others) {
      for (const Wire& wire : member->wires) {
        if (network.parts[wire.source].of_stepper) weigh(wire);
      }
    }
  }
}

void Coupling::start(std::vector<std::vector<double>> inputs) {
  State& state = network.state;
  state.base = state.values;
  state.slopes.resize(state.values.size());
  for (std::vector<double>& one : inputs) state.stepper_states.push_back({Time(), one, std::move(one)});
  note_jumps(state.values);
}

void Coupling::extrapolate(const Member& member, Duration ahead) {
  const double length = to_double(ahead.ns());
  for (double& value : member.values()) {
    const std::size_t slot = network.slot_of(&value);
    value = network.state.base[slot] + network.state.slopes[slot] * length;
  }
}

// After a step, the slope is that of the line back to its start. A discrete value changes only at the end.
void Coupling::interpolate(const Moment& moment) {
  const State& state = network.state;
  const double since = moment.since * to_double(network.unit.one().ns());
  for (std::size_t at = 0; at < state.stepper_states.size(); ++at) {
    const double length = to_double((moment.from - state.stepper_states[at].time).ns()) + since;
    for (double& value : network.steppers[at]->values()) {
      const std::size_t slot = network.slot_of(&value);
      const Network::Slot& about = network.slots[slot];
      value = about.variable->continuous || is_stale(about.part)
                  ? state.base[slot] + state.slopes[slot] * length
                  : at_start[slot];
    }
  }
}

bool Coupling::is_due(std::size_t stepper, Time end) const {
  const Stepper& member = *network.steppers[stepper];
  if (network.state.stepper_states[stepper].time >= end) return false;
  if (member.variable_step) {
    const auto is_own = [&](std::uint32_t part) { return network.parts[part].member == &member; };
    if (!member.period || end == until || end == member.next_event() ||
        std::ranges::any_of(network.state.jumped, is_own))
      return true;
  }
  const Period own = member.period.value_or(period);
  return own.at(own.first_from(end)) == end;
}

// An external input is constant over the step. An input that has jumped has its final value from the start of
// the step.
std::optional<Time> Coupling::step_member(std::size_t stepper, Time end, const std::vector<double>& inputs,
                                          bool may_return_early) {
  Stepper& member = *network.steppers[stepper];
  const StepperState& progress = network.state.stepper_states[stepper];
  first_inputs = last_inputs = progress.first_inputs;
  for (const Wire& wire : member.wires) {
    const auto at = static_cast<std::size_t>(wire.to - member.u.data());
    last_inputs[at] = inputs[at];
    if (is_stale(wire.source)) first_inputs[at] = inputs[at];
  }
  return network.use(member).step(
      {progress.time, end, first_inputs.data(), last_inputs.data(), may_return_early});
}

void Coupling::take_slopes(const Member& member, Duration length) {
  State& state = network.state;
  const double span = to_double(length.ns());
  // In a step far shorter than the previous one, a value's change is mostly the correction of the previous
  // step's error, so it is not used as a slope.
  const bool is_short = 20 * length < state.last_step;
  for (const double& value : member.values()) {
    const std::size_t slot = network.slot_of(&value);
    const auto& [variable, part] = network.slots[slot];
    double& base = state.base[slot];
    double& slope = state.slopes[slot];
    if (!variable->continuous || is_stale(part) || !std::isfinite(value - base)) {
      slope = 0;
    } else if (!is_short) {
      const double size = std::max(std::fabs(value), std::fabs(base)) + variable->nominal;
      if (slope != 0 && (!state.has_kink || network.parts[part].of_stepper))
        last_deviation =
            std::max(last_deviation, weights[slot] * std::fabs(value - base - slope * span) / size);
      slope = (value - base) / span;
    }
    base = value;
  }
}

std::optional<Time> Coupling::run_block(const Schedule::Block& block, Time end, Events events) {
  if (block.tasks.front() == 0) {
    kept = network.state.values;
    const std::optional<Time> crossing = continuous.integrate(end, events);
    network.state.values = kept;
    has_integrated = !network.state.states.empty() ||
                     std::ranges::any_of(continuous.mutating_members, &Member::has_events);
    return crossing;
  }
  const bool may_return_early =
      !block.loop && (events == Events::stop || (events == Events::handle && !has_integrated));
  std::optional<Time> event;
  bool is_repeat = false;
  const auto pass = [&] {
    event.reset();
    stepped.clear();
    const bool restores = std::exchange(is_repeat, true);
    for (const std::uint32_t task : block.tasks) {
      const auto& [stepper, part] = targets[task];
      if (!stepper) {
        network.evaluate(*part, {end, network.unit});
        continue;
      }
      Stepper& member = *network.steppers[*stepper];
      if (!is_due(*stepper, end)) {
        extrapolate(member, end - network.state.stepper_states[*stepper].time);
        continue;
      }
      if (restores) network.use(member).restore(Saved::iteration);
      member.gather();
      const std::optional<Time> own = step_member(*stepper, end, member.u, may_return_early);
      stepped.emplace_back(*stepper, may_return_early ? own.value_or(end) : end);
      // A member that can return early reports the exact time of its event. That is `end`, so the others
      // complete the step.
      if (own == end && member.returns_early && events == Events::stop) continue;
      if (own && (may_return_early || events == Events::stop)) event = std::min(event.value_or(end), *own);
      if (event && may_return_early) return;
    }
  };
  if (block.loop) {
    for (const std::uint32_t task : block.tasks) {
      if (const std::optional<std::uint32_t> stepper = targets[task].stepper)
        network.use(*network.steppers[*stepper]).save(Saved::iteration);
    }
  }
  block.loop ? block.loop->solve(pass) : pass();
  for (const auto& [stepper, time] : stepped) {
    take_slopes(*network.steppers[stepper], time - network.state.stepper_states[stepper].time);
    network.state.stepper_states[stepper].time = time;
  }
  return event;
}

std::optional<Time> Coupling::step(Time end, Events events) {
  State& state = network.state;
  at_start = state.values;
  last_deviation = 0;
  has_integrated = false;
  std::optional<Time> early;
  // After an early return the members that have stepped stay ahead, and all others go to that time.
  for (std::size_t next = 0; next < schedule.blocks.size();) {
    if (next == 0) {
      for (const Member* member : others) extrapolate(*member, end - state.time);
      for (std::size_t at = 0; at < state.stepper_states.size(); ++at)
        extrapolate(*network.steppers[at], end - state.stepper_states[at].time);
    }
    const std::optional<Time> event = run_block(schedule.blocks[next++], end, events);
    if (!event) continue;
    if (events == Events::stop) return event;
    early = end = *event;
    next = 0;
  }
  if (schedule.has_unsolved_loop) continuous.evaluate(end);
  finish_step(end);
  return early;
}

void Coupling::finish_step(Time end) {
  State& state = network.state;
  for (const Member* member : others) take_slopes(*member, end - state.time);
  for (std::size_t at = 0; at < state.stepper_states.size(); ++at) {
    network.steppers[at]->gather();
    StepperState& progress = state.stepper_states[at];
    progress.inputs = network.steppers[at]->u;
    if (progress.time >= end) progress.first_inputs = progress.inputs;
  }
  state.has_kink = false;
  state.last_step = end - std::exchange(state.time, end);
  if (state.jumped.empty()) return;
  std::erase_if(state.jumped, [&](std::uint32_t part) {
    return state.stepper_states[network.parts[part].stepper].time >= end;
  });
  mark_stale();
}

void Coupling::mark_stale() {
  State& state = network.state;
  state.stale.clear();
  if (state.jumped.empty()) return;
  state.stale = reached_from(followers, state.jumped);
  for (const std::uint32_t part : state.jumped) state.stale[part] = true;
  for (std::size_t slot = 0; slot < state.slopes.size(); ++slot) {
    if (state.stale[network.slots[slot].part]) state.slopes[slot] = 0;
  }
}

void Coupling::note_jumps(const std::vector<double>& before) {
  State& state = network.state;
  // A stepper with a longer period first catches up, with the inputs from before the jump.
  bool caught_up = false;
  for (std::size_t at = 0; at < state.stepper_states.size(); ++at) {
    StepperState& progress = state.stepper_states[at];
    Stepper& member = *network.steppers[at];
    member.gather();
    const auto differs = [&](const Variable& input) { return has_jumped(member, input, progress.inputs); };
    if (progress.time >= state.time || std::ranges::none_of(member.inputs, differs)) continue;
    if (!member.variable_step) {
      member.owner.warn(
          "the FMU takes steps of one length only, so an input that jumps between two of them takes effect "
          "at the next");
      continue;
    }
    step_member(at, state.time, progress.inputs, false);
    take_slopes(member, state.time - std::exchange(progress.time, state.time));
    caught_up = true;
  }
  if (caught_up) continuous.evaluate(state.time);
  for (std::size_t slot = 0; slot < before.size(); ++slot) {
    if (!is_jump(before[slot], state.values[slot], *network.slots[slot].variable)) continue;
    state.base[slot] = state.values[slot];
    state.slopes[slot] = 0;
  }
  for (const Stepper* member : network.steppers) member->gather();
  for (std::uint32_t index = 0; index < network.parts.size(); ++index) {
    const Network::Part& part = network.parts[index];
    if (!part.of_stepper || state.stepper_states[part.stepper].time != state.time) continue;
    const auto differs = [&](std::uint32_t input) {
      return has_jumped(*part.member, part.member->inputs[input], state.stepper_states[part.stepper].inputs);
    };
    if (std::ranges::any_of(part.member->groups[part.group].inputs, differs)) state.jumped.push_back(index);
  }
  mark_stale();
  for (std::size_t at = 0; at < state.stepper_states.size(); ++at) {
    StepperState& progress = state.stepper_states[at];
    progress.inputs = network.steppers[at]->u;
    if (progress.time == state.time) progress.first_inputs = progress.inputs;
  }
}

bool Coupling::waits_for_jump(const Member& member) const {
  const State& state = network.state;
  return !state.jumped.empty() &&
         std::ranges::any_of(member.wires, [&](const Wire& wire) { return is_stale(wire.source); }) &&
         std::ranges::any_of(state.jumped, [&](std::uint32_t part) {
           return network.steppers[network.parts[part].stepper]->variable_step;
         });
}

}  // namespace aggsim::solver
