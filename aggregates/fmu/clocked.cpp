// FMI 3 in event mode. A step is made in parts, each of which ends at an event or at a tick of a clock.
#include <fmt/format.h>

#include <cmath>

#include "aggregates/fmu/fmi3.hpp"
#include "aggregates/fmu/ticks.hpp"

namespace aggsim::fmu {
namespace {

constexpr int most_events_at_one_time = 10'000;

class Clocked final : public Fmi3 {
 public:
  using Fmi3::Fmi3;

 private:
  enum class Mode { initialisation, event, step };

  // The standard demands event mode of an FMU with clocks, but one that does not declare it may lack it.
  Handle instantiate(bool debug) override {
    if (Handle plain = description.has_event_mode ? nullptr : Fmi3::instantiate(debug)) return plain;
    uses_events = true;
    return instantiate_with(debug, true, description.variable_step);
  }

  void enter_initialisation(const Span& span) override {
    time = span.start;
    Fmi3::enter_initialisation(span);
  }

  void exit_initialisation() override {
    for (const InputClock& clock : description.input_clocks) {
      if (uses_events && clock.kind != InputClock::Kind::triggered) start(clocks.emplace_back(clock));
    }
    Fmi3::exit_initialisation();
    if (!uses_events) return;
    mode = Mode::event;
    handle_event();
  }

  void set(const Variable& variable, const Values& values) override {
    if (!variable.continuous) enter_event_mode();
    Fmi3::set(variable, values);
  }

  std::optional<double> step(double from, double length) override {
    if (!uses_events) return Fmi3::step(from, length);
    const double to = from + length;
    time = from;
    slack = 1e-9 * length + 4 * std::numeric_limits<double>::epsilon() * std::fabs(to);
    if (mode == Mode::event) handle_event();
    for (int stalled = 0; !stopping && (time == from || time < to - slack);) {
      const double before = time;
      const double event = next_event();
      const double end = description.variable_step && event > time + slack && event < to - slack ? event : to;
      const StepOutcome outcome = do_step(time, time == from && end == to ? length : end - time);
      if (outcome.stop) return outcome.reached;
      time = outcome.early ? outcome.reached : end;
      if (outcome.event || event <= time + slack) {
        enter_event_mode();
        handle_event();
      }
      stalled = time > before + slack ? 0 : stalled + 1;
      if (stalled > most_events_at_one_time) stands_still();
    }
    return stopping ? std::optional(time) : std::nullopt;
  }

  void enter_event_mode() {
    if (mode != Mode::step) return;
    call(fmi3::enter_event_mode);
    mode = Mode::event;
  }

  double next_event() const {
    double next = announced;
    for (const Ticks& ticks : clocks) next = std::min(next, ticks.next());
    return next;
  }

  // From event mode, back to step mode.
  void handle_event() {
    for (int round = 0;; ++round) {
      if (round > most_events_at_one_time) stands_still();
      activate_due_clocks();
      bool again = false;
      bool ignored = false;
      bool has_next = false;
      call(fmi3::update_discrete_states, &again, &stopping, &ignored, &ignored, &has_next, &announced);
      if (stopping) return;
      if (!has_next) announced = no_time;
      for (Ticks& ticks : clocks) {
        if (ticks.asks_at_event(false)) ask_interval(ticks);
      }
      if (!again && std::ranges::none_of(clocks, [&](const Ticks& ticks) { return is_due(ticks); })) break;
    }
    call(fmi3::enter_step_mode);
    mode = Mode::step;
  }

  bool is_due(const Ticks& ticks) const { return ticks.next() <= time + slack; }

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
    ticks.repeat(time + shift, checked(interval, clock));
  }

  void ask_interval(Ticks& ticks) {
    double interval = 0;
    fmi3::IntervalQualifier qualifier{};
    call(fmi3::get_interval, &ticks.clock->reference, 1, &interval, &qualifier);
    if (qualifier != fmi3::IntervalQualifier::changed) return;
    ticks.is_periodic() ? ticks.repeat(time + interval, checked(interval, *ticks.clock))
                        : ticks.once(time + interval);
  }

  static double checked(double interval, const InputClock& clock) {
    if (interval > 0) return interval;
    throw Error(fmt::format("the FMU's clock {} has the interval {}", quote(clock.name), interval));
  }

  [[noreturn]] void stands_still() const {
    throw Error(fmt::format("the FMU has had {} events at its time {} {}, and does not get past it",
                            most_events_at_one_time, time, description.time_unit.name));
  }

  bool uses_events = false;
  Mode mode = Mode::initialisation;
  double time = 0;
  double slack = 0;  // Times that differ by no more are one.
  double announced = no_time;
  bool stopping = false;
  std::vector<Ticks> clocks;
};

}  // namespace

std::unique_ptr<Instance> make_clocked_instance(Binary& binary, const Description& description) {
  return std::make_unique<Clocked>(binary, description);
}

}  // namespace aggsim::fmu
