#include "proto/core/expression/functions.hpp"

#include <aggsim/dates.hpp>
#include <cmath>
#include <numbers>

#include "proto/core/expression/parser.hpp"

namespace aggsim::expression {
namespace {

template <auto operation>
Term of_one(const Terms& arguments) {
  return unary(operation, arguments[0]);
}

template <auto operation>
Term of_many(const Terms& arguments) {
  Term result = arguments[0];
  for (std::size_t i = 1; i < arguments.size(); ++i) result = binary(operation, result, arguments[i]);
  return result;
}

constexpr auto least = [](auto a, auto b) { return a < b || std::isnan(a) ? a : b; };
constexpr auto greatest = [](auto a, auto b) { return a > b || std::isnan(a) ? a : b; };
constexpr auto absolute = [](auto x) { return std::fabs(x); };
constexpr auto root = [](auto x) { return std::sqrt(x); };
constexpr auto power_of_e = [](auto x) { return std::exp(x); };
constexpr auto logarithm = [](auto x) { return std::log(x); };
constexpr auto sine = [](auto x) { return std::sin(x); };
constexpr auto cosine = [](auto x) { return std::cos(x); };
constexpr auto tangent = [](auto x) { return std::tan(x); };
// These see a constant as a double, so that an error in its extra digits cannot make floor(0.3 / 0.1) 2.
constexpr auto down = [](auto x) { return std::floor(static_cast<double>(x)); };
constexpr auto up = [](auto x) { return std::ceil(static_cast<double>(x)); };
constexpr auto nearest = [](auto x) { return std::round(static_cast<double>(x)); };

enum class CalendarPart { hour, weekday };

template <CalendarPart part>
Term of_calendar(const Terms&, Context& context) {
  struct Reading final : Node {
    Reading(Unit clock_unit, Origin clock_origin) : origin(clock_origin), unit(clock_unit) {}
    double number(const Scope& scope) const override {
      const DayAndTime real(origin, scope.time(unit));
      if (part == CalendarPart::weekday) return real.weekday();
      const std::int64_t hours = static_cast<std::int64_t>(real.time.ns()) / (3600 * nanoseconds_per_second);
      return static_cast<double>(hours);
    }
    Origin origin;
    Unit unit;
  };
  if (!context.origin || (part == CalendarPart::weekday && !context.origin->has_date)) {
    throw Error(part == CalendarPart::hour
                    ? "hour() needs the clock's origin, like origin: 08:00"
                    : "weekday() needs an origin with a date, like origin: 2026-01-05 08:00");
  }
  context.program.uses_calendar = true;
  return computed(std::make_shared<Reading>(context.unit, *context.origin), {});
}

constexpr Function all_functions[] = {
    {"if(condition, a, b)", 3, 3, [](const Terms& given) { return choice(given[0], given[1], given[2]); }},
    {"min(a, b, ...)", 2, Function::any, of_many<least>},
    {"max(a, b, ...)", 2, Function::any, of_many<greatest>},
    {"abs(x)", 1, 1, of_one<absolute>},
    {"floor(x)", 1, 1, of_one<down>},
    {"ceil(x)", 1, 1, of_one<up>},
    {"round(x)", 1, 1, of_one<nearest>},
    {"sqrt(x)", 1, 1, of_one<root>},
    {"exp(x)", 1, 1, of_one<power_of_e>},
    {"log(x)", 1, 1, of_one<logarithm>},
    {"sin(x)", 1, 1, of_one<sine>},
    {"cos(x)", 1, 1, of_one<cosine>},
    {"tan(x)", 1, 1, of_one<tangent>},
    {"pi()", 0, 0, [](const Terms&) { return constant(std::numbers::pi_v<long double>); }},
    {"default(x, otherwise)", 2, 2, [](const Terms& given) { return with_default(given[0], given[1]); }},
    {"hour()", 0, 0, nullptr, of_calendar<CalendarPart::hour>},
    {"weekday()", 0, 0, nullptr, of_calendar<CalendarPart::weekday>},
};

}  // namespace

std::span<const Function> plain_functions() { return all_functions; }

}  // namespace aggsim::expression
