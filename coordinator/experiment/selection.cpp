#include "coordinator/experiment/selection.hpp"

#include <aggsim/error.hpp>
#include <cmath>

namespace aggsim::coordinator {
namespace {

constexpr double risk = 0.05;  // Of a wrong choice.

const Goal& goal_of(const ScenarioResult& scenario) {
  if (!scenario.model.goal) throw Error("a scenario has no goal");
  return *scenario.model.goal;
}

// How far from the mean Wang and Ramdas's t confidence sequence reaches (with c = 1). The true mean ever
// lies beyond one given side with a probability of about `side_risk`.
double sequence_radius(const Mean& values, double side_risk) {
  if (values.variance() == 0) return 0;
  const auto n = static_cast<double>(values.count());
  const double q = std::pow(4 * side_risk * side_risk / (n + 1), 1 / n);
  if (q * (n + 1) <= 1) return INFINITY;
  return std::sqrt(values.variance() * (n - 1) / n * (n + 1) * (1 - q) / (q * (n + 1) - 1));
}

// By how much a mean difference must pass 0 for Kim and Nelson's procedure to eliminate the worse of two.
double kim_nelson_margin(const Mean& differences, double first_variance, std::uint64_t first_stage,
                         double indifference, double side_risk) {
  if (indifference == 0) return INFINITY;
  const auto freedom = static_cast<double>(first_stage - 1);
  const double h_squared = freedom * (std::pow(2 * side_risk, -2 / freedom) - 1);
  // The procedure takes the first stage's variance. A later one that is larger shows that to be too low.
  const double variance = std::max(first_variance, differences.variance());
  return std::max(0.0, h_squared * variance / (2 * indifference * static_cast<double>(differences.count())) -
                           indifference / 2);
}

Meets compare_interval(const Constraint& constraint, double low, double high) {
  if (constraint.holds_for(low) != constraint.holds_for(high)) return Meets::undecided;
  return constraint.holds_for(low) ? Meets::yes : Meets::no;
}

}  // namespace

Selection::Selection(const std::vector<ScenarioResult>& all) : scenarios(all) {
  for (const ScenarioResult& scenario : scenarios) {
    const Goal& goal = goal_of(scenario);
    Observed& one = observed.emplace_back();
    one.names.push_back({goal.figure, "value"});
    for (const Constraint& constraint : goal.constraints) one.names.push_back({constraint.figure, "value"});
    one.means.resize(one.names.size());
  }
}

void Selection::add(std::size_t scenario, const RunResult& run) {
  Observed& one = observed[scenario];
  const StatisticIndex index(run.aggregates, run.outputs);
  one.costs.resize(std::max<std::size_t>(one.costs.size(), run.replication + 1), NAN);
  for (std::size_t at = 0; at < one.names.size(); ++at) {
    one.names[at] = index.resolve(one.names[at].text());
    const std::optional<double> value = index.value_of(one.names[at]);
    if (!value) continue;
    one.means[at].add(*value);
    if (at == 0) one.costs[run.replication] = goal_of(scenarios[scenario]).maximise ? -*value : *value;
  }
}

Standing Selection::standing_of(std::size_t scenario, bool sequential) const {
  const ScenarioResult& result = scenarios[scenario];
  const std::vector<Constraint>& constraints = goal_of(result).constraints;
  const Observed& one = observed[scenario];
  // The choice goes wrong if the best is rejected by any constraint, or any other is accepted against one.
  const double side_risk =
      risk / 2 / static_cast<double>(scenarios.size() - 1 + std::max<std::size_t>(constraints.size(), 1));
  Standing standing{result.replications > 0 ? Meets::yes : Meets::undecided,
                    {one.names[0], one.means[0].estimate()}};
  for (std::size_t at = 0; at < constraints.size(); ++at) {
    const Mean& values = one.means[at + 1];
    Standing::Figure figure{one.names[at + 1], values.estimate()};
    if (figure.value.low && figure.value.high) {
      const double radius = sequential ? sequence_radius(values, side_risk) : 0;
      figure.meets = compare_interval(constraints[at], std::min(*figure.value.low, values.mean() - radius),
                                      std::max(*figure.value.high, values.mean() + radius));
    }
    if (figure.meets != Meets::yes && standing.meets != Meets::no) standing.meets = figure.meets;
    standing.constraints.push_back(std::move(figure));
  }
  if (result.deadlocked > 0 || !result.failures.empty()) standing.meets = Meets::no;
  return standing;
}

// NaN if no run had the objective.
double Selection::cost_of(std::size_t scenario) const {
  const Mean& values = observed[scenario].means[0];
  if (values.count() == 0) return NAN;
  return goal_of(scenarios[scenario]).maximise ? -values.mean() : values.mean();
}

bool Selection::may_be_better(std::size_t scenario, std::size_t best, std::uint64_t first_stage) const {
  // One that ran and never had the objective cannot be the best.
  if (std::isnan(cost_of(scenario))) return scenarios[scenario].replications == 0;
  const std::vector<double>& own = observed[scenario].costs;
  const std::vector<double>& other = observed[best].costs;
  Mean excess;
  double first_variance = 0;
  for (std::size_t replication = 0; replication < std::min(own.size(), other.size()); ++replication) {
    const double difference = own[replication] - other[replication];
    if (std::isnan(difference)) continue;
    excess.add(difference);
    if (excess.count() == first_stage) first_variance = excess.variance();
  }
  if (excess.count() < 2) return true;
  const Goal& goal = goal_of(scenarios[best]);
  const double indifference = goal.indifference * (goal.is_relative ? std::fabs(cost_of(best)) : 1);
  const auto others = static_cast<double>(scenarios.size() - 1);
  if (first_stage == 0) {
    const double error = std::sqrt(excess.variance() / static_cast<double>(excess.count()));
    return excess.mean() - student_quantile(excess.count(), 1 - risk / others) * error < -indifference;
  }
  // Either test may eliminate it, so they share the risk. Constraints take half of the whole.
  const double side_risk = risk / (goal.constraints.empty() ? 2 : 4) / others;
  if (excess.mean() - sequence_radius(excess, side_risk) >= -indifference) return false;
  return excess.count() < first_stage ||
         excess.mean() < kim_nelson_margin(excess, first_variance, first_stage, indifference, side_risk);
}

Selection::Verdict Selection::judge(std::uint64_t first_stage) const {
  Verdict verdict{{.sequential = first_stage > 0}};
  Choice& choice = verdict.choice;
  std::optional<std::size_t> best;
  for (std::size_t at = 0; at < scenarios.size(); ++at) {
    const Meets meets = verdict.standings.emplace_back(standing_of(at, choice.sequential)).meets;
    if (meets == Meets::yes && !std::isnan(cost_of(at)) && (!best || cost_of(at) < cost_of(*best))) best = at;
  }
  choice.best = best;
  for (std::size_t at = 0; at < scenarios.size(); ++at) {
    Standing& standing = verdict.standings[at];
    if (!best) {
      if (standing.meets == Meets::undecided) verdict.open.push_back(at);
    } else if (at != *best && standing.meets != Meets::no && may_be_better(at, *best, first_stage)) {
      choice.rivals.push_back(at);
    } else if (standing.meets == Meets::undecided && cost_of(at) > cost_of(*best)) {
      // It was given no replications for the sake of its constraints, so their plain intervals hold.
      standing = standing_of(at, false);
    }
  }
  if (!best || choice.rivals.empty()) return verdict;
  verdict.open = choice.rivals;
  verdict.open.insert(std::ranges::upper_bound(verdict.open, *best), *best);
  return verdict;
}

}  // namespace aggsim::coordinator
