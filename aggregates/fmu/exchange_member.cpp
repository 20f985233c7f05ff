// Model exchange: the FMU gives derivatives and event indicators, and the solver integrates.
#include <cmath>

#include "aggregates/fmu/members.hpp"

namespace aggsim::fmu {
namespace {

class ExchangeMember final : public FmuMember<solver::Member> {
 public:
  explicit ExchangeMember(const Loaded& given) : FmuMember(given) {
    stiff = has_events = completes_steps = true;
  }

 private:
  void initialise(const Start& start) override {
    instantiate(start.period);
    // Without a saved state, the standard lets time go back only to the last completed step.
    defers_completion = start.goes_back && !restores;
    per_clock_unit = owner.unit().one().seconds() / loaded.description.time_unit.seconds;
    first_states.resize(instance->state_count);
    indicators.resize(conditions = instance->indicator_count);
    least_time = loaded.start_time;
  }

  void leave_initialisation() override {
    FmuMember::leave_initialisation();
    read_after_event();
    state_nominals.assign(first_states.size(), 1);
    instance->get_nominals(state_nominals);
    for (double& nominal : state_nominals) nominal = std::isnormal(nominal) ? std::fabs(nominal) : 1;
  }

  void read_after_event() {
    instance->get_states({x, first_states.size()});
    given_states.assign(x, x + first_states.size());
    if (has_stopped()) return variables.get_all();
    instance->get_indicators(indicators);
    positive.clear();
    std::ranges::transform(indicators, std::back_inserter(positive), [](double value) { return value > 0; });
  }

  void set_time(double time) {
    time = std::min(std::max(time, least_time), span.stop.value_or(no_time));
    if (std::exchange(given_time, time) == time) return;
    loaded.binary.note_time(time);
    instance->set_time(time);
  }

  void load(const solver::Moment& moment) {
    set_time(own_time->at(moment.from) + moment.since * per_clock_unit);
    if (!std::ranges::equal(given_states, std::span(x, first_states.size()))) {
      given_states.assign(x, x + first_states.size());
      instance->set_states(given_states);
    }
    for (const MemberVariables::Entry& input : variables.linked_inputs()) {
      if (input.variable().continuous) variables.set(input, u.data());
    }
  }

  // Once it has asked to stop, its states and outputs stay as they are.
  void evaluate(std::size_t group, const solver::Moment& moment) override {
    if (has_stopped() && has_reported_stop) return;
    initialising ? variables.set_all(u.data()) : (has_stopped() ? void() : load(moment));
    variables.get(group);
  }

  void rates(const solver::Moment& moment, double* dxdt) override {
    const std::span<double> derivatives(dxdt, first_states.size());
    if (has_stopped()) return void(std::ranges::fill(derivatives, 0));
    load(moment);
    instance->get_derivatives(derivatives);
    for (double& derivative : derivatives) derivative *= per_clock_unit;
  }

  bool has_crossed() {
    instance->get_indicators(indicators);
    return !std::ranges::equal(indicators, positive, {}, [](double value) { return value > 0; });
  }

  bool test(const solver::Moment& moment, double* distances) override {
    if (has_stopped()) return !has_reported_stop;
    load(moment);
    const bool crossed = has_crossed();
    std::ranges::transform(indicators, distances, [](double value) { return std::fabs(value); });
    return crossed || step.wants_event || variables.discrete_inputs_differ(u.data());
  }

  std::string describe_state(std::size_t state) const override {
    return "the continuous state number " + std::to_string(state + 1) + " or its derivative";
  }

  void complete(Time time) {
    if (std::exchange(step.end, time) != time)
      step.wants_event = instance->complete_step() || step.wants_event;
  }

  bool complete_step(const solver::Moment& moment) override {
    if (defers_completion || has_stopped()) return false;
    load(moment);
    complete(moment.from);
    return step.wants_event || has_stopped();
  }

  solver::Reaction react(Time time) override {
    if (!has_stopped()) {
      load({time, owner.unit()});
      complete(time);
    }
    if (has_stopped())
      return std::exchange(has_reported_stop, true) ? solver::Reaction::none : solver::Reaction::event;
    if (step.wants_event && defers_completion) {
      owner.warn(
          "the FMU's step events are taken only at samples and inputs, since it cannot restore a saved "
          "state; "
          "put the sources of its inputs into one solver with it");
    }
    const bool is_announced = announced_time(time) == time && time != last_event;
    const bool is_event = std::exchange(step.wants_event, false) || is_announced || has_crossed();
    if (!is_event && !variables.discrete_inputs_differ(u.data())) return solver::Reaction::none;
    note_event(time);
    last_event = time;
    // It is to see its time event as due, though the time is rounded to a nanosecond here.
    if (is_announced) set_time(std::max(given_time, instance->next_event()));
    least_time = given_time;
    instance->enter_event_mode();
    variables.set_all(u.data());
    instance->handle_event(given_time);
    read_after_event();
    return is_event ? solver::Reaction::event : solver::Reaction::jump;
  }

  std::optional<Time> next_event() const override {
    return announced_time(last_event + Duration::from_ns(1));
  }

  void save(solver::Saved which) override {
    FmuMember::save(which);
    saved.at(static_cast<std::size_t>(which)) = step;
  }

  void restore(solver::Saved which) override {
    FmuMember::restore(which);
    step = saved.at(static_cast<std::size_t>(which));
    given_time = no_time;
    given_states.clear();
  }

  // The last one that has been completed.
  struct CompletedStep {
    Time end;
    bool wants_event = false;
  };

  bool defers_completion = false;
  double per_clock_unit = 1;  // Of its own units of time.
  double least_time = 0;      // That of its last event.
  Time last_event;
  double given_time = no_time;
  std::vector<double> given_states;
  std::vector<double> indicators;
  std::vector<bool> positive;  // For each of those, after the last event.
  CompletedStep step;
  std::array<CompletedStep, Instance::saved_states> saved;
  bool has_reported_stop = false;
};

}  // namespace

std::unique_ptr<solver::Member> make_exchange_member(const Loaded& loaded) {
  return std::make_unique<ExchangeMember>(loaded);
}

}  // namespace aggsim::fmu
