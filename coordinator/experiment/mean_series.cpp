#include "coordinator/experiment/mean_series.hpp"

#include <cmath>

#include "coordinator/results/summary.hpp"

namespace aggsim::coordinator {
namespace {

double span_of(const RunResult& run) { return run.clock.unit.count(run.clock.until.value_or(run.end)); }

template <class Visit>
void each_level(RunResult& run, const Visit& visit) {
  for (AggregateResult& aggregate : run.aggregates) std::ranges::for_each(aggregate.statistics, visit);
  std::ranges::for_each(run.recorded, visit);
}

}  // namespace

std::vector<float> profile_of(const std::vector<Figures::Stretch>& series, double end, double span,
                              std::size_t parts) {
  const auto edge = [&](std::size_t part) {
    return span * static_cast<double>(part) / static_cast<double>(parts);
  };
  std::vector<float> profile;
  std::size_t first = 0;
  for (std::size_t part = 0; part < parts; ++part) {
    while (first + 1 < series.size() && series[first + 1].start <= edge(part)) ++first;
    double sum = 0;
    double covered = 0;
    for (std::size_t at = first; at < series.size() && series[at].start < edge(part + 1); ++at) {
      const double until = std::min(at + 1 < series.size() ? series[at + 1].start : end, edge(part + 1));
      const double length = std::max(0.0, until - std::max(series[at].start, edge(part)));
      sum += length * series[at].mean;
      covered += length;
    }
    profile.push_back(covered > 0 ? static_cast<float>(sum / covered) : NAN);
  }
  return profile;
}

void add_profiles(RunResult& run, std::size_t parts) {
  const double end = run.clock.unit.count(run.end);
  const double span = span_of(run);
  each_level(run, [&](NamedFigures& level) {
    if (!level.profile.empty() || level.figures.series.empty() || span <= 0) return;
    level.profile = profile_of(level.figures.series, end, span, parts);
    // Many levels never move, and a profile is saved with each run.
    if (std::ranges::count(level.profile, level.profile.front()) == std::ssize(level.profile))
      level.profile.resize(1);
  });
  run.profile_parts = run.profile_parts > 0 ? run.profile_parts : parts;
}

void drop_series(RunResult& run) {
  each_level(run, [](NamedFigures& level) {
    level.figures.series = {};
    level.figures.histogram = {};
  });
}

void SeriesAverage::add(const RunResult& run) {
  if (run.profile_parts == 0 || span_of(run) <= 0) return;
  if (part_count == 0) {
    end = span_of(run);
    part_count = run.profile_parts;
  }
  for (const AggregateResult* aggregate : in_reading_order(run)) {
    for (const NamedFigures& level : aggregate->statistics) {
      if (!level.profile.empty()) add(aggregate->name + "." + level.name, level, run);
    }
  }
  for (const NamedFigures& signal : run.recorded) {
    if (!signal.profile.empty()) add(signal.name, signal, run);
  }
}

void SeriesAverage::add(const std::string& name, const NamedFigures& level, const RunResult& run) {
  const auto [place, is_new] = places.try_emplace(name, all.size());
  if (is_new) all.push_back({name, level.figures.unit, std::vector<Mean>(part_count)});
  std::vector<float> profile = level.profile;
  if (const double span = span_of(run); span != end || profile.size() != part_count) {
    std::vector<Figures::Stretch> steps;
    steps.reserve(profile.size() + 1);
    for (const float value : profile)
      steps.push_back(
          {.start = span * static_cast<double>(steps.size()) / static_cast<double>(profile.size()),
           .mean = value});
    // Once nothing is left to do, a level keeps its last value.
    const bool stays = run.ending == Ending::idle && level.figures.last;
    if (stays) steps.push_back({.start = span, .mean = level.figures.last.value_or(0)});
    profile = profile_of(steps, stays ? end : span, end, part_count);
  }
  for (std::size_t part = 0; part < part_count; ++part) {
    if (std::isfinite(profile[part])) all[place->second].parts[part].add(profile[part]);
  }
}

std::vector<MeanSeries> SeriesAverage::means() const {
  std::vector<MeanSeries> found;
  for (const Sums& sums : all) {
    MeanSeries series{sums.name, end, {}, sums.unit};
    for (const Mean& part : sums.parts) {
      const Estimate estimate = part.estimate();
      const double mean = estimate.estimate.value_or(NAN);
      series.parts.push_back({estimate.n, mean, estimate.high.value_or(NAN) - mean});
    }
    if (std::ranges::any_of(series.parts, [](const MeanSeries::Part& part) { return part.n > 1; }))
      found.push_back(std::move(series));
  }
  return found;
}

}  // namespace aggsim::coordinator
