#include <fmt/format.h>

#include <aggsim/statistics.hpp>

#include "aggregates/sdk/kernel/level_history.hpp"
#include "aggregates/sdk/kernel/node.hpp"
#include "aggregates/sdk/kernel/quantile_sketch.hpp"

namespace aggsim {
namespace {

// Up to this many values are stored individually, so that the quantiles of a small sample are exact.
constexpr std::size_t exact_values = 256;
// After that they go into the sketch in batches, which keeps a large model within the processor's cache.
constexpr std::size_t values_a_batch = 32;

}  // namespace

Statistic::Statistic(Aggregate* aggregate, Symbol name, const char* about)
    : owner(aggregate),
      member_label(owner->node().shared({.name = name, .about = about})),
      place(static_cast<std::uint32_t>(owner->node().statistics.size())) {
  owner->node().statistics.push_back(this);
}

Statistic::~Statistic() {
  std::vector<Statistic*>& all = owner->node().statistics;
  all[place] = nullptr;
  while (!all.empty() && all.back() == nullptr) all.pop_back();
}

void Statistic::set_unit(Symbol unit) { member_label = owner->node().shared({name(), unit, about()}); }

void Statistic::refuse(double not_finite) const {
  throw Error(fmt::format("the statistic {} was given {}, which is not a finite number", quote(name().str()),
                          not_finite));
}

Figures Count::figures() const { return {.kind = Figures::Kind::count, .count = total}; }

Tally::Tally(Aggregate* aggregate, Symbol name, const char* about) : Statistic(aggregate, name, about) {}

Tally::~Tally() = default;

void Tally::keep_when_full(double value) {
  make_room();
  recent.push_back(value);
}

void Tally::make_room() {
  if (!earlier && recent.size() < exact_values)
    return recent.reserve(std::clamp<std::size_t>(4 * recent.size(), 4, exact_values));
  if (!earlier) earlier = std::make_unique<kernel::QuantileSketch>();
  earlier->add(recent);
  recent.clear();
  if (recent.capacity() == values_a_batch) return;
  recent.shrink_to_fit();
  recent.reserve(values_a_batch);
}

Figures Tally::figures() const {
  const bool with_histogram = owner->node().settings.series_rows > 0;
  Figures result = earlier ? earlier->figures(recent, with_histogram)
                           : kernel::QuantileSketch().figures(recent, with_histogram);
  result.of_durations = of_durations;
  return result;
}

void Tally::clear(Time) {
  recent.clear();
  earlier.reset();
}

Level::Level(Aggregate* aggregate, Symbol name, const char* about)
    : Statistic(aggregate, name, about), since(aggregate->now()) {
  const kernel::RunSettings& settings = owner->node().settings;
  const bool has_trend = settings.trend_rows > 0 && names_queue(name.str());
  if (settings.series_rows == 0 && !has_trend) return;
  series = std::make_unique<kernel::LevelHistory>();
  if (settings.series_rows > 0) series->shown.emplace(settings.series_rows);
  if (has_trend) series->trend.emplace(settings.trend_rows);
  extend_series(to_double(since.ns()));
}

Level::~Level() = default;

void Level::keep_detail() {
  if (series && series->shown && !owner->node().started)
    series->shown.emplace(owner->node().settings.detailed_rows);
}

void Level::extend_series(double length) {
  if (length > 0) series->add(length, current);
}

Figures Level::figures() const {
  const double open_length = to_double((owner->now() - since).ns());
  Sums all = sums;
  all.add(current, weight * open_length);
  Figures result{.kind = Figures::Kind::level, .last = current};
  if (all.weights > 0) {
    result.mean = std::clamp(all.area / all.weights, all.low, all.high);
    result.min = all.low;
    result.max = all.high;
  }
  if (series) {
    kernel::LevelHistory whole = *series;
    if (open_length > 0) whole.add(open_length, current);
    if (whole.shown) result.series = whole.shown->stretches(owner->unit());
    if (whole.trend) result.trend = whole.trend->stretches(owner->unit());
  }
  return result;
}

void Level::clear(Time time) {
  account_until(time);
  sums = {};
}

}  // namespace aggsim
