#include "coordinator/experiment/estimator.hpp"

#include <algorithm>
#include <cmath>

#include "coordinator/common/text_format.hpp"
#include "coordinator/results/classes.hpp"

namespace aggsim::coordinator {

void Estimator::add(std::size_t scenario, const RunResult& run) {
  Statistics& statistics = scenarios[scenario];
  std::string name;
  const auto add_one = [&](std::size_t aggregate_name_size, int line, const Figures& figures) {
    Statistic& statistic =
        statistics.try_emplace(name, Statistic{statistics.size(), aggregate_name_size, line, figures.kind})
            .first->second;
    if (statistic.kind != figures.kind) return;
    const auto first = scenario > 0 ? scenarios[0].find(name) : scenarios[0].end();
    const bool paired = first != scenarios[0].end() && first->second.kind == figures.kind &&
                        first->second.latest_replication == run.replication;
    add_figures(figures, paired ? &first->second : nullptr, statistic);
    statistic.latest_replication = run.replication;
  };
  for (const NamedFigures& output : run.outputs) {
    name = output.name;
    add_one(0, -1, output.figures);
  }
  for (const AggregateResult& aggregate : run.aggregates) {
    for (const NamedFigures& statistic : aggregate.statistics) {
      name.assign(aggregate.name).append(".").append(statistic.name);
      add_one(aggregate.name.size(), aggregate.line, statistic.figures);
    }
  }
}

void Estimator::add_figures(const Figures& figures, const Statistic* partner, Statistic& statistic) {
  statistic.of_durations = statistic.of_durations || figures.of_durations;
  if (statistic.unit.empty()) statistic.unit = figures.unit;
  std::size_t index = 0;
  each_figure(figures, [&](const char* name, std::optional<double> value) {
    if (index == statistic.figures.size()) statistic.figures.push_back({name});
    Figure& figure = statistic.figures[index];
    figure.latest = value && std::isfinite(*value) ? value : std::nullopt;
    if (figure.latest) {
      figure.value.add(*value);
      if (partner != nullptr && partner->figures[index].latest)
        figure.difference.add(*value - *partner->figures[index].latest);
    }
    ++index;
  });
}

Estimate Estimator::estimate_of(std::size_t scenario, const Precision& precision) const {
  const auto found = scenarios[scenario].find(precision.statistic);
  if (found == scenarios[scenario].end()) return {};
  for (const Figure& figure : found->second.figures) {
    if (figure.name == precision.figure) return figure.value.estimate();
  }
  return {};
}

std::vector<StatisticEstimate> Estimator::estimates_of(std::size_t scenario) const {
  struct Entry {
    std::string aggregate;
    const std::string* name;
    const Statistic* statistic;
  };
  std::vector<Entry> entries;
  for (const auto& [name, statistic] : scenarios[scenario])
    entries.push_back({name.substr(0, statistic.aggregate_name_size), &name, &statistic});
  std::ranges::sort(entries, [](const Entry& a, const Entry& b) {
    if (a.statistic->line != b.statistic->line) return a.statistic->line < b.statistic->line;
    if (a.aggregate != b.aggregate) return natural_less(a.aggregate, b.aggregate);
    return a.statistic->order < b.statistic->order;
  });
  std::vector<StatisticEstimate> estimates;
  estimates.reserve(entries.size());
  for (const auto& [aggregate, name, statistic] : entries) {
    estimates.push_back({*name, statistic->kind, statistic->of_durations, {}, statistic->unit});
    estimates.back().figures.reserve(statistic->figures.size());
    for (const Figure& figure : statistic->figures)
      estimates.back().figures.push_back(
          {figure.name, figure.value.estimate(), figure.difference.estimate()});
  }
  sort_classes(estimates, &StatisticEstimate::name);
  return estimates;
}

}  // namespace aggsim::coordinator
