#include "tools/report/sample.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "coordinator/results/summary.hpp"

namespace aggsim::report {
namespace {

using namespace coordinator;

constexpr double bottleneck_utilization = 0.7;

bool tells_of_load(std::string_view statistic) {
  const std::string_view word = word_of(statistic);
  return word == "utilization" || word == "length" || word == "wait";
}

std::vector<RunStatistic> measures_of(const RunResult& run) {
  std::vector<RunStatistic> measures;
  for (const AggregateResult* aggregate : in_reading_order(run)) {
    for (const auto& [name, figures, profile] : aggregate->statistics) {
      measures.push_back({aggregate->name + "." + name, aggregate, &figures});
    }
  }
  std::ranges::stable_partition(measures,
                                [](const RunStatistic& one) { return !one.aggregate->is_solver(); });
  return measures;
}

std::map<std::string, std::optional<double>> means_about_load(const Sample& sample) {
  std::map<std::string, std::optional<double>> means;
  for (const RunStatistic& measure : sample.measures) {
    if (tells_of_load(measure.name)) means[measure.name] = measure.figures->mean;
  }
  if (sample.scenario == nullptr) return means;
  for (const StatisticEstimate& statistic : sample.scenario->statistics) {
    const FigureEstimate* mean = figure_of(statistic, "mean");
    if (mean != nullptr && tells_of_load(statistic.name)) means[statistic.name] = mean->value.estimate;
  }
  return means;
}

std::vector<Load> loads_of(const Sample& sample) {
  auto means = means_about_load(sample);
  std::set<std::string> growing;
  for (const GrowingQueue& queue : sample.run.growing) growing.insert(queue.aggregate + "." + queue.level);
  std::vector<Load> loads;
  for (const RunStatistic& measure : sample.measures) {
    if (word_of(measure.name) != "utilization" || !means[measure.name]) continue;
    const std::size_t dot = measure.name.rfind('.');
    const std::string place = measure.name.substr(0, dot);
    loads.push_back({place + measure.name.substr(dot + 1 + word_of(measure.name).size()), place,
                     measure.aggregate, *means[measure.name], means[place + ".length"],
                     means[place + ".wait"], growing.contains(place + ".length")});
  }
  std::ranges::stable_sort(loads, std::greater(), [](const Load& load) {
    return std::tuple(load.grows, load.grows && load.name == load.place ? 1 : load.utilization,
                      load.waiting.value_or(0));
  });
  return loads;
}

void put_busiest_first(std::vector<RunStatistic>& measures, const std::vector<Load>& loads) {
  std::map<const AggregateResult*, std::size_t> ranks;
  for (const Load& load : loads) ranks.emplace(load.aggregate, ranks.size());
  std::vector<std::pair<std::size_t, RunStatistic*>> order;
  order.reserve(measures.size());
  for (RunStatistic& measure : measures) {
    const auto rank = ranks.find(measure.aggregate);
    order.emplace_back(rank == ranks.end() ? ranks.size() : rank->second, &measure);
  }
  std::ranges::sort(order);
  std::map<std::string, std::size_t> members_seen;
  for (auto& [rank, measure] : order) rank = members_seen[family_of_statistic(measure->name)]++;
  std::ranges::stable_sort(order, {}, [](const auto& entry) { return entry.first; });

  std::vector<RunStatistic> sorted;
  sorted.reserve(order.size());
  for (const auto& [rank, measure] : order) sorted.push_back(std::move(*measure));
  measures = std::move(sorted);
}

}  // namespace

Sample::Sample(const Model& of_model, const RunResult& result, const ScenarioResult* of_scenario)
    : model(of_model), run(result), scenario(of_scenario), measures(measures_of(result)) {
  loads = loads_of(*this);
  put_busiest_first(measures, loads);
  for (const NamedFigures& signal : run.recorded) recorded.push_back({signal.name, nullptr, &signal.figures});
  std::map<std::string_view, const MeanSeries*> means;
  if (scenario != nullptr) {
    for (const MeanSeries& series : scenario->mean_series) means[series.name] = &series;
  }
  for (std::vector<RunStatistic>* some : {&measures, &recorded}) {
    for (RunStatistic& measure : *some) {
      if (const auto found = means.find(measure.name); found != means.end()) measure.mean = found->second;
      span = std::max({span, end_of(measure), measure.mean != nullptr ? measure.mean->end : 0});
    }
  }
}

double Sample::end_of(const RunStatistic& measure) const {
  return run.clock.unit.count(is_partial(run) && measure.aggregate != nullptr ? measure.aggregate->local_time
                                                                              : run.end);
}

std::vector<const RunStatistic*> Sample::over_time() const {
  std::vector<const RunStatistic*> levels;
  for (const RunStatistic& measure : measures) {
    const auto is_set = [](const Figures::Stretch& one) { return one.min != 0 || one.max != 0; };
    const auto is_set_in_any = [](const MeanSeries::Part& part) { return part.n > 0 && part.mean != 0; };
    const Series& series = measure.figures->series;
    if (std::ranges::any_of(series, is_set) || (!series.empty() && measure.mean != nullptr &&
                                                std::ranges::any_of(measure.mean->parts, is_set_in_any)))
      levels.push_back(&measure);
  }
  for (const RunStatistic& signal : recorded) {
    if (!signal.figures->series.empty()) levels.push_back(&signal);
  }
  // Probes and records come first, since the user asked for them. Utilisation is already shown in the graph.
  std::ranges::stable_sort(levels, {}, [](const RunStatistic* level) {
    if (level->aggregate == nullptr) return 1;
    const std::string_view word = last_word(level->name);
    return level->aggregate->type == "probe" ? 0 : word == "busy" || word == "utilization" ? 3 : 2;
  });
  return levels;
}

const RunStatistic* Sample::find(std::string_view name) const {
  const auto found = std::ranges::find(measures, name, &RunStatistic::name);
  return found == measures.end() ? nullptr : &*found;
}

Scale Sample::scale_of(const RunStatistic& measure) const {
  // A signal called `utilization` need not be a share.
  const Figures::Kind kind = measure.aggregate != nullptr ? measure.figures->kind : Figures::Kind::output;
  return {measure.name, kind, measure.figures->of_durations, run.clock.unit, measure.figures->unit};
}

const Load* Sample::bottleneck() const {
  if (loads.empty()) return nullptr;
  return loads.front().grows || loads.front().utilization >= bottleneck_utilization ? loads.data() : nullptr;
}

std::optional<double> main_figure(const Figures& figures) {
  return figures.kind == Figures::Kind::count ? static_cast<double>(figures.count) : figures.mean;
}

const FigureEstimate* figure_of(const StatisticEstimate& statistic, std::string_view figure) {
  if (figure.empty()) figure = main_figure_of(statistic.kind);
  const auto found =
      std::ranges::find_if(statistic.figures, [&](const FigureEstimate& one) { return one.name == figure; });
  return found == statistic.figures.end() ? nullptr : &*found;
}

std::vector<std::size_t> evenly_spaced(std::size_t count, std::size_t most) {
  std::vector<std::size_t> indices(std::min(count, most));
  for (std::size_t at = 1; at < indices.size(); ++at) indices[at] = at * (count - 1) / (indices.size() - 1);
  return indices;
}

}  // namespace aggsim::report
