// FMI 3 in event mode, with its clocks. A step is made in parts, each of which ends at an event or a tick.
#include <fmt/format.h>

#include <cmath>

#include "aggregates/fmu/fmi3.hpp"
#include "aggregates/fmu/ticks.hpp"

namespace aggsim::fmu {
namespace {

class Fmi3WithEvents final : public Fmi3 {
 public:
  using Fmi3::Fmi3;

 private:
  // The standard demands event mode of an FMU with clocks, but one that does not declare it may lack it.
  Handle instantiate(bool debug) override {
    const bool is_declared = description.has_event_mode || description.interface == Interface::exchange;
    if (Handle plain = is_declared ? nullptr : Fmi3::instantiate(debug)) return plain;
    uses_events = true;
    return instantiate_with(debug, true, description.variable_step);
  }

  void exit_initialisation() override {
    for (const InputClock& clock : description.input_clocks) {
      if (uses_events && clock.kind != InputClock::Kind::triggered) start(clocks.emplace_back(clock));
    }
    Fmi3::exit_initialisation();
    if (!uses_events) return;
    events.mode = Mode::event;
    handle_event(events.time);
  }

  void set(const Variable& variable, const Values& values) override {
    if (!variable.continuous) enter_event_mode();
    Fmi3::set(variable, values);
  }

  std::optional<double> step(double from, double length) override {
    if (!uses_events) return Fmi3::step(from, length);
    const double to = from + length;
    begin_step(from, length);
    double time = from;
    for (int stalled = 0; !events.stopping && (time == from || time < to - slack);) {
      const double before = time;
      const Progress progress = take_part(time, time == from ? length : to - time, to);
      time = progress.early_end.value_or(to);
      if (progress.has_event && !events.stopping) handle_event(time);
      stalled = time > before + slack ? 0 : stalled + 1;
      if (stalled > most_events_at_one_time) stands_still();
    }
    return events.stopping ? std::optional(time) : std::nullopt;
  }

  Progress step_to_event(double from, double length) override {
    if (!uses_events) return Instance::step_to_event(from, length);
    begin_step(from, length);
    return events.stopping ? Progress{from} : take_part(from, length, from + length);
  }

  // A discrete input may have put it into event mode.
  void begin_step(double from, double length) {
    slack = 1e-9 * length + 4 * std::numeric_limits<double>::epsilon() * std::fabs(from + length);
    if (events.mode == Mode::event) handle_event(from);
  }

  Progress take_part(double from, double length, double to) {
    const double event = next_event();
    const bool is_cut = description.variable_step && event > from + slack && event < to - slack;
    const StepOutcome outcome = do_step(from, is_cut ? event - from : length);
    events.stopping = outcome.stop;
    std::optional<double> end;
    if (is_cut) end = event;
    if (outcome.early || outcome.stop) end = outcome.reached;
    events.time = end.value_or(to);
    return {end, outcome.event || event <= events.time + slack};
  }

  double next_event() const override {
    double next = events.announced;
    for (const Ticks& ticks : clocks) next = std::min(next, ticks.next());
    return next;
  }

  bool update_discrete_states() override {
    activate_due_clocks();
    const bool again = Fmi3::update_discrete_states();
    if (events.stopping) return false;
    for (Ticks& ticks : clocks) {
      if (ticks.asks_at_event(false)) ask_interval(ticks);
    }
    return again || std::ranges::any_of(clocks, [&](const Ticks& ticks) { return is_due(ticks); });
  }

  void leave_event_mode() override {
    call(description.interface == Interface::exchange ? common.enter_continuous_mode : fmi3::enter_step_mode);
  }

  void save(std::size_t place) override {
    Fmi3::save(place);
    saved_clocks.at(place) = clocks;
  }

  void restore(std::size_t place) override {
    Fmi3::restore(place);
    clocks = saved_clocks.at(place);
  }

  bool is_due(const Ticks& ticks) const { return ticks.next() <= events.time + slack; }

  void activate_due_clocks() {
    constexpr bool active = true;
    for (Ticks& ticks : clocks) {
      if (!is_due(ticks)) continue;
      call(fmi3::set_clock, &ticks.clock->reference, 1, &active);
      ticks.advance();
      if (ticks.asks_at_event(true)) ask_interval(ticks);
    }
  }

  void start(Ticks& ticks) {
    const InputClock& clock = *ticks.clock;
    if (!ticks.is_periodic()) return ask_interval(ticks);
    double interval = clock.interval.value_or(0);
    double shift = clock.shift.value_or(0);
    if (!clock.interval) {
      fmi3::IntervalQualifier qualifier{};
      call(fmi3::get_interval, &clock.reference, 1, &interval, &qualifier);
      call(fmi3::get_shift, &clock.reference, 1, &shift);
    } else if (clock.kind != InputClock::Kind::constant) {
      call(fmi3::set_interval, &clock.reference, 1, &interval);
    }
    ticks.repeat(events.time + shift, checked(interval, clock));
  }

  void ask_interval(Ticks& ticks) {
    double interval = 0;
    fmi3::IntervalQualifier qualifier{};
    call(fmi3::get_interval, &ticks.clock->reference, 1, &interval, &qualifier);
    if (qualifier != fmi3::IntervalQualifier::changed) return;
    ticks.is_periodic() ? ticks.repeat(events.time + interval, checked(interval, *ticks.clock))
                        : ticks.once(events.time + interval);
  }

  static double checked(double interval, const InputClock& clock) {
    if (interval > 0) return interval;
    throw Error(fmt::format("the FMU's clock {} has the interval {}", quote(clock.name), interval));
  }

  bool uses_events = false;
  double slack = 0;  // Times that differ by no more are one.
  std::vector<Ticks> clocks;
  std::array<std::vector<Ticks>, saved_states> saved_clocks;
};

}  // namespace

std::unique_ptr<Instance> make_event_mode_instance(Binary& binary, const Description& description, Use use) {
  return std::make_unique<Fmi3WithEvents>(binary, description, use);
}

}  // namespace aggsim::fmu
