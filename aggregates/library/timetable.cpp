#include "aggregates/library/timetable.hpp"

#include <fmt/format.h>

#include <aggsim/dates.hpp>
#include <algorithm>

namespace aggsim::library {
namespace {

Time read_time(std::string_view text, std::string_view formula, const Clock& clock) {
  return is_date(text, clock) || is_time_of_week(text) ? time_of_date(text, clock)
                                                       : parse_time(formula, clock);
}

}  // namespace

void TimeParam::assign(const Setting& setting) {
  const Clock& clock = owner->clock();
  if (setting.kind != Setting::Kind::text || !is_date(setting.text, clock)) {
    formula = Formula(owner, setting, name().str());
    if (formula.is_constant()) formula.duration();
    return;
  }
  try {
    date = next_time_of_date(setting.text, clock);
  } catch (const Error& error) {
    refuse(fmt::format("is wrong: {}", error.what()));
  }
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

}  // namespace aggsim::library
