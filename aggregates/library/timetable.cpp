#include "aggregates/library/timetable.hpp"

#include <fmt/format.h>

#include <aggsim/dates.hpp>
#include <aggsim/text.hpp>
#include <algorithm>

namespace aggsim::library {
namespace {

constexpr Nanoseconds day_ns = Duration(std::chrono::days(1)).ns();

// "2026-01-05" would pass as an expression too, but nobody means 2020 by it.
bool is_date(std::string_view text) {
  const auto three_numbers = [&](char sign) {
    return std::ranges::count(text, sign) == 2 &&
           std::ranges::all_of(text, [&](char c) { return c == sign || (c >= '0' && c <= '9'); });
  };
  const std::string word = lower(text);
  return text.find(':') != std::string_view::npos || word.ends_with(" am") || word.ends_with(" pm") ||
         (text.size() >= 8 && std::ranges::any_of(std::string_view("-/."), three_numbers));
}

Time read_time(std::string_view text, std::string_view formula, const Clock& clock) {
  return is_date(trim(text)) ? time_of_date(text, clock) : Time(parse_duration(formula, clock.unit));
}

}  // namespace

Time time_of_date(std::string_view text, const Clock& clock) {
  const Origin real = parse_origin(text);
  if (!clock.origin || (real.has_date && !clock.origin->has_date)) {
    throw Error(real.has_date ? quote(text) +
                                    " is a date, so the clock needs an origin with a date, like "
                                    "origin: 2026-01-05 08:00"
                              : quote(text) +
                                    " is a time of day, so the clock needs an origin, like origin: "
                                    "08:00; a duration is written like 8 h 30 min");
  }
  Nanoseconds start = clock.origin->since_epoch.ns();
  if (!real.has_date) start = (start % day_ns + day_ns) % day_ns;
  if (real.since_epoch.ns() < start) {
    throw Error(fmt::format("{} is before the clock's origin, {}; set an earlier origin{}", quote(text),
                            real_time(*clock.origin, Time()),
                            real.has_date ? "" : ", or add dates if the times pass midnight"));
  }
  return Time::from_ns(real.since_epoch.ns() - start);
}

std::vector<Time> read_times(const Param<Setting>& list, const Clock& clock) {
  const Setting& given = list();
  std::vector<Time> times;
  for (const Setting& item :
       given.kind == Setting::Kind::list ? std::span(given.items) : std::span(&given, 1)) {
    if (item.kind != Setting::Kind::text) {
      list.refuse(item, "must be a plain list, like [0, 5 min, 1 h]");
      break;
    }
    try {
      const Time time = read_time(item.text, item.formula(), clock);
      if (!times.empty() && time < times.back()) {
        list.refuse(item, fmt::format("is out of order: {} comes after {}; sort the list", quote(item.text),
                                      clock.unit.show(times.back())));
      }
      times.push_back(time);
    } catch (const Error& error) {
      list.refuse(item, fmt::format("has a wrong time: {}", error.what()));
    }
  }
  return times;
}

std::vector<Point> read_points(const Param<Setting>& map, const std::optional<Period>& repeat,
                               const Clock& clock) {
  if (map().kind != Setting::Kind::map || map().items.empty()) {
    map.refuse("must map times to numbers, like {0: 1, 8 h: 2.5}");
    return {};
  }
  std::vector<Point> points;
  for (const Setting& item : map().items) {
    try {
      if (item.kind != Setting::Kind::text) throw Error("one number is needed, not a list or a map");
      const Time time = read_time(item.key, item.key, clock);
      if (repeat && time > repeat->at(1)) throw Error("it lies past \"repeat\"; make that longer");
      points.push_back({time, parse_number(item.formula(), clock.unit), &item});
    } catch (const Error& error) {
      map.refuse(item, fmt::format("is wrong for the time {}: {}", quote(item.key), error.what()));
    }
  }
  std::ranges::sort(points, {}, &Point::time);
  for (std::size_t i = 1; i < points.size(); ++i) {
    if (points[i].time != points[i - 1].time) continue;
    map.refuse(*points[i].setting,
               fmt::format("has one time twice, as {} and {}; remove one", quote(points[i - 1].setting->key),
                           quote(points[i].setting->key)));
  }
  return points;
}

}  // namespace aggsim::library
