#include "coordinator/results/figure_names.hpp"

#include <aggsim/error.hpp>
#include <algorithm>
#include <cmath>

namespace aggsim::coordinator {

StatisticIndex::StatisticIndex(const std::vector<AggregateResult>& aggregates,
                               const std::vector<NamedFigures>& outputs) {
  for (const AggregateResult& aggregate : aggregates) {
    for (const NamedFigures& statistic : aggregate.statistics)
      all[aggregate.name + "." + statistic.name] = &statistic.figures;
  }
  for (const NamedFigures& output : outputs) add(output);
}

// The statistic, or the one of which it is a class; null if there is neither.
const Figures* StatisticIndex::kind_of(const std::string& statistic) const {
  if (const auto found = all.find(statistic); found != all.end()) return found->second;
  if (!statistic.ends_with(']')) return nullptr;
  for (std::size_t open = statistic.find('['); open != std::string::npos;
       open = statistic.find('[', open + 1)) {
    if (const auto whole = all.find(statistic.substr(0, open)); whole != all.end()) return whole->second;
  }
  return nullptr;
}

FigureName StatisticIndex::resolve(const std::string& name) const {
  if (const Figures* whole = kind_of(name)) return {name, main_figure_of(whole->kind)};
  const std::size_t dot = name.rfind('.');
  FigureName found{name.substr(0, dot), name.substr(dot + 1)};
  const Figures* figures = kind_of(found.statistic);
  std::vector<std::string> names;
  if (figures == nullptr) {
    for (const auto& known : all) names.push_back(known.first);
    const bool has_figure =
        std::ranges::count(std::initializer_list<std::string_view>{"count", "mean", "stddev", "min", "max",
                                                                   "p50", "p95", "last"},
                           found.figure) > 0;
    const std::string& statistic =
        has_figure && found.statistic.find('.') != std::string::npos ? found.statistic : name;
    throw Error("the model has no statistic " + quote(statistic) + suggest(statistic, names));
  }
  each_figure(*figures, [&](const char* figure, std::optional<double>) { names.emplace_back(figure); });
  if (std::ranges::find(names, found.figure) == names.end())
    throw Error(quote(found.statistic) + " has no figure " + quote(found.figure) +
                suggest(found.figure, names));
  return found;
}

std::optional<double> StatisticIndex::value_of(const FigureName& name) const {
  const auto found = all.find(name.statistic);
  if (found == all.end()) return name.figure == "count" ? std::optional(0.0) : std::nullopt;
  std::optional<double> wanted;
  each_figure(*found->second, [&](const char* figure, std::optional<double> value) {
    if (name.figure == figure && value && std::isfinite(*value)) wanted = value;
  });
  return wanted;
}

}  // namespace aggsim::coordinator
