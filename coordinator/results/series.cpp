#include "coordinator/results/series.hpp"

#include <fmt/format.h>

#include <aggsim/error.hpp>
#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "coordinator/common/text_format.hpp"

namespace aggsim::coordinator {
namespace {

constexpr std::size_t block_count = 32;
constexpr std::size_t fewest_blocks = 6;
constexpr double least_rise = 8;
constexpr std::size_t most_warnings = 5;

struct Block {
  double middle, mean, min;
};

double slope(const Block& from, const Block& to) { return (to.mean - from.mean) / (to.middle - from.middle); }

std::vector<Block> blocks_of(const Series& series, double from, double to) {
  const Series coarse = coarsen(series, from, to, block_count);
  std::vector<Block> blocks;
  blocks.reserve(coarse.size());
  for (std::size_t at = 0; at < coarse.size(); ++at) {
    const double end = at + 1 < coarse.size() ? coarse[at + 1].start : to;
    blocks.push_back({(coarse[at].start + end) / 2, coarse[at].mean, coarse[at].min});
  }
  return blocks;
}

// The standard deviation of the whole rise, for a random walk with steps like these.
double rise_by_chance(std::span<const Block> blocks) {
  const double drift = slope(blocks.front(), blocks.back());
  double squares = 0;
  for (std::size_t at = 1; at < blocks.size(); ++at) {
    const double surprise = slope(blocks[at - 1], blocks[at]) - drift;
    squares += surprise * surprise * (blocks[at].middle - blocks[at - 1].middle);
  }
  // Steps between the means of blocks have two thirds of the variance of the walk's own.
  const double variance = 1.5 * squares / static_cast<double>(blocks.size() - 2);
  return std::sqrt(variance * (blocks.back().middle - blocks.front().middle));
}

// A stable queue drifts down, so at worst it wanders like a random walk with no drift. That is the hypothesis
// to reject. The bar is higher with few blocks, as Student's t is, and with many queues to try.
std::optional<double> growth_rate(std::span<const Block> blocks, std::size_t queues) {
  if (blocks.size() < fewest_blocks) return std::nullopt;
  const double rise = blocks.back().mean - blocks.front().mean;
  const double bar = std::sqrt(3.5 * 3.5 + 2 * std::log(static_cast<double>(queues))) +
                     20 / static_cast<double>(blocks.size() - 2);
  if (rise < least_rise || rise < bar * rise_by_chance(blocks)) return std::nullopt;

  const double rate = slope(blocks.front(), blocks.back());
  const auto last_quarter = blocks.last(blocks.size() / 4 + 1);
  const bool levels_off = slope(last_quarter.front(), last_quarter.back()) < rate / 4;
  const bool empties = std::ranges::any_of(last_quarter, [](const Block& block) { return block.min <= 0; });
  return levels_off || empties ? std::nullopt : std::optional(rate);
}

bool turns_away(const AggregateResult& aggregate) {
  return std::ranges::any_of(aggregate.statistics, [](const NamedFigures& statistic) {
    return statistic.name == "rejected" && statistic.figures.count > 0;
  });
}

// A host of release 0.1.0 keeps no trend.
const Series& trend_of(const Figures& figures) {
  return figures.trend.empty() ? figures.series : figures.trend;
}

// In a run that goes on until nothing is left to do, every queue drains once the sources have ended.
Time end_of_arrivals(const RunResult& result) {
  std::optional<Time> last;
  for (const AggregateResult& aggregate : result.aggregates) {
    if (aggregate.type == "source") last = std::max(last.value_or(Time()), aggregate.local_time);
  }
  return result.ending == Ending::idle && last ? *last : result.end;
}

}  // namespace

Series coarsen(const Series& series, double from, double to, std::size_t parts) {
  const double width = (to - from) / static_cast<double>(parts);
  Series result;
  double joinable_before = from;
  for (std::size_t at = 0; at < series.size(); ++at) {
    const auto& [written_start, min, mean, max] = series[at];
    const double start = std::max(written_start, from);
    const double end = at + 1 < series.size() ? std::min(series[at + 1].start, to) : to;
    if (end <= start) continue;
    if (start >= joinable_before || end - start > width) {
      result.push_back({start, min, mean, max});
      joinable_before = from + (std::floor((start - from) / width) + 1) * width;
      continue;
    }
    Figures::Stretch& last = result.back();
    last.mean += (mean - last.mean) * (end - start) / (end - last.start);
    last.min = std::min(last.min, min);
    last.max = std::max(last.max, max);
  }
  return result;
}

std::string_view last_word(std::string_view statistic) { return statistic.substr(statistic.rfind('.') + 1); }

std::vector<GrowingQueue> growing_queues(const RunResult& result) {
  std::vector<std::pair<const AggregateResult*, const NamedFigures*>> levels;
  for (const AggregateResult& aggregate : result.aggregates) {
    // A delay holds no more than comes within its time, and a queue that is full can grow no further.
    if (aggregate.type == "delay" || turns_away(aggregate)) continue;
    for (const NamedFigures& statistic : aggregate.statistics) {
      if (!trend_of(statistic.figures).empty() && names_queue(statistic.name))
        levels.emplace_back(&aggregate, &statistic);
    }
  }
  const double from = result.clock.unit.count(result.clock.warmup);
  const double to = result.clock.unit.count(end_of_arrivals(result));
  std::vector<GrowingQueue> queues;
  for (const auto& [aggregate, level] : levels) {
    if (const auto rate = growth_rate(blocks_of(trend_of(level->figures), from, to), levels.size()))
      queues.push_back({aggregate->name, level->name, *rate, level->figures.max.value_or(0)});
  }
  std::ranges::stable_sort(queues, std::greater(), &GrowingQueue::rate);
  return queues;
}

void warn_of_growth(RunResult& result) {
  result.growing = growing_queues(result);
  for (AggregateResult& aggregate : result.aggregates) {
    for (NamedFigures& statistic : aggregate.statistics) statistic.figures.trend = Series();
  }
  const std::vector<GrowingQueue>& queues = result.growing;
  std::vector<std::string> warnings;
  for (const GrowingQueue& queue : std::span(queues).first(std::min(queues.size(), most_warnings))) {
    warnings.push_back(
        fmt::format("the queue {}.{} grows without bound: it gained {:.3g} per {}, and reached {}. Its waits "
                    "depend on how "
                    "long the run is; add capacity, or send it less",
                    queue.aggregate, printable(queue.level), queue.rate, result.clock.unit.name(),
                    show_number(queue.reached)));
  }
  if (queues.size() > most_warnings) {
    warnings.push_back(count_of(queues.size() - most_warnings, "more queue grows", "more queues grow") +
                       " without bound");
  }
  result.warnings.insert(result.warnings.begin(), warnings.begin(), warnings.end());
}

std::vector<std::string> thinning_warnings(const std::vector<const RunResult*>& runs) {
  const auto is_joined = [](const Figures::Stretch& stretch) { return stretch.min != stretch.max; };
  std::set<std::string> names;
  for (const RunResult* run : runs) {
    for (const AggregateResult& aggregate : run->aggregates) {
      for (const auto& [name, figures, profile] : aggregate.statistics) {
        if (std::ranges::any_of(figures.series, is_joined))
          names.insert(aggregate.name + "." + printable(name));
      }
    }
  }
  if (names.empty()) return {};
  return {
      fmt::format("the series of {} {} thinned: a row of series.csv gives the mean, least and greatest value "
                  "over its stretch of "
                  "time. The statistics count every change",
                  list_names({names.begin(), names.end()}, 3), names.size() == 1 ? "was" : "were")};
}

}  // namespace aggsim::coordinator
