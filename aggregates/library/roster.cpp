#include "aggregates/library/roster.hpp"

#include <aggsim/dates.hpp>
#include <aggsim/error.hpp>
#include <algorithm>

#include "aggregates/library/roster_span.hpp"

namespace aggsim::library {
namespace {

constexpr Duration one_day = std::chrono::hours(24);
constexpr std::size_t most_dated_spans = 1'000'000;
// A day's steps depend on the day before, so the weekly pattern has shown itself in full after so many.
constexpr std::int64_t days_of_a_pattern = 8;

}  // namespace

void Roster::add(std::string_view span, std::int64_t count) {
  const RosterSpan read = RosterSpan::parse(span);
  if ((read.dates || read.weekdays.any()) && !origin.has_date)
    throw Error("it names a day, so the clock needs an origin with a date, like origin: 2026-01-05 08:00");
  cached_day.reset();
  if (read.dates) {
    dated_spans += static_cast<std::size_t>(read.dates->last - read.dates->first + 1);
    if (dated_spans > most_dated_spans)
      throw Error("a roster's dates may cover at most 1,000,000 days in all");
    for (std::int64_t day = read.dates->first; day <= read.dates->last; ++day)
      dated[day].push_back({read.start, read.end, count});
    return;
  }
  for (std::size_t day = 0; day < weekly.size(); ++day) {
    if (read.weekdays.none() || read.weekdays[day]) weekly[day].push_back({read.start, read.end, count});
  }
}

const std::vector<Roster::Span>& Roster::spans_of(std::int64_t day) const {
  if (const auto found = dated.find(day); found != dated.end()) return found->second;
  return weekly[static_cast<std::size_t>(DayAndTime({one_day * day}, Time()).weekday() - 1)];
}

const std::vector<Roster::Step>& Roster::steps_of(std::int64_t day) const {
  if (cached_day == day) return cached_steps;
  std::map<Duration, std::int64_t> changes{{Duration(), 0}};
  for (const std::int64_t earlier : {0, 1}) {
    for (const Span& span : spans_of(day - earlier)) {
      changes[std::max(Duration(), span.start - one_day * earlier)] += span.count;
      changes[std::max(Duration(), span.end - one_day * earlier)] -= span.count;
    }
  }
  cached_steps.clear();
  std::int64_t sum = 0;
  for (const auto& [time, change] : changes) {
    sum += change;
    if (time < one_day) cached_steps.push_back({time, std::max<std::int64_t>(sum, 0)});
  }
  cached_day = day;
  return cached_steps;
}

std::int64_t Roster::at(Time time) const {
  const DayAndTime real(origin, time);
  return std::prev(std::ranges::upper_bound(steps_of(real.day), real.time, {}, &Step::time))->value;
}

std::optional<Time> Roster::next_change(Time time) const {
  const DayAndTime from(origin, time);
  const std::int64_t value = at(time);
  std::int64_t plain_days = 0;
  for (std::int64_t day = from.day;; ++day) {
    const std::vector<Step>& steps = steps_of(day);
    const auto first =
        day == from.day ? std::ranges::upper_bound(steps, from.time, {}, &Step::time) : steps.begin();
    const auto change =
        std::find_if(first, steps.end(), [&](const Step& step) { return step.value != value; });
    if (change != steps.end()) return time + (one_day * (day - from.day) + change->time - from.time);
    plain_days = dated.contains(day) ? 0 : plain_days + 1;
    if (plain_days <= days_of_a_pattern) continue;
    const auto next_date = dated.upper_bound(day);
    if (next_date == dated.end()) return std::nullopt;
    day = next_date->first - 1;
  }
}

std::int64_t Roster::most_from(Time time) const {
  const DayAndTime from(origin, time);
  std::int64_t most = at(time);
  const auto look_at = [&](std::int64_t day) {
    for (const Step& step : steps_of(day)) {
      if (day > from.day || (day == from.day && step.time > from.time)) most = std::max(most, step.value);
    }
  };
  look_at(from.day);
  std::int64_t last = from.day;
  for (auto date = dated.lower_bound(from.day); date != dated.end(); ++date) {
    last = date->first;
    look_at(last);
    look_at(last + 1);
  }
  for (std::int64_t later = 1; later <= days_of_a_pattern; ++later) look_at(last + later);
  return most;
}

}  // namespace aggsim::library
