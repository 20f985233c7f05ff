#include "coordinator/experiment/detail.hpp"

#include <algorithm>

namespace aggsim::coordinator {
namespace {

constexpr std::size_t most_samples = 100;
constexpr std::size_t most_sampled_aggregates = 10'000;

constexpr std::size_t least_rows = 8;
constexpr std::size_t usual_rows = 600;
constexpr std::size_t most_trend_rows = 256;
// These are shared out among the aggregates, and among the probes, of all samples.
constexpr std::size_t all_rows = 200'000;
constexpr std::size_t all_probe_rows = 2'000'000;

}  // namespace

std::size_t sampled_scenarios(const std::vector<ScenarioResult>& scenarios) {
  std::size_t aggregates = 0;
  std::size_t count = 0;
  for (; count < std::min(scenarios.size(), most_samples); ++count) {
    aggregates += scenarios[count].model.aggregates.size();
    if (count > 0 && aggregates > most_sampled_aggregates) break;
  }
  return count;
}

RunOptions with_trends(RunOptions options, const Model& model) {
  options.trend_rows =
      std::clamp(all_rows / std::max<std::size_t>(model.aggregates.size(), 1), least_rows, most_trend_rows);
  return options;
}

RunOptions with_series(RunOptions options, const Model& model, std::size_t samples) {
  const auto share = [&](std::size_t rows, std::size_t takers) {
    return rows / samples / std::max<std::size_t>(takers, 1);
  };
  const std::size_t rows = std::clamp(share(all_rows, model.aggregates.size()), least_rows, usual_rows);
  const std::size_t probes = std::ranges::count(model.aggregates, "probe", &AggregateSpec::type);
  options.series_rows = rows;
  options.detailed_rows = std::max(share(all_probe_rows, probes), rows);
  return with_trends(std::move(options), model);
}

}  // namespace aggsim::coordinator
