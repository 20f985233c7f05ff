#include <fmt/format.h>

#include <aggsim/statistics.hpp>

#include "aggregates/sdk/kernel/node.hpp"
#include "aggregates/sdk/kernel/series.hpp"
#include "aggregates/sdk/kernel/spread.hpp"

namespace aggsim {
namespace {

[[noreturn]] void not_finite(const Statistic& statistic, double value) {
  throw Error(fmt::format("the statistic {} was given {}, which is not a finite number",
                          quote(statistic.name().str()), value));
}

}  // namespace

Statistic::Statistic(Aggregate* aggregate, Symbol name, const char* about)
    : owner(aggregate), statistic_name(name), description(about), place(owner->node().statistics.size()) {
  owner->node().statistics.push_back(this);
}

Statistic::~Statistic() {
  std::vector<Statistic*>& all = owner->node().statistics;
  all[place] = nullptr;
  while (!all.empty() && all.back() == nullptr) all.pop_back();
}

Figures Count::figures() const { return {.kind = Figures::Kind::count, .count = total}; }

Tally::Tally(Aggregate* aggregate, Symbol name, const char* about) : Statistic(aggregate, name, about) {}

Tally::~Tally() = default;

void Tally::make_room_for(double value) {
  if (!std::isfinite(value)) not_finite(*this, value);
  if (!earlier) earlier = std::make_unique<kernel::Spread>();
  earlier->add(recent);
  recent.clear();
}

Figures Tally::figures() const {
  const bool with_histogram = owner->node().settings.series_rows > 0;
  Figures result =
      earlier ? earlier->figures(recent, with_histogram) : kernel::Spread().figures(recent, with_histogram);
  result.of_durations = of_durations;
  return result;
}

void Tally::clear(Time) {
  recent.clear();
  earlier.reset();
}

Level::Level(Aggregate* aggregate, Symbol name, const char* about)
    : Statistic(aggregate, name, about), since(aggregate->now()) {
  if (const std::uint32_t rows = owner->node().settings.series_rows; rows > 0) {
    series = std::make_unique<kernel::Series>(rows);
    if (since > Time()) series->add(to_double(since.ns()), 0);
  }
}

Level::~Level() = default;

void Level::keep_detail() {
  if (series && !owner->node().started) {
    series = std::make_unique<kernel::Series>(owner->node().settings.detailed_rows);
  }
}

inline void Level::Sums::add(double value, double weighted_time) {
  if (weighted_time == 0) return;
  area += value * weighted_time;
  weights += weighted_time;
  low = std::min(low, value);
  high = std::max(high, value);
}

inline void Level::account_until(Time time) {
  if (time <= since) return;
  const double length = to_double((time - since).ns());
  since = time;
  sums.add(current, weight * length);
  if (series) series->add(length, current);
}

void Level::set(double value, double new_weight) {
  if (!std::isfinite(value)) not_finite(*this, value);
  account_until(owner->now());
  current = value;
  weight = new_weight;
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
    kernel::Series whole = *series;
    if (open_length > 0) whole.add(open_length, current);
    result.series = whole.stretches(owner->unit());
  }
  return result;
}

void Level::clear(Time time) {
  account_until(time);
  sums = {};
}

}  // namespace aggsim
