#pragma once

#include <aggsim/solver.hpp>
#include <algorithm>
#include <array>

#include "aggregates/solver/member.hpp"

namespace aggsim::solver {

struct Counts {
  std::uint64_t steps = 0;
  std::uint64_t rejected = 0;
  double error = 0;  // The greatest estimate for one step, as a fraction of |value| + nominal.
};

// How far one Stepper has advanced.
struct StepperState {
  Time time;                         // Its own, which may be behind or ahead of the solver's.
  std::vector<double> first_inputs;  // Its inputs at `time`.
  std::vector<double> inputs;        // Its inputs at the solver's time.
};

// All that a step changes outside the members.
struct State {
  Time time;
  std::vector<double> values;  // Of all outputs.
  std::vector<double> states;
  double integration_step = std::numeric_limits<double>::infinity();

  // The rest is for co-simulation. At a member's own time, each of its values is `base`, and has that slope.
  std::vector<double> base;
  std::vector<double> slopes;  // Per nanosecond.
  std::vector<StepperState> stepper_states;
  // Parts of steppers with an input that has jumped, which shows only after their next step.
  std::vector<std::uint32_t> jumped;
  std::vector<bool> stale;  // Whether each part is in `jumped`, or downstream of one. Empty if none is.
  bool has_kink = false;    // A member has just reacted, so the slopes of non-steppers may be discontinuous.
  Duration last_step;
  Duration next_step;
};

// A solver's members, the wires between them, and their values.
class Network {
 public:
  // One of a member's groups of outputs.
  struct Part {
    Member* member;
    std::uint32_t group;
    bool of_stepper;
    std::uint32_t stepper;    // If so, its index.
    std::vector<Wire> wires;  // Those that it depends on.
    std::vector<Wire> initial_wires;
  };
  // One of State::values.
  struct Slot {
    const Variable* variable = nullptr;
    std::uint32_t part = 0;
  };

  Network(std::vector<Member*> its_members, std::vector<Solver::Link> its_links, Unit clock_unit);

  // Initialises the members, and lays their values out.
  void initialise(const Member::Start& start);

  bool has_outside_inputs() const { return !outside.empty(); }
  // Whether a signal from outside has brought a new value.
  bool read_inputs();
  // Gives those values to the members.
  void apply_inputs();

  void evaluate(const Part& part, const Moment& moment) {
    for (const Wire& wire : part.wires) wire.pass();
    use(*part.member).evaluate(part.group, moment);
  }
  // Whether it has an event to handle at the present time and values.
  bool would_react(Member& member) {
    distances.resize(std::max(distances.size(), member.conditions));
    member.gather();
    return use(member).test({state.time, unit}, distances.data());
  }
  // Records the member that an exception would be attributed to.
  template <class Kind>
  Kind& use(Kind& member) {
    active = &member;
    return member;
  }
  std::size_t slot_of(const double* value) const {
    return static_cast<std::size_t>(value - state.values.data());
  }

  void save(Saved which);
  void restore(Saved which);

  const Unit unit;
  std::vector<Member*> members;
  std::vector<Stepper*> steppers;
  std::vector<Part> parts;
  std::vector<Slot> slots;
  State state;
  bool needs_restart = true;  // The states or their rates have jumped since the last step of the integrator.
  const Member* active = nullptr;
  Counts integration;
  Counts coupling;
  std::uint64_t iterations = 0;

 private:
  struct ExternalInput {
    Member* member;
    std::uint32_t input;
    std::vector<double> values;
  };

  void lay_out();
  void connect();

  std::vector<Solver::Link> links;
  std::vector<ExternalInput> outside;
  std::array<State, 2> saved;
  std::vector<double> distances;  // Written by would_react, and never read.
};

// Compares bitwise, so that NaN equals itself.
bool same_values(const double* a, const double* b, std::size_t count);

}  // namespace aggsim::solver
