#pragma once

#include "aggregates/fmu/member_variables.hpp"
#include "aggregates/fmu/own_time.hpp"
#include "aggregates/solver/event_gaps.hpp"

// An FMU as a member of a solver.
namespace aggsim::fmu {

// What an aggregate has made of an FMU in on_setup. It must outlive the member.
struct Loaded {
  Aggregate& owner;
  const Description& description;
  Binary& binary;
  Exchange& exchange;
  Output<Real>& terminated;
  const std::vector<Assignment>& assignments;
  double start_time;
  bool debugging;
  bool has_feed_through;
};

std::unique_ptr<solver::Member> make_cosimulation_member(const Loaded& loaded);
std::unique_ptr<solver::Member> make_exchange_member(const Loaded& loaded);

// What the two have in common. `Base` is Member or Stepper.
template <class Base>
class FmuMember : public Base {
 protected:
  explicit FmuMember(const Loaded& given)
      : Base(given.owner),
        loaded(given),
        variables(*this, given.exchange, given.description, given.has_feed_through) {
    this->restores = loaded.description.restores;
    this->takes_any_input = false;
  }

  void instantiate(Period solver_period) {
    own_period = this->period.value_or(solver_period);
    warn_of_unsuited_period(this->owner, own_period, loaded.description);
    own_time.emplace(loaded.description, own_period, loaded.start_time);
    instance = make_instance(loaded.binary, loaded.description, Use::in_solver);
    loaded.binary.note_time(loaded.start_time);
    span = own_time->span(this->owner.clock().until);
    instance->initialise(loaded.assignments, span, loaded.debugging);
    variables.start(*instance, loaded.assignments);
  }

  void read_input(std::size_t input, double* values) override { variables.read_input(input, values); }

  void leave_initialisation() override {
    variables.set_all(this->u.data());
    instance->exit_initialisation();
    initialising = false;
  }

  // Of the event that the FMU has announced, to the nanosecond, and no earlier than `least`.
  std::optional<Time> announced_time(Time least) const {
    const std::optional<Time> time = own_time->model_time(instance->next_event(), 0.5);
    return time && !instance->asks_to_stop() ? std::optional(std::max(*time, least)) : std::nullopt;
  }

  void note_event(Time time) {
    gaps.note(time);
    if (gaps.chatter(own_period)) throw Error("the FMU's events follow one another without end (chattering)");
  }

  bool has_stopped() const override { return instance->asks_to_stop(); }

  void send() override {
    variables.send();
    if (has_stopped() && loaded.terminated.sent() == 0) loaded.terminated.send(1);
  }

  void terminate() override { instance->terminate(); }

  void save(solver::Saved which) override {
    if (!this->restores) return;
    instance->save(static_cast<std::size_t>(which));
    saved_inputs.at(static_cast<std::size_t>(which)) = variables.given;
  }

  void restore(solver::Saved which) override {
    if (!this->restores) return;
    instance->restore(static_cast<std::size_t>(which));
    variables.given = saved_inputs.at(static_cast<std::size_t>(which));
  }

  Loaded loaded;
  MemberVariables variables;
  Period own_period{Duration::from_ns(1)};
  std::optional<OwnTime> own_time;
  Span span{};
  std::unique_ptr<Instance> instance;
  bool initialising = true;

 private:
  solver::EventGaps gaps;
  std::array<std::vector<double>, Instance::saved_states> saved_inputs;
};

}  // namespace aggsim::fmu
