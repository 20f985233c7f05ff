#pragma once

#include <aggsim/ports.hpp>
#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <vector>

// What a solver needs of an aggregate to advance it. All values are doubles here.
namespace aggsim::solver {

// A point of model time, which need not be a whole nanosecond.
struct Moment {
  Moment(Time time, Unit unit) : from(time), now(unit.count(time)) {}
  Moment after(double units) const {
    Moment later = *this;
    later.since += units;
    later.now += units;
    return later;
  }

  Time from;
  double since = 0;  // In clock units, as is `now`.
  double now;
};

// There is no result for these values, but there may be one after a shorter step.
struct Unsolved : Error {
  using Error::Error;
};

// A port, and the elements of Member::u or Member::y that it stands for.
struct Variable {
  const Port* port;
  std::uint32_t first = 0;
  std::uint32_t count = 1;
  bool continuous = true;
  double nominal = 1;
};

// Outputs that are computed together, and the inputs on whose present values they depend.
struct OutputGroup {
  std::vector<std::uint32_t> outputs;
  std::vector<std::uint32_t> inputs;
  std::vector<std::uint32_t> initial_inputs;  // Further dependencies, during initialisation only.
};

// The value of an output that has nothing to send yet. An input keeps its starting value meanwhile.
inline constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

// Passes one value from an output to an input.
struct Wire {
  void pass() const {
    if (!std::isnan(*from)) *to = *from * scale + offset;
  }

  double* from;
  double* to;
  double scale;
  double offset;
  std::uint32_t source;  // An index into Network::parts.
  std::uint32_t input;   // An index into the receiver's Member::inputs.
};

// What a saved state is for. A member keeps one of each.
enum class Saved { present, step, iteration };

// After a `jump`, values must be computed anew. An `event` also makes the outputs leave the solver.
enum class Reaction { none, jump, event };

class Member {
 public:
  struct Start {
    Period period;
    bool goes_back;  // It may be rolled back, as far as the last call of `react`.
  };

  explicit Member(Aggregate& aggregate) : owner(aggregate) {}
  Member(const Member&) = delete;
  Member& operator=(const Member&) = delete;
  virtual ~Member() = default;

  // The next three are called once each, in this order. `evaluate` may be called after the second.
  // The links are known. After it, `inputs`, `outputs` and `groups` must be complete.
  virtual void on_linked() {}
  // Gives `u`, `first_states` and `conditions` their sizes and starting values.
  virtual void initialise(const Start&) {}
  // The inputs have their first values. It may change `x`.
  virtual void leave_initialisation() {}

  // For an input from outside the solver: writes its values, unless it has had no signal since the last call.
  virtual void read_input(std::size_t input, double* values) {
    *values = *static_cast<const InputPort*>(inputs[input].port)->held_real();
  }

  // These four read `x` and `u`, and must have no side effect that a later call can observe.
  virtual void evaluate(std::size_t group, const Moment& moment) = 0;
  // The derivatives of `x`, per clock unit.
  virtual void rates(const Moment&, double*) {}
  // Whether `react` would find something to do. As a hint, it writes each condition's distance from changing
  // (its event indicator).
  virtual bool test(const Moment&, double*) { return false; }
  // For error messages, such as: the state "h".
  virtual std::string describe_state(std::size_t) const { return "a state"; }

  // After an accepted step of the integrator. True if it wants to react there.
  virtual bool complete_step(const Moment&) { return false; }
  // Handles the events of that time. The solver never rolls back past this call.
  virtual Reaction react(Time) { return Reaction::none; }
  virtual std::optional<Time> next_event() const { return std::nullopt; }
  // It has asked to stop the run.
  virtual bool has_stopped() const { return false; }

  // These cover everything that it changes between two calls of `react`, apart from `x` and `y`.
  virtual void save(Saved) {}
  virtual void restore(Saved) {}

  // Sends `y`, and the entities of the events so far.
  virtual void send() = 0;
  virtual void terminate() {}

  std::span<double> values() const { return {y, y_end}; }
  void gather() const {
    for (const Wire& wire : wires) wire.pass();
  }

  Aggregate& owner;
  std::vector<Variable> inputs;
  std::vector<Variable> outputs;
  std::vector<OutputGroup> groups;
  std::optional<Period> period;
  std::optional<double> tolerance;
  bool stiff = false;
  bool restores = true;
  bool has_events = false;    // State events, whose times are not known in advance.
  bool only_watches = false;  // Its events change no value.
  bool completes_steps = false;
  bool takes_any_input = true;  // A value out of range does no lasting harm.

  std::size_t output_count = 0;  // The size of `y`, if `outputs` does not reach its end.
  std::vector<double> u;         // Its inputs.
  std::vector<double> first_states;
  std::vector<double> state_nominals;  // Empty if all are 1.
  std::size_t conditions = 0;

  // The solver sets these.
  double* y = nullptr;  // Its outputs.
  double* y_end = nullptr;
  double* x = nullptr;  // Its continuous states.
  std::vector<Wire> wires;
};

// A member that has its own method of integration, as an FMU for co-simulation does. After initialisation,
// its outputs change only by `step` and `react`.
class Stepper : public Member {
 public:
  struct Step {
    Time from;
    Time to;
    const double* first_inputs;
    const double* last_inputs;
    bool may_return_early;
  };

  using Member::Member;

  // Gives the time of its first event within the step, if there is one. It ends there if it may.
  virtual std::optional<Time> step(const Step& step) = 0;

  bool variable_step = true;
  bool returns_early = false;
};

// An aggregate that can be a member of a solver.
class Solvable {
 public:
  // After on_setup. Null if that found a mistake.
  virtual Member* as_member() = 0;

 protected:
  ~Solvable() = default;
};

// From on_setup: tells aggsim of the feed-through in `member.groups`.
void declare_groups(const Member& member);

}  // namespace aggsim::solver
