#include <fmt/format.h>

#include "aggregates/fmu/members.hpp"

namespace aggsim::fmu {
namespace {

class CosimulationMember final : public FmuMember<solver::Stepper> {
 public:
  explicit CosimulationMember(const Loaded& given) : FmuMember(given) {
    const Description& description = loaded.description;
    variable_step = description.variable_step;
    has_events = description.has_event_mode || description.has_clocks;
    returns_early = has_events && variable_step && description.returns_early;
  }

 private:
  // What a saved state holds beside the FMU's own.
  struct Position {
    Time time;
    double own_time = 0;           // After an early return, it lies up to a nanosecond before.
    std::optional<OwnTime> steps;  // Of an FMU with one step length.
    bool event_is_due = false;
    bool passed_event = false;
  };

  void initialise(const Start& start) override {
    instantiate(start.period);
    position.own_time = loaded.start_time;
    if (!variable_step) position.steps = own_time;
    instance->set_intermediate_inputs = [this](double time) { interpolate(time); };
  }

  void evaluate(std::size_t group, const solver::Moment&) override {
    if (initialising) variables.set_all(u.data());
    variables.get(group);
  }

  // An input that the FMU cannot interpolate has one value for the step. If an output follows it at once,
  // that is the last. Otherwise the middle one makes the error of second order.
  void set_inputs(const Step& step, double length) {
    inputs.resize(u.size());
    for (const MemberVariables::Entry& input : variables.linked_inputs()) {
      const bool continuous = input.variable().continuous;
      const bool has_slope = continuous && loaded.description.takes_slopes;
      const double share = has_slope ? 0 : (input.feeds_through ? 1 : (continuous ? 0.5 : 0));
      interpolate(input, step, share);
      variables.set(input, inputs.data(), has_slope);
      if (has_slope)
        instance->set_slope(input.variable(),
                            (step.last_inputs[input.first] - step.first_inputs[input.first]) / length);
    }
  }

  void interpolate(const MemberVariables::Entry& input, const Step& step, double share) {
    for (std::size_t at = input.first; at < input.first + input.count; ++at)
      inputs[at] = share == 0 ? step.first_inputs[at]
                              : (share == 1 ? step.last_inputs[at]
                                            : std::lerp(step.first_inputs[at], step.last_inputs[at], share));
  }

  // The FMU calls it from within a step.
  void interpolate(double time) {
    for (const MemberVariables::Entry& input : variables.linked_inputs()) {
      if (!input.variable().is_intermediate || !input.variable().continuous) continue;
      interpolate(input, running, (time - running_span.from) / running_span.length);
      variables.set(input, inputs.data());
    }
  }

  std::optional<Time> step(const Step& step) override {
    double end = announced_time(Time()) == step.to
                     ? std::min(instance->next_event(), span.stop.value_or(no_time))
                     : own_time->at(step.to);
    running_span = {position.own_time, end - position.own_time};
    if (position.steps) {
      running_span = position.steps->step_towards(step.to).value();
      end = running_span.from + running_span.length;
    }
    std::optional<Time> event;
    position.time = step.to;
    // A nanosecond may be lost in the rounding of the FMU's time.
    if (!has_stopped() && running_span.length > 0) {
      running = step;
      position.own_time = running_span.from;
      set_inputs(step, running_span.length);
      event = step_through_events(step, end);
    }
    variables.get_all();
    return event;
  }

  std::optional<Time> step_through_events(const Step& step, double end) {
    constexpr int most_events = 1'000'000;
    std::optional<Time> first;
    for (int count = 0; count < most_events; ++count) {
      const Instance::Progress progress = instance->step_to_event(
          position.own_time, position.steps ? running_span.length : end - position.own_time);
      const bool is_early = progress.early_end && *progress.early_end < end && variable_step;
      // One with a fixed internal step may round its way past the end, and then expects to go on from there.
      position.own_time = variable_step ? progress.early_end.value_or(end) : end;
      loaded.binary.note_time(position.own_time);
      if (has_stopped()) stopped_at = progress.early_end.value_or(end);
      if (!progress.has_event && !has_stopped()) {
        if (is_early) continue;
        return first;
      }
      const Time time = is_early
                            ? std::clamp(own_time->model_time(position.own_time, 0.999).value_or(step.to),
                                         step.from + Duration::from_ns(1), step.to)
                            : step.to;
      if (time == step.to || step.may_return_early || has_stopped()) {
        position.event_is_due = true;
        if (!has_events) return std::nullopt;
        if (step.may_return_early) position.time = time;
        return first.value_or(time);
      }
      first = first.value_or(time);
      position.passed_event = true;
      instance->handle_event(position.own_time);
    }
    throw Error(
        fmt::format("the FMU has returned early {} times within one step, and does not get past its time {}",
                    most_events, position.own_time));
  }

  bool test(const solver::Moment&, double*) override { return position.event_is_due; }

  solver::Reaction react(Time time) override {
    const bool passed = std::exchange(position.passed_event, false);
    const bool is_announced = announced_time(time) == time;
    if (position.time != time || (!position.event_is_due && !is_announced))
      return passed ? solver::Reaction::event : solver::Reaction::none;
    position.event_is_due = false;
    if (has_stopped()) {
      if (stopped_at < own_time->at(Time::from_ns(time.ns() - 1)))
        own_time->warn_of_late_stop(owner, stopped_at);
      return solver::Reaction::event;
    }
    note_event(time);
    instance->handle_event(position.own_time);
    variables.get_all();
    return solver::Reaction::event;
  }

  std::optional<Time> next_event() const override {
    return variable_step ? announced_time(position.time + Duration::from_ns(1)) : std::nullopt;
  }

  void save(solver::Saved which) override {
    FmuMember::save(which);
    saved.at(static_cast<std::size_t>(which)) = position;
  }

  void restore(solver::Saved which) override {
    FmuMember::restore(which);
    position = saved.at(static_cast<std::size_t>(which));
  }

  void terminate() override {
    if (position.steps && owner.now() == owner.clock().until && position.time != owner.now())
      position.steps->warn_of_early_end(owner);
    FmuMember::terminate();
  }

  Position position;
  std::array<Position, Instance::saved_states> saved;
  Step running{};
  OwnTime::Step running_span{};
  std::vector<double> inputs;
  double stopped_at = no_time;
};

}  // namespace

std::unique_ptr<solver::Member> make_cosimulation_member(const Loaded& loaded) {
  return std::make_unique<CosimulationMember>(loaded);
}

}  // namespace aggsim::fmu
