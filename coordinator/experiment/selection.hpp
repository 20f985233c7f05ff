#pragma once

#include "coordinator/experiment/mean.hpp"

namespace aggsim::coordinator {

// Ranking and selection: judges an experiment's scenarios against their goal. docs/decisions.md gives the
// method. It keeps one number for each run, for paired differences.
class Selection {
 public:
  // The scenarios must outlive it, and each have a goal.
  explicit Selection(const std::vector<ScenarioResult>& all);

  void add(std::size_t scenario, const RunResult& run);

  struct Verdict {
    Choice choice;
    std::vector<Standing> standings;
    // Those that need more replications before the choice is settled.
    std::vector<std::size_t> open;
  };
  // By t intervals, which hold if the number of replications did not depend on the results.
  Verdict judge_once() const { return judge(0); }
  // By tests that hold however often one looks, from `first_stage` replications on.
  Verdict judge_sequentially(std::uint64_t first_stage) const {
    return judge(std::max<std::uint64_t>(first_stage, 2));
  }

 private:
  struct Observed {
    std::vector<FigureName> names;  // Of the objective, and then of each constraint.
    std::vector<Mean> means;
    std::vector<double> costs;  // The objective by replication, negated if it is maximised; NaN if absent.
  };

  Verdict judge(std::uint64_t first_stage) const;
  Standing standing_of(std::size_t scenario, bool sequential) const;
  double cost_of(std::size_t scenario) const;
  bool may_be_better(std::size_t scenario, std::size_t best, std::uint64_t first_stage) const;

  const std::vector<ScenarioResult>& scenarios;
  std::vector<Observed> observed;
};

}  // namespace aggsim::coordinator
