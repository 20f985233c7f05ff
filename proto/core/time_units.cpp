#include <aggsim/error.hpp>
#include <aggsim/text.hpp>
#include <aggsim/time_units.hpp>
#include <algorithm>
#include <array>

namespace aggsim {
namespace {

using namespace std::chrono_literals;

struct UnitNames {
  Duration length;
  std::array<std::string_view, 6> names;
};

constexpr std::array<UnitNames, 8> units{{
    {1min, {"min", "mins", "minute", "minutes"}},
    {1s, {"s", "sec", "secs", "second", "seconds"}},
    {1h, {"h", "hr", "hrs", "hour", "hours"}},
    {24h, {"d", "day", "days"}},
    {168h, {"week", "weeks"}},
    {1ms, {"ms", "millisecond", "milliseconds"}},
    {1us, {"us", "\u00b5s", "\u03bcs", "microsecond", "microseconds"}},
    {1ns, {"ns", "nanosecond", "nanoseconds"}},
}};

}  // namespace

std::optional<Duration> unit_named(std::string_view word) {
  for (const UnitNames& unit : units) {
    if (!word.empty() && std::ranges::count(unit.names, word) > 0) return unit.length;
  }
  return std::nullopt;
}

std::string suggest_unit(std::string_view word) {
  if (word == "m") return suggest("min", {"min"});
  std::vector<std::string> names;
  for (const UnitNames& unit : units) {
    std::ranges::for_each(unit.names, [&](std::string_view name) {
      // Any single letter is one edit away from "s", "h" and "d".
      if (name.size() > 1 ? word.size() > 1 : name == lower(word)) names.emplace_back(name);
    });
  }
  std::string nearest = suggest(word, names);
  if (nearest.ends_with('?')) return nearest;
  return "; the units are ns, us, ms, s, min, h, d and week";
}

}  // namespace aggsim
