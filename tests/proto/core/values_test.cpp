#include <aggsim/dates.hpp>
#include <aggsim/error.hpp>
#include <aggsim/setting.hpp>
#include <aggsim/symbol.hpp>
#include <aggsim/text.hpp>
#include <aggsim/value.hpp>
#include <catch2/catch.hpp>
#include <cmath>

using namespace aggsim;
using namespace std::chrono_literals;
using Catch::Contains;

namespace {

std::string reread(std::string_view text, Time later = {}) { return real_time(parse_origin(text), later); }

}  // namespace

TEST_CASE("a duration is rounded to the nearest nanosecond", "[time]") {
  CHECK(Duration(0.1s).ns() == 100'000'000);
  CHECK(Duration::nearest(1.6L).ns() == 2);
  CHECK(Unit(1min).times(1.0 / 3) == Duration(20s));
  CHECK(Unit(1min).times(1e9) == Duration(1min) * 1'000'000'000);
  CHECK_THROWS_AS(Unit().times(NAN), Error);
  CHECK_THROWS_AS(Unit().times(1e19), Error);
}

TEST_CASE("tags are ordered by time and then by microstep", "[time]") {
  const Tag tag(Time(1s), 7);
  CHECK(tag.after({}) == Tag(Time(1s), 8));
  CHECK(tag.after(2s) == Tag(Time(3s), 0));
  CHECK(Tag(Time(1s), UINT32_MAX) < Tag::end_of(1s));
  CHECK(!Tag(Time::from_ns(max_nanoseconds)).after(Duration::from_ns(max_nanoseconds)).is_never());
}

TEST_CASE("steps lie at multiples of the unrounded period", "[time]") {
  const Period frame = Period::from_ns(1e9L / 60);
  CHECK(frame.at(1).ns() == 16'666'667);
  CHECK(frame.at(Nanoseconds{60} * 86'400) == Time(24h));
  for (int k = 0; k < 200; ++k) {
    CHECK(frame.first_from(frame.at(k)) == k);
    CHECK(frame.first_from(frame.at(k) + 1ns) == k + 1);
  }
  CHECK_THROWS_AS(Period::from_ns(0.4L), Error);
}

TEST_CASE("a unit shows durations in its own name", "[time]") {
  CHECK(Unit(1min).name() == "min");
  CHECK(Unit(15min).name() == "15 min");
  CHECK(Unit(1min).show(Duration(90s)) == "1.5 min");
}

TEST_CASE("a date is read as people write it", "[dates]") {
  const char* text = GENERATE(
      "2026-01-25 20:05", "2026-01-25T20:05:00", "2026-01-25T20:05:00.000Z", "2026/1/25 8:05 PM",
      "25.01.2026 20:05", "25. 1. 2026, 20:05", "25/01/2026 20:05", "1/25/2026 8:05:00\u202fpm",
      "25-Jan-2026 20:05", "January 25, 2026 at 8:05 p.m.", "Sun, 25 Jan 2026 20:05", " 2026.01.25  20:05 ");
  INFO(text);
  CHECK(reread(text) == "2026-01-25T20:05:00");
}

TEST_CASE("a date or a time of day may stand alone", "[dates]") {
  CHECK(reread("2026-01-05") == "2026-01-05T00:00:00");
  CHECK(reread("03/03/2026") == "2026-03-03T00:00:00");
  CHECK(reread("8:03") == "08:03:00");
  CHECK(reread("12 am") == "00:00:00");
  CHECK(reread("12:30 PM") == "12:30:00");
  CHECK(reread("8:03:20,25") == "08:03:20.25");
  CHECK(!parse_origin("8:03").has_date);
}

TEST_CASE("a date that can be read two ways is refused with both", "[dates]") {
  CHECK_THROWS_WITH(parse_origin("03/04/2026 8:00"), Contains("2026-04-03 or 2026-03-04"));
}

TEST_CASE("what is no date is refused with an example", "[dates]") {
  const char* text = GENERATE("", "soon", "2026-02-30", "13/01/26", "20260105", "2026-01-05 x", "8", "8:00 x",
                              "2026-01", "5 Jan", "pm 8");
  INFO(text);
  CHECK_THROWS_WITH(parse_origin(text), Contains("2026-01-05 08:00"));
}

TEST_CASE("an impossible time of day and a time zone are refused", "[dates]") {
  CHECK_THROWS_WITH(parse_origin("25:00"), Contains("not a time of day"));
  CHECK_THROWS_WITH(parse_origin("8:60"), Contains("not a time of day"));
  CHECK_THROWS_WITH(parse_origin("13:00 pm"), Contains("not a time of day"));
  CHECK_THROWS_WITH(parse_origin("2026-01-05T08:00+01:00"), Contains("time zone"));
}

TEST_CASE("real time follows the calendar for any length of run", "[dates]") {
  CHECK(reread("2024-02-28 23:00", 2h) == "2024-02-29T01:00:00");
  CHECK(reread("1969-12-31 23:00", 30min) == "1969-12-31T23:30:00");
  CHECK(reread("8:00", 56h) == "16:00:00 +2 d");
  CHECK(reread("2026-01-05", Time(Duration(24h) * 146'097 * 1000)) == "402026-01-05T00:00:00");
}

TEST_CASE("a value is a number or a text, never both", "[value]") {
  CHECK(Value(0.1).show() == "0.1");
  CHECK(Value(-0.0).show() == "0");
  CHECK(Value("1") != Value(1));
  CHECK_THROWS_WITH(Value("gold").number(), Contains("\"gold\""));
  CHECK_THROWS_AS(Value(1).text(), Error);
  CHECK_THROWS_WITH(Value("caf\xe9"), Contains("UTF-8"));
}

TEST_CASE("symbols of the same name are equal", "[value]") {
  CHECK(Symbol("need") == Symbol(std::string("ne") + "ed"));
  CHECK(Symbol("need") != Symbol("Need"));
  CHECK(Symbol().str().empty());
}

TEST_CASE("a setting's formula has its parameters in brackets", "[value]") {
  Setting service("service", "1 + 2 * 3");
  CHECK(service.formula() == "1 + 2 * 3");
  service.bracketed = "(1 + 2) * 3";
  CHECK(service.formula() == "(1 + 2) * 3");
  CHECK(Setting::list("times", {"0", "5"}).items.at(1).text == "5");
}

TEST_CASE("a name is letters of any script, digits and underscores", "[text]") {
  for (const char* name : {"desk_2", "близко", "窓口", "काउंटर"}) CHECK(is_name(name));
  for (const char* name : {"", "a b", "a-b", "a.b", "a\u2192b", "\xff"}) CHECK(!is_name(name));
}

TEST_CASE("text is tidied without harm to other scripts", "[text]") {
  CHECK(trim(" \ta b\r\n") == "a b");
  CHECK(lower("TIME Я") == "time Я");
  CHECK(with_plain_spaces("1\u00a0h\u202fя") == "1 h я");
  CHECK(as_utf8("a\xff\xd1") == "a\ufffd\ufffd");
}

TEST_CASE("a message shows a user's text safely and briefly", "[error]") {
  CHECK(quote("a\nb\x1b") == "\"a\\nb\\x1b\"");
  CHECK(quote(std::string(10'000, 'a')).size() < 300);
  CHECK(list_names({"a", "b", "c"}) == "a, b and c");
  CHECK(list_names({"a", "b", "c"}, 2) == "a, b and 1 more");
}

TEST_CASE("a misspelt name gets the nearest valid one, or the choice", "[error]") {
  CHECK(suggest("servise", {"channels", "service"}) == "; did you mean \"service\"?");
  CHECK(suggest("output", {"in", "out"}) == "; did you mean \"out\"?");
  CHECK(suggest("colour", {"in", "out"}) == "; choose from in and out");
  CHECK(suggest("x", {}).empty());
}
