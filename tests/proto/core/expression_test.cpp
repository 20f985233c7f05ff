#include <aggsim/error.hpp>
#include <aggsim/expression.hpp>
#include <catch2/catch.hpp>
#include <cmath>
#include <map>

using namespace aggsim;
using namespace std::chrono_literals;
using Catch::Contains;

namespace {

const Unit minute(1min);

struct Shop final : Scope {
  Value lookup(Symbol name) const override {
    const auto found = values.find(name.str());
    return found == values.end() ? Scope::lookup(name) : found->second;
  }
  double now() const override { return 90; }
  RandomStream& random() const override { return stream; }

  std::map<std::string, Value> values{{"x", 3}, {"zero", 0}, {"kind", "gold"}, {"вес", 7}, {"h", 2}};
  mutable RandomStream stream{1, 0, "shop", "test"};
};

Value value_of(std::string_view text) { return Expression::parse(text, minute).evaluate(Shop()); }
double number_of(std::string_view text) { return Expression::parse(text, minute).number(Shop()); }

void check_numbers(std::initializer_list<std::pair<const char*, double>> cases) {
  for (const auto& [text, expected] : cases) {
    INFO(text);
    CHECK(number_of(text) == expected);
  }
}

void check_refusals(std::initializer_list<std::pair<const char*, const char*>> cases) {
  for (const auto& [text, advice] : cases) {
    INFO(text);
    CHECK_THROWS_WITH(Expression::parse(text, minute), Contains(advice));
  }
}

std::string repeated(std::string_view part, int times) {
  std::string text;
  for (int i = 0; i < times; ++i) text += part;
  return text;
}

}  // namespace

TEST_CASE("operators bind as in mathematics", "[expression]") {
  check_numbers({{"1 + 2 * x", 7},
                 {"(1 + 2) * x", 9},
                 {"10 - x - 2", 5},
                 {"12 / x / 2", 2},
                 {"-x^2", -9},
                 {"2^x^2", 512},
                 {"2^-1", 0.5},
                 {"--x", 3},
                 {".5e1", 5},
                 {"not x > 4", 1},
                 {"1 or 0 and 0", 1},
                 {"x and 5", 1},
                 {"x + 1 >= 4", 1},
                 {"x != 3", 0},
                 {"true + False", 1}});
}

TEST_CASE("a remainder has the sign of its divisor", "[expression]") {
  check_numbers({{"-1 % x", 2}, {"-1 % 3", 2}, {"7 % -x", -2}, {"5.5 % 2", 1.5}, {"now % 1 h", 30}});
  CHECK(!std::signbit(number_of("-6 % x")));
}

TEST_CASE("functions give their usual values", "[expression]") {
  check_numbers({{"min(5, x, 4)", 3},
                 {"max(x, 8)", 8},
                 {"abs(-x)", 3},
                 {"floor(-x / 2)", -2},
                 {"ceil(x / 2)", 2},
                 {"round(x / 2)", 2},
                 {"sqrt(x * x)", 3},
                 {"exp(zero)", 1},
                 {"log(x - 2)", 0},
                 {"sin(zero)", 0},
                 {"cos(pi())", -1},
                 {"tan(zero)", 0},
                 {"floor(0.3 / 0.1)", 3},
                 {"ceil(1.1 * 10)", 11},
                 {"вес + 1", 8}});
  CHECK(std::isnan(number_of("max(sqrt(-x), 1)")));
  CHECK(std::isnan(number_of("min(1, sqrt(-x))")));
}

TEST_CASE("a duration is a number of clock units", "[expression]") {
  check_numbers({{"90 s", 1.5},
                 {"1.5h", 90},
                 {"2 hours", 120},
                 {"1 week", 10080},
                 {"1 h 30 min", 90},
                 {"1h30min", 90},
                 {"-1 h 30 min", -90},
                 {"(2 + 1) min", 3},
                 {"(1) h (30) min", 90},
                 {"x h", 180},
                 {"h h", 120},
                 {"min(1 min, 30 s)", 0.5},
                 {"30 / 1 h", 0.5},
                 {"30/1h", 0.5},
                 {"(1/2) h", 30},
                 {"1/2 min", 0.5},
                 {"6\u00a0s", 0.1},
                 {"60000000 \u00b5s", 1}});
}

TEST_CASE("a long duration is exact to the nanosecond", "[expression]") {
  CHECK(parse_duration("100 d + 1 ns", minute) == Duration(2400h) + Duration(1ns));
  CHECK(parse_duration("365001 d", minute) == Duration(24h) * 365001);
  CHECK(parse_duration("0.1", {}) == Duration(100ms));
}

TEST_CASE("a fraction of a unit is a duration only where nothing else can be meant", "[expression]") {
  CHECK(parse_period("1/60 s", minute).at(60) == Time(1s));
  CHECK(parse_duration("3/2 h", minute) == Duration(90min));
  check_refusals({{"exponential(1/2 h)", "(1/2) h"}});
}

TEST_CASE("a number equals the double that the same digits give elsewhere", "[expression]") {
  for (int i = 0; i < 20'000; ++i) {
    const std::string digits = "0." + std::to_string(1'000'003 + i * 7);
    if (parse_number(digits) != std::stod(digits)) FAIL(digits);
  }
}

TEST_CASE("texts are compared and chosen, but not added", "[expression]") {
  check_numbers({{"kind == 'gold'", 1},
                 {"kind != 'gold'", 0},
                 {"kind < 'iron'", 1},
                 {"kind == 3", 0},
                 {"x != 'gold'", 1}});
  CHECK(value_of("if(x > 2, kind, 0)") == Value("gold"));
  CHECK(value_of("'it''s'") == Value("it's"));
  CHECK(value_of("discrete('a', 0, 'b', x)") == Value("b"));
  CHECK_THROWS_WITH(number_of("kind + 1"), Contains("\"kind\" is the text \"gold\""));
  CHECK_THROWS_WITH(number_of("kind < 1"), Contains("a number is needed"));
  check_refusals({{"'a' + 1", "a number is needed"}});
}

TEST_CASE("and, or and if evaluate only what they need", "[expression]") {
  check_numbers({{"zero and missing", 0},
                 {"x or missing", 1},
                 {"if(x, 1, missing)", 1},
                 {"if(zero, missing, 2)", 2},
                 {"discrete(missing, 0, 4, 1)", 4}});
  CHECK_THROWS_WITH(number_of("x and missing"), Contains("missing"));
  CHECK_THROWS_WITH(number_of("if(zero / zero, 1, 2)"), Contains("has no value"));
}

TEST_CASE("a constant condition switches off a part that would be wrong", "[expression]") {
  const Expression off = Expression::parse("if((0) > 0, lognormal((0), 1), 5)", minute);
  CHECK(off.constant() == 5);
  CHECK(!off.is_random());
}

TEST_CASE("an expression says what it depends on", "[expression]") {
  const Expression mixed = Expression::parse("x * x + zero + now + uniform(0, 1)", minute);
  CHECK(std::vector(mixed.names().begin(), mixed.names().end()) == std::vector<Symbol>{"x", "zero"});
  CHECK(mixed.uses_now());
  CHECK(mixed.is_random());
  CHECK(!mixed.constant());
  CHECK(Expression::parse("max(2, 3) * 1 h", minute).constant() == 180);
  CHECK(Expression().constant() == 0);
}

TEST_CASE("draws come from the scope's stream, from left to right", "[expression]") {
  RandomStream stream = Shop().stream;
  const double first = stream.exponential(0.8);
  const double second = stream.normal(3, 1);
  CHECK(number_of("exponential(0.8) - normal(x, 1)") == first - second);
}

TEST_CASE("discrete draws the same with constant and with computed weights", "[expression]") {
  const Expression fixed = Expression::parse("discrete(1, 3, 2, 0, 3, 1, 4, 0)", minute);
  const Expression computed = Expression::parse("discrete(1, x, 2, zero, 3, 1, 4, 0)", minute);
  const Shop one;
  const Shop other;
  std::map<double, int> seen;
  for (int i = 0; i < 4000; ++i) {
    const double drawn = fixed.number(one);
    if (drawn != computed.number(other)) FAIL("draw " << i);
    ++seen[drawn];
  }
  CHECK(seen.size() == 2);
  CHECK(seen[1] == Approx(3000).margin(140));
}

TEST_CASE("a distribution's bad constant argument is found before any draw", "[expression]") {
  check_refusals({{"exponential(-1)", "mean of exponential"},
                  {"uniform(2, 1)", "lower one first"},
                  {"normal(x, -1)", "standard deviation"},
                  {"triangular(1, 7, 6)", "mode"},
                  {"triangular(5, x, 1)", "lower one first"},
                  {"erlang(2.5, x)", "whole number"},
                  {"uniform_int(1.5, 3)", "whole numbers"},
                  {"discrete(1, 0, 2, 0)", "total weight"},
                  {"discrete(1, x, 2, -1)", "0 or more"},
                  {"discrete(1, 2, 3)", "no weight"}});
  CHECK_NOTHROW(Expression::parse("uniform(x, -5) + triangular(x, 9, x)", minute));
  CHECK_THROWS_WITH(number_of("exponential(-x)"), Contains("not -3"));
}

TEST_CASE("a mistake in the text gets its place and its remedy", "[expression]") {
  check_refusals({{"вес = 3", "at character 5 of \"вес = 3\": unexpected \"=\"; write \"==\""},
                  {"a && b", "write \"and\""},
                  {"a AND b", "did you mean \"and\""},
                  {"!a", "write \"not\""},
                  {"2 ** 3", "\"^\""},
                  {"1,5", "write a point"},
                  {"exponential(0,8)", "write a point"},
                  {"exponental(1)", "did you mean \"exponential\""},
                  {"5 minuts", "did you mean \"minute"},
                  {"5 m", "did you mean \"min\""},
                  {"2 years", "the units are"},
                  {"2x", "needs \"*\""},
                  {"uniform(1)", "write uniform(low, high)"},
                  {"uniform(1", "never closed"},
                  {"1)", "never opened"},
                  {"1 +", "at the end"},
                  {"'gold", "never closed"},
                  {"\"gold\"", "single quotes"},
                  {"gold card", "single quotes"},
                  {"1 < x < 3", "chained"},
                  {"8:30", "8 h 30 min"},
                  {"50%", "0.5"},
                  {"1 h 30", "needs its unit"},
                  {"(5 min) min", "already has a unit"},
                  {"1e999", "too large"},
                  {" ", "empty"},
                  {"caf\xe9", "UTF-8"}});
}

TEST_CASE("length and nesting have limits above real use", "[expression]") {
  CHECK(number_of(repeated("(", 100) + "x" + repeated(")", 100)) == 3);
  CHECK(number_of(repeated("x + ", 1000) + "0") == 3000);
  CHECK_THROWS_WITH(number_of(repeated("(", 50'000)), Contains("nested"));
  CHECK_THROWS_WITH(number_of(repeated("-", 50'000) + "1"), Contains("nested"));
  CHECK_THROWS_WITH(number_of(repeated("x+", 40'000) + "1"), Contains("operations in a row"));
  CHECK_THROWS_WITH(number_of(repeated("1+", 60'000) + "1"), Contains("longer than"));
}

TEST_CASE("any run of tokens is evaluated or refused with an Error", "[expression]") {
  const std::vector<std::string> parts{"1",     "0",   "2.5", "x",        "kind",      "'a'", "(",  ")",
                                       ",",     "+",   "-",   "/",        "^",         "<",   "==", " and ",
                                       " not ", " h ", "if(", "uniform(", "discrete(", "min", " ",  "now"};
  RandomStream stream(7, 0, "", "");
  int evaluated = 0;
  for (int i = 0; i < 20'000; ++i) {
    std::string text;
    for (auto n = stream.uniform_int(1, 8); n > 0; --n) text += parts[stream() % parts.size()];
    try {
      value_of(text);
      ++evaluated;
    } catch (const Error& error) {
      if (std::string_view(error.what()).empty()) FAIL(text);
    }
  }
  CHECK(evaluated > 500);
}

TEST_CASE("a fixed value must be constant and in range", "[expression]") {
  CHECK_THROWS_WITH(parse_number("barbers"), Contains("$barbers"));
  CHECK_THROWS_WITH(parse_number("uniform(0, 1)"), Contains("random"));
  CHECK_THROWS_WITH(parse_number("'a'"), Contains("text"));
  CHECK_THROWS_WITH(parse_number("1 / 0"), Contains("finite"));
  CHECK_THROWS_WITH(parse_duration("-1 s", minute), Contains("negative"));
  CHECK_THROWS_WITH(parse_duration("1e30", minute), Contains("end of model time"));
  CHECK_THROWS_WITH(parse_period("0", minute), Contains("at least 1 ns"));
}
