#include "tools/report/scenario_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "coordinator/common/text_format.hpp"

namespace aggsim::report {
namespace {

using namespace coordinator;

constexpr std::size_t most_rows_in_view = 18;  // page.js shortens a longer table.

std::string caveats_of(const ScenarioResult& scenario) {
  std::vector<std::string> caveats;
  const auto share = [&](std::uint64_t part) {
    return part == scenario.replications
               ? ""
               : fmt::format(" in {} of {}", show_count(part), show_count(scenario.replications));
  };
  if (scenario.deadlocked > 0) caveats.push_back("deadlock" + share(scenario.deadlocked));
  if (scenario.growing > 0) caveats.push_back("a queue grows without bound" + share(scenario.growing));
  if (!scenario.failures.empty()) caveats.push_back(show_count(scenario.failures.size()) + " failed");
  return fmt::format("{}", fmt::join(caveats, "; "));
}

// The trade-offs of a shorter wait at the same aggregate: idle capacity, or entities that were never served.
std::vector<std::pair<const char*, Curve>> costs_of(const Comparison& comparison, const Curve& lead) {
  const std::string place = lead.statistic->name.substr(0, lead.statistic->name.rfind('.'));
  std::vector<std::pair<const char*, Curve>> costs;
  for (const auto& [name, heading] :
       {std::pair(".utilization", "Busy"), {".abandoned", "Gave up"}, {".rejected", "No room"}}) {
    if (auto curve = comparison.curve_of(place + name, {}); curve && curve->range() > 0) {
      costs.emplace_back(heading, std::move(*curve));
    }
  }
  return costs;
}

std::string heading_of(const Curve& curve) {
  return brief(FigureName{curve.statistic->name, std::string(curve.figure)}.text(), 60);
}

std::string verdict_on(const ExperimentResult& experiment, std::size_t scenario) {
  const Meets meets = experiment.scenarios[scenario].standing.value_or(Standing()).meets;
  std::string verdict = meets == Meets::yes ? "yes" : meets == Meets::no ? "no" : "undecided";
  if (!experiment.choice) return verdict;
  if (experiment.choice->best == scenario) return verdict + ", the best";
  return std::ranges::binary_search(experiment.choice->rivals, scenario) ? verdict + ", a rival" : verdict;
}

std::vector<std::size_t> row_order(const ExperimentResult& experiment, std::optional<std::size_t> chosen) {
  std::vector<std::size_t> order(experiment.scenarios.size());
  std::iota(order.begin(), order.end(), 0);
  if (order.size() <= most_rows_in_view) return order;
  std::ranges::stable_sort(order, {}, [&](std::size_t at) {
    return std::pair(at != chosen,
                     !experiment.choice || !std::ranges::binary_search(experiment.choice->rivals, at));
  });
  return order;
}

}  // namespace

Html scenario_table(const Comparison& comparison, const std::vector<Curve>& key_curves,
                    std::optional<std::size_t> chosen, std::size_t bytes) {
  const ExperimentResult& experiment = comparison.experiment;
  const Curve& lead = key_curves.front();
  const bool has_goal = experiment.choice.has_value();
  const bool numbered = !experiment.design.rows.empty();
  const auto costs = has_goal ? decltype(costs_of(comparison, lead))() : costs_of(comparison, lead);
  Listing rows(bytes, experiment.scenarios.size());
  for (const std::size_t at : row_order(experiment, chosen)) {
    const ScenarioResult& scenario = experiment.scenarios[at];
    Html row;
    if (numbered) {
      const std::size_t per_row = experiment.scenarios.size() / experiment.design.rows.size();
      row.add(R"(<th scope="row">{} {}</th>)", std::to_string(at + 1),
              brief(experiment.design.names[at / per_row], 40));
    }
    for (const std::string& value : scenario.swept) row.add(R"(<th scope="row">{}</th>)", brief(value));
    row.add("<td>{}<em>{}</em></td>", lead.scale.show(lead.at(at).value), caveats_of(scenario));
    for (const Curve& other : std::span(key_curves).subspan(1))
      row.add("<td>{}</td>", other.scale.show(other.at(at).value));
    row.add("<td>{}</td>", has_goal ? verdict_on(experiment, at) : lead.scale.show(lead.at(at).difference));
    if (has_goal) row.add("<td>{}</td>", show_count(scenario.replications));
    for (const auto& [heading, cost] : costs)
      row.add("<td>{}</td>", cost.scale.show(cost.at(at).value.estimate));
    if (!rows.add(Html(at == chosen ? R"(<tr class="chosen">{}</tr>)" : "<tr>{}</tr>", row))) break;
  }
  std::vector<std::string> headings(numbered ? 1 : 0, "Scenario");
  for (const Sweep& sweep : experiment.sweeps) headings.push_back(brief(sweep.parameter));
  const std::size_t names = headings.size();
  for (const Curve& curve : key_curves)
    headings.push_back(has_goal ? heading_of(curve) : capitalised(std::string(curve.figure)));
  headings.emplace_back(has_goal ? "Meets the goal" : "Against the first");
  if (has_goal) headings.emplace_back("Replications");
  for (const auto& [heading, cost] : costs) headings.emplace_back(heading);
  return rows.as_table(headings, names);
}

}  // namespace aggsim::report
