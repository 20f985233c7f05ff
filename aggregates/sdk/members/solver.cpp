#include <aggsim/solver.hpp>

#include "aggregates/sdk/kernel/node.hpp"

namespace aggsim {
namespace {

void refuse_when(Aggregate& aggregate, kernel::Findings::Condition::When when, std::string why) {
  if (kernel::Findings* findings = aggregate.node().findings)
    findings->conditions.push_back({when, {}, {0, std::move(why)}});
}

}  // namespace

void Solver::update_clock_of(Aggregate& member) const { member.node().idle_until(now()); }

void Solver::refuse_outside_inputs(std::string why) {
  refuse_when(*this, kernel::Findings::Condition::When::outside_input, std::move(why));
}

bool is_solver_member(const Aggregate& aggregate) { return aggregate.node().solver_rank.has_value(); }

void declare_feed_through(Aggregate& aggregate, std::vector<const InputPort*> inputs,
                          std::vector<const OutputPort*> outputs) {
  kernel::Findings* findings = aggregate.node().findings;
  if (findings != nullptr && !inputs.empty())
    findings->feed_through.push_back({std::move(inputs), std::move(outputs)});
}

void refuse_if_in_loop(Aggregate& aggregate, std::string why) {
  refuse_when(aggregate, kernel::Findings::Condition::When::in_loop, std::move(why));
}

}  // namespace aggsim
