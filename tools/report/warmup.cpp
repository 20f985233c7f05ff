#include "tools/report/warmup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "coordinator/experiment/mean_series.hpp"
#include "tools/report/html.hpp"

namespace aggsim::report {
namespace {

using namespace coordinator;

constexpr std::size_t batch_size = 5;
constexpr std::size_t fewest_batches = 8;
constexpr std::size_t most_examined = 12;
constexpr double least_bias = 0.01;

struct Batch {
  double start = 0;  // In clock units.
  double mean = 0;
  double half_width = 0;  // NaN in a single run.
};

// From the warm-up on, and as far as there are values.
std::vector<Batch> batches_of(const Sample& sample, const RunStatistic& level) {
  MeanSeries series{.end = sample.end_of(level)};
  if (level.mean != nullptr) {
    series = *level.mean;
  } else {
    for (const float mean : profile_of(level.figures->series, series.end, series.end, most_profile_parts))
      series.parts.push_back({1, mean, NAN});
  }
  const double warmup = sample.run.clock.unit.count(sample.run.clock.warmup);
  std::size_t first = 0;
  while (first < series.parts.size() &&
         (series.start_of(first) < warmup * (1 - 1e-9) || !std::isfinite(series.parts[first].mean)))
    ++first;
  std::vector<Batch> batches;
  for (; first + batch_size <= series.parts.size(); first += batch_size) {
    Batch batch{series.start_of(first)};
    for (const MeanSeries::Part& part : std::span(series.parts).subspan(first, batch_size)) {
      batch.mean += part.mean / batch_size;
      batch.half_width += part.half_width / batch_size;
    }
    if (!std::isfinite(batch.mean)) break;
    batches.push_back(batch);
  }
  return batches;
}

Mean mean_of(std::span<const Batch> batches, double Batch::* member = &Batch::mean) {
  Mean values;
  for (const Batch& batch : batches) values.add(batch.*member);
  return values;
}

// White's marginal standard error rule: how many batches to drop, up to half, so that the rest have the
// least sum of squared deviations over the square of their number.
std::size_t truncation_of(std::span<const Batch> batches) {
  std::size_t best = 0;
  double least = INFINITY;
  for (std::size_t dropped = 0; dropped <= batches.size() / 2; ++dropped) {
    const auto kept = static_cast<double>(batches.size() - dropped);
    const double error = mean_of(batches.subspan(dropped)).variance() * (kept - 1) / (kept * kept);
    if (error >= least) continue;
    least = error;
    best = dropped;
  }
  return best;
}

struct Bias {
  const RunStatistic* level;
  double until;  // In clock units.
  double with_start;
  double without;
};

// The rule would also truncate noise, so the first batch must differ significantly from the rest.
std::optional<Bias> bias_of(const Sample& sample, const RunStatistic& level) {
  const std::vector<Batch> batches = batches_of(sample, level);
  if (batches.size() < fewest_batches) return std::nullopt;
  const std::size_t dropped = truncation_of(batches);
  // Dropping the maximum means that it has not reached a steady state.
  if (dropped == 0 || dropped == batches.size() / 2) return std::nullopt;
  const std::span<const Batch> rest = std::span(batches).subspan(dropped);
  const Mean settled = mean_of(rest);
  const auto [lowest, highest] = std::ranges::minmax(rest, {}, &Batch::mean);
  const Batch& first = batches.front();
  const double spread = first.half_width + mean_of(rest, &Batch::half_width).mean();
  const double chance = std::isnan(spread) ? 4 * std::sqrt(settled.variance()) : spread;
  const double whole = mean_of(batches).mean();
  if ((first.mean >= lowest.mean && first.mean <= highest.mean) ||
      std::fabs(first.mean - settled.mean()) <= chance ||
      std::fabs(whole - settled.mean()) < least_bias * std::fabs(settled.mean()))
    return std::nullopt;
  return Bias{&level, rest.front().start, whole, settled.mean()};
}

// Rounds up, to two significant digits.
double rounded_up(double number) {
  const double step = std::pow(10, std::floor(std::log10(number)) - 1);
  return std::ceil(number / step - 1e-6) * step;
}

}  // namespace

std::string warmup_advice(const Sample& sample, std::string_view lead) {
  const RunResult& run = sample.run;
  if (run.ending != Ending::until || run.fell_idle || run.deadlock || !run.growing.empty() ||
      (sample.scenario != nullptr && !is_sound(*sample.scenario)))
    return "";
  const std::string place = std::string(lead.substr(0, lead.rfind('.'))) + ".";
  std::vector<const RunStatistic*> levels = sample.over_time();
  // A record is not a statistic, so no warm-up changes it.
  std::erase_if(levels, [](const RunStatistic* level) { return level->aggregate == nullptr; });
  std::ranges::stable_partition(levels,
                                [&](const RunStatistic* level) { return level->name.starts_with(place); });
  levels.resize(std::min(levels.size(), most_examined));
  std::optional<Bias> longest;
  for (const RunStatistic* level : levels) {
    const std::optional<Bias> bias = bias_of(sample, *level);
    if (bias && (!longest || bias->until > longest->until)) longest = bias;
  }
  if (!longest) return "";
  const Scale scale = sample.scale_of(*longest->level);
  return fmt::format(
      "The start still biases the figures{}: the mean of {} is {}, and {} without the start. MSER-5 suggests "
      "a warm-up of {}, as the clock's warmup. "
      "A system that really starts so, such as a shop that opens empty, needs none.",
      sample.scenario == nullptr || sample.scenario->label.empty() ? ""
                                                                   : " with " + brief(sample.scenario->label),
      brief(longest->level->name), scale.show(longest->with_start), scale.show(longest->without),
      run.clock.unit.show(run.clock.unit.times(rounded_up(longest->until))));
}

}  // namespace aggsim::report
