#include "aggregates/solver/continuous.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace aggsim::solver {
namespace {

// The member's own tolerance, or else one small enough beside the solver's not to distort the estimate of the
// coupling error.
double tolerance_of(const Member& member, std::optional<double> of_solver) {
  const double usual = member.stiff ? 1e-10 : 1e-13;
  return member.tolerance.value_or(std::max(usual, of_solver.value_or(0) / 100));
}

}  // namespace

std::optional<Time> next_event_of(const std::vector<Member*>& members) {
  std::optional<Time> first;
  for (const Member* member : members) {
    const std::optional<Time> next = member->next_event();
    if (next && (!first || *next < *first)) first = next;
  }
  return first;
}

Continuous::Continuous(Network& its_network, Period its_period, std::optional<double> tolerance)
    : network(its_network),
      period(its_period),
      outputs(network, Evaluation::Of::outputs),
      inner(network, Evaluation::Of::rates_and_conditions),
      origin(Time(), network.unit) {
  const bool stiff = std::ranges::any_of(
      network.members, [](const Member* one) { return one->stiff && !one->first_states.empty(); });
  std::vector<Member*> with_events;
  for (Member* member : network.members) {
    if (dynamic_cast<Stepper*>(member) != nullptr) continue;
    if (!member->only_watches) mutating_members.push_back(member);
    if (member->has_events) with_events.push_back(member);
    if (member->completes_steps) completing.push_back(member);
    const std::size_t count = member->first_states.size();
    if (count > 0) equations.blocks.push_back({member, equations.relative.size(), count});
    // The stiff method cannot reach the explicit method's default tolerance.
    const double relative =
        std::max(tolerance_of(*member, tolerance), stiff && !member->tolerance ? 1e-10 : 0);
    for (std::size_t i = 0; i < count; ++i) {
      equations.relative.push_back(relative);
      equations.absolute.push_back(relative / 100 *
                                   (member->state_nominals.empty() ? 1 : member->state_nominals[i]));
    }
  }
  const auto move = [this](Time time) { move_to(time); };
  all_crossings.emplace(network, with_events, move);
  std::erase_if(with_events, [](const Member* member) { return member->only_watches; });
  changing_crossings.emplace(network, with_events, move);
  equations.rates = [this](const double* x, double t, double* dxdt) { rates(x, t, dxdt); };
  equations.block_rates = [this](const Equations::Block& block, const double* x, double t, double* dxdt) {
    std::copy_n(x, block.count, block.member->x);
    member_rates(block, origin.after(t), dxdt);
  };
  if (!equations.blocks.empty())
    method = (stiff ? make_stiff_method : make_explicit_method)(network, equations);
}

std::optional<Time> Continuous::next_event() const { return next_event_of(mutating_members); }

void Continuous::load(const Moment& moment) {
  if (interpolate) interpolate(moment);
  inner.run(moment);
}

void Continuous::move_to(Time time) {
  if (method) method->move_to(network.unit.count(time - origin.from));
  load({time, network.unit});
}

void Continuous::rates(const double* x, double t, double* dxdt) {
  std::copy_n(x, network.state.states.size(), network.state.states.begin());
  const Moment moment = origin.after(t);
  load(moment);
  for (const Equations::Block& block : equations.blocks) {
    block.member->gather();
    member_rates(block, moment, dxdt + block.first);
  }
}

inline void Continuous::member_rates(const Equations::Block& block, const Moment& moment, double* dxdt) {
  network.use(*block.member).rates(moment, dxdt);
  const double* x = block.member->x;
  for (std::size_t i = 0; i < block.count; ++i) {
    if (!std::isfinite(dxdt[i] + x[i])) [[unlikely]]
      fail_in(block.first + i, "is no longer a finite number");
  }
}

void Continuous::fail_in(std::size_t state, std::string_view what) {
  const Equations::Block& block =
      *std::prev(std::ranges::upper_bound(equations.blocks, state, {}, &Equations::Block::first));
  throw Unsolved(fmt::format(
      "{} {} at {}; look for growth without bound, a division by 0 or the root of a negative number",
      network.use(*block.member).describe_state(state - block.first), what, network.unit.show(reached)));
}

// Takes one step of the integrator, and returns its end, rounded down to a nanosecond.
Time Continuous::take_step(Time end) {
  if (reached - counted_from >= period.whole()) {
    counted_from = reached;
    steps = 0;
  }
  if (++steps > most_steps) {
    network.active = equations.blocks.size() == 1 ? equations.blocks.front().member : nullptr;
    throw Error(fmt::format(
        "the equations took {} steps within one period and reached only {}; smooth a rate that switches "
        "back and forth{}",
        most_steps, network.unit.show(reached),
        method->keeps_history() ? "" : ", or give \"stiff: true\" if the system is stiff"));
  }
  const double stop = network.unit.count(end - origin.from);
  try {
    const double t = method->step(stop);
    ++network.integration.steps;
    if (t >= stop) return end;
    const Duration nearest = network.unit.times(t);
    return std::min(origin.from + nearest + Duration::from_ns(network.unit.count(nearest) > t ? -1 : 0),
                    end + Duration::from_ns(-1));
  } catch (const StepTooShort& stuck) {
    fail_in(stuck.state, "makes the step shrink to nothing");
  }
}

bool Continuous::complete_step(Time time) {
  move_to(time);
  bool wanted = false;
  for (Member* member : completing) {
    member->gather();
    wanted = network.use(*member).complete_step({time, network.unit}) || wanted;
  }
  return wanted;
}

std::optional<Time> Continuous::advance(Time from, Time end, CrossingSearch* search) {
  const bool goes_on =
      method && method->keeps_history() && !network.needs_restart && !interpolate && reached == from;
  reached = from;
  if (method && !goes_on) {
    origin = {from, network.unit};
    method->restart(origin.now);
  }
  // Until the end is reached, the method may be ahead of the states.
  network.needs_restart = true;
  while (reached < end) {
    const Time next = method ? take_step(end) : end;
    if (next <= reached) continue;
    if (search != nullptr && search->has_members()) {
      // Conditions are tested 8 times in a period, or 32 times if there are no states to limit the step.
      const double share = to_double((next - reached).ns()) / to_double(period.whole().ns());
      const auto points = static_cast<int>(std::clamp(std::ceil((method ? 8 : 32) * share), 2.0, 32.0));
      if (const std::optional<Time> crossing = search->find(reached, next, points, reached == last_event)) {
        move_to(reached = *crossing);
        return crossing;
      }
    }
    reached = next;
    if (!completing.empty() && complete_step(next) && search != nullptr) return next;
  }
  if (method) method->move_to(std::numeric_limits<double>::infinity());
  network.needs_restart = false;
  return std::nullopt;
}

std::optional<Time> Continuous::integrate(Time end, Events events) {
  Time time = network.state.time;
  if (events != Events::handle)
    return advance(time, end, events == Events::stop ? &all_crossings.value() : nullptr);
  while (true) {
    const Time stop = std::min(end, next_event().value_or(end));
    time = advance(time, stop, &changing_crossings.value()).value_or(stop);
    if (time == end) return std::nullopt;
    interpolate({time, network.unit});
    evaluate(time);
    react(time, mutating_members);
  }
}

void Continuous::react(Time time, const std::vector<Member*>& reacting) {
  constexpr int most_rounds = 10'000;
  for (int round = 0;; ++round) {
    const Member* changed = nullptr;
    for (Member* member : reacting) {
      member->gather();
      const Reaction reaction = network.use(*member).react(time);
      if (reaction == Reaction::event) {
        had_event = true;
        last_event = time;
      }
      if (reaction != Reaction::none && !member->only_watches) changed = member;
    }
    if (changed == nullptr) return;
    network.needs_restart = network.state.has_kink = true;
    if (round == most_rounds) {
      network.active = changed;
      throw Error(fmt::format("its events have set one another off {} times at one time", most_rounds));
    }
    evaluate(time);
  }
}

}  // namespace aggsim::solver
