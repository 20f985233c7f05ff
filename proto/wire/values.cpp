#include <aggsim/error.hpp>
#include <aggsim/text.hpp>

#include "proto/core/fields.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::wire {
namespace {

constexpr int numbers_a_stretch = 4;

Time reachable(Time time) {
  if (time.ns() > max_nanoseconds) impossible_time();
  return time;
}

}  // namespace

void write(Duration duration, v1::Time& message) {
  const SplitTime split(duration.ns());
  message.set_seconds(split.seconds);
  message.set_nanos(split.nanos);
}

Time read(const v1::Time& message) { return reachable(join_time(message.seconds(), message.nanos())); }

void write(Tag tag, v1::Tag& message) {
  tag = std::min(tag, Tag::never());
  const SplitTime split(tag.time().ns());
  message.set_seconds(split.seconds);
  message.set_nanos(split.nanos);
  message.set_microstep(tag.microstep());
}

Tag read(const v1::Tag& message) {
  return std::min(Tag(join_time(message.seconds(), message.nanos()), message.microstep()), Tag::never());
}

void write(Period period, v1::Period& message) {
  write(period.whole(), *message.mutable_whole());
  message.set_fraction(period.fraction());
}

Period read(const v1::Period& message) { return {read(message.whole()).since_start(), message.fraction()}; }

void write(const Clock& clock, v1::Clock& message) {
  write(clock.unit.one(), *message.mutable_unit());
  if (clock.origin) {
    const Nanoseconds ns = clock.origin->since_epoch.ns();
    const Nanoseconds nanos = (ns % nanoseconds_per_second + nanoseconds_per_second) % nanoseconds_per_second;
    message.set_origin_seconds(static_cast<std::int64_t>((ns - nanos) / nanoseconds_per_second));
    message.set_origin_nanos(static_cast<std::uint32_t>(nanos));
    message.set_origin_has_date(clock.origin->has_date);
  }
  if (clock.until) write(*clock.until, *message.mutable_until());
  write(clock.warmup, *message.mutable_warmup());
  message.set_max_microsteps(clock.max_microsteps);
}

Clock read(const v1::Clock& message) {
  Clock clock{.unit = Unit(read(message.unit()).since_start()),
              .warmup = read(message.warmup()),
              .max_microsteps = message.max_microsteps()};
  if (message.has_origin_seconds()) {
    clock.origin = {
        Duration(std::chrono::seconds(message.origin_seconds())) + Duration::from_ns(message.origin_nanos()),
        message.origin_has_date()};
  }
  if (message.has_until()) clock.until = read(message.until());
  return clock;
}

void write(const Setting& setting, v1::Setting& message) {
  message.set_kind(static_cast<v1::Setting::Kind>(setting.kind));
  if (!setting.key.empty()) message.set_key(as_utf8(setting.key));
  if (!setting.text.empty()) message.set_text(as_utf8(setting.text));
  if (!setting.bracketed.empty()) message.set_bracketed(as_utf8(setting.bracketed));
  for (const Setting& item : setting.items) write(item, *message.add_items());
  message.set_line(setting.line);
  if (!setting.folder.empty()) message.set_folder(setting.folder);
}

Setting read(const v1::Setting& message) {
  Setting setting(message.key(), message.text());
  setting.kind = static_cast<Setting::Kind>(message.kind());
  setting.bracketed = message.bracketed();
  for (const v1::Setting& item : message.items()) setting.items.push_back(read(item));
  setting.line = static_cast<int>(message.line());
  setting.folder = message.folder();
  return setting;
}

void write(const Figures& figures, v1::Statistic& message) {
  message.set_kind(static_cast<v1::Statistic::Kind>(figures.kind));
  message.set_count(figures.count);
  if (figures.mean) message.set_mean(*figures.mean);
  if (figures.stddev) message.set_stddev(*figures.stddev);
  if (figures.min) message.set_min(*figures.min);
  if (figures.max) message.set_max(*figures.max);
  if (figures.p50) message.set_p50(*figures.p50);
  if (figures.p95) message.set_p95(*figures.p95);
  if (figures.last) message.set_last(*figures.last);
  message.set_of_durations(figures.of_durations);
  if (!figures.unit.empty()) message.set_unit(figures.unit);
  message.set_bars_start(figures.histogram.start);
  message.set_bars_width(figures.histogram.width);
  message.mutable_bars()->Add(figures.histogram.counts.begin(), figures.histogram.counts.end());
  const auto flatten = [](const std::vector<Figures::Stretch>& rows, auto& numbers) {
    for (const Figures::Stretch& row : rows) {
      for (const double number : {row.start, row.min, row.mean, row.max}) numbers.Add(number);
    }
  };
  flatten(figures.series, *message.mutable_series());
  flatten(figures.trend, *message.mutable_trend());
}

Figures read(const v1::Statistic& message) {
  if (!v1::Statistic::Kind_IsValid(message.kind()) || message.series_size() % numbers_a_stretch != 0 ||
      message.trend_size() % numbers_a_stretch != 0) {
    throw Error("the statistic " + quote(message.name()) + " is of no known kind, or has a broken series");
  }
  const auto figure = [](bool present, double value) {
    return present ? std::optional(value) : std::nullopt;
  };
  Figures figures{.kind = static_cast<Figures::Kind>(message.kind()),
                  .count = message.count(),
                  .mean = figure(message.has_mean(), message.mean()),
                  .min = figure(message.has_min(), message.min()),
                  .max = figure(message.has_max(), message.max()),
                  .stddev = figure(message.has_stddev(), message.stddev()),
                  .p50 = figure(message.has_p50(), message.p50()),
                  .p95 = figure(message.has_p95(), message.p95()),
                  .last = figure(message.has_last(), message.last()),
                  .of_durations = message.of_durations()};
  figures.histogram = {
      message.bars_start(), message.bars_width(), {message.bars().begin(), message.bars().end()}};
  const auto unflatten = [](const auto& numbers, std::vector<Figures::Stretch>& rows) {
    for (int i = 0; i < numbers.size(); i += numbers_a_stretch)
      rows.push_back({numbers[i], numbers[i + 1], numbers[i + 2], numbers[i + 3]});
  };
  unflatten(message.series(), figures.series);
  unflatten(message.trend(), figures.trend);
  figures.unit = message.unit();
  return figures;
}

}  // namespace aggsim::wire
