#include "coordinator/experiment/detail.hpp"
#include "coordinator/experiment/mean_series.hpp"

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
constexpr std::size_t most_recorded_rows = 2400;  // Of each charted signal, over all samples.

std::size_t series_rows(const Model& model, std::size_t samples) {
  return std::clamp(all_rows / samples / std::max<std::size_t>(model.aggregates.size(), 1), least_rows,
                    usual_rows);
}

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
  const std::size_t probes = std::ranges::count(model.aggregates, "probe", &AggregateSpec::type);
  options.series_rows = series_rows(model, samples);
  options.detailed_rows =
      std::max<std::size_t>(all_probe_rows / samples / std::max<std::size_t>(probes, 1), options.series_rows);
  options.recorded_rows = std::max(most_recorded_rows / samples, least_rows);
  return with_trends(std::move(options), model);
}

RunOptions with_profiles(RunOptions options, const Model& model, std::size_t samples) {
  options.series_rows = options.detailed_rows = options.recorded_rows = 4 * profile_parts(model, samples);
  return with_trends(std::move(options), model);
}

std::size_t profile_parts(const Model& model, std::size_t samples) {
  return std::min(series_rows(model, samples), most_profile_parts);
}

}  // namespace aggsim::coordinator
