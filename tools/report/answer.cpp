#include "tools/report/answer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "coordinator/results/columns.hpp"
#include "coordinator/results/deadlock.hpp"
#include "tools/report/charts.hpp"

namespace aggsim::report {
namespace {

using namespace coordinator;

// The scenario that is named in the headline is the first to bring this share of the whole change.
constexpr double most_of_the_change = 0.9;
constexpr double negligible_change = 0.02;

// The chart of the first of these that has one, or else of any statistic.
Html first_chart(const Sample& sample, std::initializer_list<std::string> names) {
  for (const std::string& name : names) {
    const Measure* measure = sample.find(name);
    if (measure == nullptr || measure->figures->max == 0) continue;
    if (Html chart = chart_of(sample, *measure); !chart.empty()) return chart;
  }
  for (const Measure& measure : sample.measures) {
    if (Html chart = chart_of(sample, measure); !chart.empty()) return chart;
  }
  return {};
}

Answer about_growth(const Sample& sample) {
  const GrowingQueue& queue = sample.run.growing.front();
  return {brief(queue.aggregate) + " cannot keep up: its queue grows without bound.",
          fmt::format("It gained {} per {} and reached {}, so a longer run would show longer waits.",
                      rounded(queue.rate), sample.run.clock.unit.name(), rounded(queue.reached)),
          first_chart(sample, {queue.aggregate + "." + queue.level})};
}

// Who holds what, and what each waits for.
Html deadlock_members(const Deadlock& deadlock, Unit unit) {
  constexpr std::size_t bytes = 20'000;
  const std::vector<std::vector<std::string>> rows = deadlock_rows(deadlock, unit);
  Listing listing(bytes, rows.size() - 1);
  for (const std::vector<std::string>& row : std::span(rows).subspan(1)) {
    const Html line(
        R"(<tr><th scope="row">{}</th><td class="text">{}</td><td class="text">{}</td><td>{}</td></tr>)",
        brief(row[0]), brief(row[1], 300), brief(row[2], 300), row[3]);
    if (!listing.add(line)) break;
  }
  return listing.as_table({"Entity", "Holds", "Waits for", "Since"});
}

constexpr const char* stuck_are_left_out =
    "Waits and ages leave out those who are stuck, so they look better than they are.";

Answer about_deadlock(const Deadlock& deadlock, Unit unit) {
  return {"The run ended in a " + brief(describe_deadlock(deadlock, unit), 400) + ".", stuck_are_left_out,
          deadlock_members(deadlock, unit)};
}

// Puts the experiment's deadlocks, if it had any, before its other findings.
Answer led_by_deadlocks(Answer answer, const ExperimentResult& experiment) {
  const std::vector<ScenarioResult>& all = experiment.scenarios;
  const auto first = std::ranges::find_if(all, [](const ScenarioResult& one) { return one.deadlocked > 0; });
  if (first == all.end() || !first->first_deadlock) return answer;
  const auto others =
      std::count_if(first + 1, all.end(), [](const ScenarioResult& one) { return one.deadlocked > 0; });
  const std::string with = all.size() > 1 ? " with " + brief(first->label) : "";
  const Unit unit = first->model.clock.unit;
  answer.detail = fmt::format("{} {} {}", stuck_are_left_out, answer.headline, answer.detail);
  answer.headline = fmt::format("{} of {}{} ended in a deadlock{}.", show_count(first->deadlocked),
                                count_of(first->replications, "replication"), with,
                                others > 0 ? ", as did runs of " + count_of(others, "other scenario") : "");
  answer.evidence = Html(R"(<p class="note">Replication {}{} had a {}.</p>{}{})",
                         std::to_string(first->first_deadlocked + 1), with,
                         brief(describe_deadlock(*first->first_deadlock, unit), 400),
                         deadlock_members(*first->first_deadlock, unit), answer.evidence);
  return answer;
}

std::string details_of(const Sample& sample, const Load& load) {
  std::string text;
  if (const Measure* wait = sample.find(load.place + ".wait"); wait != nullptr && wait->figures->max > 0) {
    const Scale scale = sample.scale_of(*wait);
    text += fmt::format("Of {}, 95% took at most {}, and the longest took {}. ",
                        count_of(wait->figures->count, "wait"), scale.show(wait->figures->p95),
                        scale.show(wait->figures->max));
  }
  if (const Measure* length = sample.find(load.place + ".length");
      length != nullptr && length->figures->max > 0) {
    text += fmt::format("The queue held {} on average, and {} at most. ", rounded(length->figures->mean),
                        rounded(length->figures->max));
  }
  for (const auto& [name, fate] :
       {std::pair(".rejected", "found the queue full"), {".abandoned", "gave up waiting"}}) {
    if (const Measure* lost = sample.find(load.place + name); lost != nullptr && lost->figures->count > 0) {
      text += fmt::format("{} {}. ", show_count(lost->figures->count), fate);
    }
  }
  return text;
}

std::string busy_clause(const Sample& sample) {
  const Load& load = sample.loads.front();
  const char* role = sample.loads.size() == 1         ? ""
                     : sample.bottleneck() != nullptr ? " the bottleneck: it is"
                                                      : " the busiest: it is";
  return fmt::format("{} is{} {} busy", brief(load.name), role, percent(load.utilization));
}

Answer about_load(const Sample& sample) {
  const Load& load = sample.loads.front();
  std::string headline = busy_clause(sample);
  if (const Measure* wait = sample.find(load.place + ".wait"); wait != nullptr && load.wait) {
    headline += load.wait == 0 ? ", and nothing waits there"
                               : ", and the mean wait there is " + sample.scale_of(*wait).show(load.wait);
  }
  return {headline + ".", details_of(sample, load),
          first_chart(sample,
                      {load.place + ".length", load.place + ".busy" + load.name.substr(load.place.size())})};
}

Answer about_first_statistic(const Sample& sample) {
  auto lead =
      std::ranges::find_if(sample.measures, [](const Measure& one) { return one.figures->mean.has_value(); });
  if (lead == sample.measures.end()) lead = sample.measures.begin();
  if (lead == sample.measures.end()) return {"The run kept no statistics."};
  const Figures& figures = *lead->figures;
  if (!figures.mean)
    return {fmt::format("The count of {} is {}.", brief(lead->name), show_count(figures.count))};
  const Scale scale = sample.scale_of(*lead);
  return {capitalised(phrase_for(lead->name, figures.kind, "mean")) + " is " + scale.show(figures.mean) + ".",
          fmt::format("It ranged from {} to {}.", scale.show(figures.min), scale.show(figures.max)),
          first_chart(sample, {lead->name})};
}

// Puts into words how one curve runs through the scenarios.
class Trend {
 public:
  Trend(const ExperimentResult& experiment, const Curve& curve)
      : experiment(experiment),
        curve(curve),
        subject(phrase_for(curve.statistic->name, curve.statistic->kind, curve.figure)) {
    for (std::size_t scenario = 0; scenario < curve.points.size(); ++scenario) {
      if (curve.points[scenario] == nullptr) continue;
      is_sound(experiment.scenarios[scenario]) ? known.push_back(scenario) : void(++unsound);
    }
  }

  Answer tell() const {
    if (known.empty())
      return {"No scenario can be recommended: each had a deadlock or a queue that grew without bound."};
    Answer answer = compare();
    if (unsound > 0) {
      answer.detail += fmt::format("{}That leaves out {} with a deadlock or a queue that grew without bound.",
                                   answer.detail.empty() ? "" : " ", count_of(unsound, "scenario"));
    }
    return answer;
  }

 private:
  Answer compare() const {
    if (known.size() == 1)
      return {fmt::format("With {}, {} is {}.", label(known.front()), subject, shown(known.front()))};
    if (unsound == 0 ? !curve.moves() : !any_differ()) {
      return {fmt::format("No scenario makes a clear difference to {}.", subject),
              fmt::format("It is {} with {}.", shown(known.front()), label(known.front()))};
    }
    if (experiment.sweeps.size() == 1 && is_steady()) {
      const std::size_t knee =
          *std::ranges::find_if(known, [&](std::size_t at) { return share(at) >= most_of_the_change; });
      return {fmt::format("With {}, {} is {}, {} from {} with {}.", label(knee), subject, shown(knee),
                          change(knee) < 0 ? "down" : "up", shown(known.front()), label(known.front())),
              knee == known.back() ? "" : beyond(knee)};
    }
    const auto [lowest, highest] = std::ranges::minmax(known, {}, [&](std::size_t at) { return value(at); });
    return {fmt::format("{} is lowest with {}: {}.", capitalised(subject), label(lowest), shown(lowest)),
            fmt::format("It is highest with {}: {}.{}", label(highest), shown(highest), rivals_of(lowest))};
  }

  const Estimate& estimate(std::size_t scenario) const { return curve.points[scenario]->value; }
  double value(std::size_t scenario) const { return *estimate(scenario).estimate; }
  double change(std::size_t scenario) const { return value(scenario) - value(known.front()); }
  double share(std::size_t scenario) const { return change(scenario) / change(known.back()); }
  std::string shown(std::size_t scenario) const { return curve.scale.show(value(scenario)); }
  std::string label(std::size_t scenario) const { return brief(experiment.scenarios[scenario].label); }

  // By their own intervals, since the paired differences are against a scenario that may be left out.
  bool any_differ() const {
    const auto low = [&](std::size_t at) { return estimate(at).low.value_or(value(at)); };
    const auto high = [&](std::size_t at) { return estimate(at).high.value_or(value(at)); };
    if (known.front() == 0 &&
        std::ranges::any_of(known, [&](std::size_t at) { return is_clear(curve.points[at]->difference); }))
      return true;
    return high(std::ranges::min(known, {}, high)) < low(std::ranges::max(known, {}, low));
  }

  // Whether it only rises, or only falls, but for a little noise.
  bool is_steady() const {
    if (change(known.back()) == 0) return false;
    double furthest = 0;
    return std::ranges::all_of(known, [&](std::size_t at) {
      furthest = std::max(furthest, share(at));
      return share(at) >= furthest - negligible_change;
    });
  }

  std::string beyond(std::size_t knee) const {
    return fmt::format("That is {} of the whole change: going on to {} brings it only to {}.",
                       percent(std::min(share(knee), 1.0)), label(known.back()), shown(known.back()));
  }

  std::string rivals_of(std::size_t lowest) const {
    const auto rivals = std::ranges::count_if(known, [&](std::size_t at) {
      return at != lowest &&
             estimate(at).low.value_or(value(at)) <= estimate(lowest).high.value_or(value(lowest));
    });
    if (rivals == 0) return "";
    return " The lowest is not clearly below " + count_of(rivals, "other scenario") + ".";
  }

  const ExperimentResult& experiment;
  const Curve& curve;
  std::string subject;
  std::vector<std::size_t> known;  // The scenarios that have an estimate and are sound.
  std::size_t unsound = 0;
};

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

// What a shorter wait may have cost at the same place: idle capacity, or entities that never were served.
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

Html scenario_table(const Comparison& comparison, const Curve& lead, std::size_t bytes) {
  const ExperimentResult& experiment = comparison.experiment;
  const auto costs = costs_of(comparison, lead);
  Listing rows(bytes, experiment.scenarios.size());
  for (std::size_t at = 0; at < experiment.scenarios.size(); ++at) {
    Html row;
    for (const std::string& value : experiment.scenarios[at].swept)
      row.add(R"(<th scope="row">{}</th>)", brief(value));
    row.add("<td>{}<em>{}</em></td><td>{}</td>", lead.scale.show(lead.at(at).value),
            caveats_of(experiment.scenarios[at]), lead.scale.show(lead.at(at).difference));
    for (const auto& [heading, cost] : costs)
      row.add("<td>{}</td>", cost.scale.show(cost.at(at).value.estimate));
    if (!rows.add(Html("<tr>{}</tr>", row))) break;
  }
  std::vector<std::string> headings;
  headings.reserve(experiment.sweeps.size() + 2 + costs.size());
  for (const Sweep& sweep : experiment.sweeps) headings.push_back(brief(sweep.parameter));
  headings.insert(headings.end(), {capitalised(std::string(lead.figure)), "Against the first"});
  for (const auto& [heading, cost] : costs) headings.emplace_back(heading);
  return rows.as_table(headings, experiment.sweeps.size());
}

std::optional<Curve> lead_of(const Comparison& comparison) {
  for (const Precision& precision : comparison.experiment.precisions) {
    if (auto asked = comparison.curve_of(precision.statistic, precision.figure)) return asked;
  }
  if (comparison.curves().empty()) return std::nullopt;
  return comparison.curves().front();
}

Answer about_one_scenario(const Curve& lead, const ScenarioResult& scenario, const Sample* sample) {
  const Estimate& estimate = lead.points.front()->value;
  const std::string& name = lead.statistic->name;
  Answer answer{capitalised(phrase_for(name, lead.statistic->kind, lead.figure)) + " is " +
                lead.scale.show(estimate) + "."};
  if (estimate.low) {
    answer.detail =
        (estimate.low == estimate.high ? "It was the same in all " : "That is its 95% interval, from ") +
        count_of(estimate.n, "replication") + ". ";
  }
  if (sample == nullptr) return answer;
  if (!sample->loads.empty()) answer.detail += busy_clause(*sample) + ". ";
  if (scenario.first_growing) {
    answer.detail += fmt::format("{} cannot keep up: its queue grows without bound, in {} of {}. ",
                                 brief(scenario.first_growing->aggregate), show_count(scenario.growing),
                                 count_of(scenario.replications, "replication"));
  }
  answer.evidence = first_chart(*sample, {name});
  if (!answer.evidence.empty()) answer.detail += "The chart shows the first replication.";
  return answer;
}

}  // namespace

Answer answer_of(const Sample& sample) {
  if (sample.run.ending == Ending::failed) {
    return {"The run failed, and has no results.", "", Html("<pre>{}</pre>", sample.run.error)};
  }
  if (sample.run.aggregates.empty() && sample.run.ending == Ending::interrupted) {
    return {"The run was interrupted before it gave any results."};
  }
  if (sample.run.deadlock) return about_deadlock(*sample.run.deadlock, sample.run.clock.unit);
  if (!sample.run.growing.empty()) return about_growth(sample);
  Answer answer = sample.loads.empty() ? about_first_statistic(sample) : about_load(sample);
  answer.unreplicated = true;
  return answer;
}

Answer answer_of(const Comparison& comparison, const Sample* first, std::size_t table_bytes) {
  const ExperimentResult& experiment = comparison.experiment;
  const std::optional<Curve> lead = lead_of(comparison);
  if (!lead) return led_by_deadlocks({"There is no estimate: no replication gave a statistic."}, experiment);
  if (experiment.scenarios.size() == 1)
    return led_by_deadlocks(about_one_scenario(*lead, experiment.scenarios.front(), first), experiment);
  Answer answer = Trend(experiment, *lead).tell();
  answer.evidence = Html("{}{}", comparison.chart_of(*lead), scenario_table(comparison, *lead, table_bytes));
  if (!lead->has_intervals()) answer.unreplicated = true;
  return led_by_deadlocks(std::move(answer), experiment);
}

}  // namespace aggsim::report
