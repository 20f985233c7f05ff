#pragma once

#include <aggsim/ports.hpp>
#include <span>

// Aggregates that are advanced together, by one that the model declares under `solvers`.
namespace aggsim {

// It runs its members: it alone is served, and it reads their inputs and sends on their outputs. A signal to
// a member is handled by that member's port, and then by the solver's on_inputs. Members get no on_start.
class Solver : public Aggregate {
 public:
  // Between two members, with no delay. A value is multiplied by `scale`, and then has `offset` added.
  struct Link {
    const OutputPort* from;
    const InputPort* to;
    double scale;
    double offset;
  };

  // After the on_setup of all, in order of name. Like that, it may report mistakes.
  virtual void on_members(std::span<Aggregate* const> members) = 0;
  // Before on_start. If it takes the link, no signal goes over it.
  virtual bool couple(const Link& link) = 0;

 protected:
  // A member's clock stands still until this sets it to the solver's.
  void update_clock_of(Aggregate& member) const;
  // From on_members: a mistake if a member has an input from outside.
  void refuse_outside_inputs(std::string why);
};

// Known from on_setup on.
bool is_solver_member(const Aggregate& aggregate);

// From on_setup: the values of those outputs depend on the present values of those inputs (direct
// feed-through). aggsim then finds the algebraic loops that pass through them.
void declare_feed_through(Aggregate& aggregate, std::vector<const InputPort*> inputs,
                          std::vector<const OutputPort*> outputs);

// From on_setup: a mistake if the aggregate lies on an algebraic loop inside its solver.
void refuse_if_in_loop(Aggregate& aggregate, std::string why);

}  // namespace aggsim
