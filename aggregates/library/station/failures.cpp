#include "aggregates/library/station/failures.hpp"

#include <aggsim/link_rules.hpp>
#include <aggsim/text.hpp>
#include <algorithm>

namespace aggsim::library {

Failures::Failures(Aggregate* station, const SettingParam& parameter, Channels& its_channels,
                   CrewPort& crew_port, Handlers on)
    : owner(station),
      channels(its_channels),
      port(crew_port),
      handlers(std::move(on)),
      down(station, "down", "channels that have failed and are not yet repaired"),
      count(station, "failures", "times that a channel failed") {
  read(parameter);
}

void Failures::read(const SettingParam& parameter) {
  const Setting& map = parameter();
  if (map.kind != Setting::Kind::map)
    return parameter.refuse("must be a map like {up: exponential(8 h), repair: 30 min}");
  for (const Setting& entry : map.items) read_entry(parameter, entry);
  const std::vector<std::string> keys{"up", "repair", "while", "needs"};
  bool has_stray = false;
  for (const Setting& entry : map.items) {
    if (std::ranges::count(keys, entry.key) > 0) continue;
    parameter.refuse(entry, "has no key " + quote(entry.key) + suggest(entry.key, keys));
    has_stray = true;
  }
  for (const std::string key : {"up", "repair"}) {
    if (!has_stray && std::ranges::count(map.items, key, &Setting::key) == 0)
      parameter.refuse("lacks " + quote(key) + "; write it like {up: exponential(8 h), repair: 30 min}");
  }
  if (has_needs()) port.will_ask_for(parameter, needs.least());
  if (!only_busy) refuse_if_endless(*owner, parameter, "go on for ever");
}

void Failures::read_entry(const SettingParam& parameter, const Setting& entry) {
  const std::string label = "failures." + entry.key;
  if (entry.key == "needs") needs.read(owner, parameter, entry, label, Formula::Sees::aggregate);
  if (entry.key == "while") {
    const std::string word = lower(trim(entry.text));
    only_busy = word == "busy";
    if (!only_busy && word != "always")
      parameter.refuse(entry,
                       "cannot have \"while\" " + quote(entry.text) + suggest(word, {"always", "busy"}));
  }
  if (entry.key != "up" && entry.key != "repair") return;
  Formula& time = entry.key == "up" ? up : repair;
  time = Formula(owner, entry, label);
  if (!time.is_constant() || !time.is_valid()) return;
  try {
    if (time.duration() == Duration() && entry.key == "up")
      parameter.refuse(entry, "must have an \"up\" above 0");
  } catch (const Error& error) {
    time.refuse(error);
  }
}

void Failures::cover(std::int64_t channel_count) {
  if (channel_count > most_channels)
    throw Error("a station with \"failures\" can have at most 100,000 channels");
  channels.make(static_cast<std::size_t>(channel_count));
  while (std::ssize(cycles) < channel_count)
    bring_up(cycles.emplace_back(*this, static_cast<std::uint32_t>(cycles.size())));
}

void Failures::bring_up(Cycle& cycle) {
  cycle.state = State::up;
  cycle.left = up.duration();
  cycle.set_priority(disturbance_priority);
  if (!only_busy) cycle.after(cycle.left);
}

void Failures::work_starts(std::uint32_t channel) {
  Cycle& cycle = cycles[channel];
  if (only_busy && !cycle.pending()) cycle.after(cycle.left);
}

void Failures::work_stops(std::uint32_t channel) {
  Cycle& cycle = cycles[channel];
  if (!only_busy || cycle.state != State::up || cycle.due() <= owner->now()) return;
  cycle.left = cycle.due() - owner->now();
  cycle.cancel();
}

void Failures::fail(Cycle& cycle) {
  Job* job = channels.job_on(cycle.channel);
  if (job != nullptr && job->is_due()) return cycle.after(Duration());
  cycle.state = State::awaiting_crew;
  cycle.failed = owner->now();
  count.add();
  down.add(1);
  channels.set_down(cycle.channel, true);
  handlers.failed(job);
  Amount amount;
  needs.evaluate(nullptr, amount);
  if (amount.empty()) return start_repair(cycle);
  cycle.loan = port.ask({}, amount, [this, &cycle] { start_repair(cycle); }, {.urgent = true, .firm = true});
}

void Failures::start_repair(Cycle& cycle) {
  cycle.state = State::under_repair;
  cycle.set_priority(0);
  cycle.after(repair.duration());
}

void Failures::end_repair(Cycle& cycle) {
  if (cycle.loan != 0) port.give_back(std::exchange(cycle.loan, 0));
  down.add(-1);
  channels.set_down(cycle.channel, false);
  bring_up(cycle);
  handlers.repaired(channels.job_on(cycle.channel));
}

void Failures::list(Whereabouts& whereabouts, Whereabouts::ResourceId channel, const OutputPort& out) const {
  for (const Cycle& cycle : cycles) {
    const Job* job = channels.job_on(cycle.channel);
    const bool is_broken = job != nullptr && job->stage == Stage::broken;
    const std::uint64_t holder = LoanRequest::holder_of(cycle.loan);
    if (cycle.state == State::under_repair) {
      if (cycle.loan != 0) whereabouts.moving(Entity(holder, cycle.failed));
      if (is_broken) whereabouts.moving(job->entity);
    } else if (cycle.state == State::awaiting_crew && job == nullptr) {
      whereabouts.holding(channel, holder);
    } else if (cycle.state == State::awaiting_crew && is_broken) {
      const Whereabouts::ResourceId mending = whereabouts.add_resource("repair", 1);
      whereabouts.holding(mending, holder);
      whereabouts.waiting(job->entity, cycle.failed,
                          whereabouts.add_queue({.needs = {{mending}}, .output = &out}));
    }
  }
}

}  // namespace aggsim::library
