#include "coordinator/binding/units.hpp"

#include <catch2/catch.hpp>
#include <numbers>

namespace aggsim::coordinator {
namespace {

using Catch::Contains;
using std::numbers::pi;

TEST_CASE("units convert as FMUs and engineers spell them", "[units]") {
  const auto [from, to, one] = GENERATE(table<std::string, std::string, double>({
      {"deg", "rad", pi / 180},
      {"°", "deg", 1},
      {"rev/min", "rad/s", pi / 30},
      {"rpm", "r/min", 1},
      {"deg/s", "rev/min", 1 / 6.0},
      {"1/min", "Hz", 1 / 60.0},
      {"kN.m", "Nm", 1000},
      {"N*m", "N·m", 1},
      {"m/s2", "cm/s^2", 100},
      {"m/s²", "m.s-2", 1},
      {"°C", "K", 274.15},
      {"degRk", "K", 5 / 9.0},
      {"degC/s", "K/min", 60},
      {"J/(kg.K)", "kJ/(kg.degC)", 1e-3},
      {"bar", "kPa", 100},
      {"l/min", "m3/h", 0.06},
      {"kWh", "MJ", 3.6},
      {"J/kWh", "1", 1 / 3.6e6},
      {"mAh", "C", 3.6},
      {"mph", "kph", 1.609344},
      {"%", "1", 0.01},
      {"pu", "%", 100},
      {"-", "%", 100},
      {" km / h ", "m/s", 1 / 3.6},
      {"kOhm", "Ohm", 1000},
      {"kvar", "VA", 1000},
  }));
  CAPTURE(from, to);
  CHECK(convert_units(from, to)(1) == Approx(one).epsilon(1e-12));
  CHECK(convert_units(to, from)(one) == Approx(1).epsilon(1e-12));
}

TEST_CASE("round factors are exact", "[units]") {
  CHECK(convert_units("degC", "degF")(100) == 212);
  CHECK(convert_units("L", "mL")(1) == 1000);
  CHECK_FALSE(convert_units("J", "N.m").changes());
}

TEST_CASE("a port without a unit, or with the same one, gets the value as it is", "[units]") {
  CHECK_FALSE(convert_units("", "km").changes());
  CHECK_FALSE(convert_units("km", " ").changes());
  CHECK_FALSE(convert_units("widgets", "widgets ").changes());
}

TEST_CASE("a definition overrules a name", "[units]") {
  CHECK(convert_units("pallet = 25 kg", "t")(40) == Approx(1));
  CHECK(convert_units("Hz = 6.283185307179586 s^-1 rad^1", "rad/s")(1) == Approx(2 * pi));
  CHECK(convert_units("C = (1 K^1) @ 273.15", "K")(1) == Approx(274.15));
  CHECK(convert_units("ton = 1000 kg", "ton = 500 kg")(1) == 2);
  CHECK(convert_units("degF = (degF).(1)", "K")(9) == Approx(5));
  CHECK_FALSE(convert_units("C = (1 K^1) @ 273.15", "C").changes());
  CHECK_FALSE(convert_units("rad/s = 1 s^-1", "rad/s = 1 s^-1 rad^1").changes());
}

TEST_CASE("a frequency is not taken for an angular speed", "[units]") {
  CHECK_THROWS_WITH(convert_units("Hz", "rad/s"), Contains("only one has an angle"));
  CHECK_THROWS_WITH(convert_units("rpm", "1/min"), Contains("only one has an angle"));
  CHECK_THROWS_WITH(convert_units("deg", "%"), Contains("only one has an angle"));
}

TEST_CASE("units that measure different things are refused", "[units]") {
  CHECK_THROWS_WITH(convert_units("m", "s"), Contains(R"("m" cannot be converted to "s")"));
  CHECK_THROWS_WITH(convert_units("s", "Hz"), Contains("cannot be converted"));
  CHECK_THROWS_WITH(convert_units("lg(re 1 mW)", "W"), Contains("cannot be converted"));
  CHECK_THROWS_WITH(convert_units("C", "K"), Contains("C is the coulomb"));
  CHECK_THROWS_WITH(convert_units("degC", "F"), Contains("F is the farad"));
}

TEST_CASE("what is no unit is refused", "[units]") {
  const std::string text =
      GENERATE(as<std::string>(), "metrez", "m/", "x =", "m\ns", "0 m", std::string(9999, '('));
  CHECK_THROWS_WITH(convert_units(text, "m"), Contains("is unknown"));
}

}  // namespace
}  // namespace aggsim::coordinator
