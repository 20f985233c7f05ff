#include <aggsim/error.hpp>
#include <aggsim/random_stream.hpp>
#include <boost/random/exponential_distribution.hpp>
#include <catch2/catch.hpp>
#include <cmath>
#include <functional>
#include <set>

using namespace aggsim;

namespace {

void check_moments(const char* law, double mean, double sd,
                   const std::function<double(RandomStream&)>& draw) {
  constexpr int draws = 40'000;
  RandomStream stream(1, 0, "test", law);
  double sum = 0;
  double squares = 0;
  for (int i = 0; i < draws; ++i) {
    const double deviation = draw(stream) - mean;
    sum += deviation;
    squares += deviation * deviation;
  }
  INFO(law);
  CHECK(std::fabs(sum / draws) < 5 * sd / std::sqrt(draws));
  CHECK(std::sqrt(squares / draws) == Approx(sd).epsilon(0.04));
}

}  // namespace

// Published results depend on these. A library upgrade that changes them must not pass unseen.
TEST_CASE("the draws of a stream stay as they are", "[random]") {
  RandomStream stream(1, 0, "door", "interval");
  CHECK(stream() == 0x98a5bc4962e3778dU);
  CHECK(stream.uniform_int(1, 1000) == 562);
  CHECK(stream.exponential(1) == Approx(3.1093683297).epsilon(1e-9));
  CHECK(stream.normal(0, 1) == Approx(-1.3960674079).epsilon(1e-9));
  CHECK(stream.gamma(2.5, 1) == Approx(1.6320226181).epsilon(1e-9));
  CHECK(stream.poisson(100) == 89);
}

TEST_CASE("an exponential draw is Boost's, and takes as many words", "[random]") {
  RandomStream stream(1, 0, "desk", "service");
  RandomStream twin = stream;
  int differences = 0;
  for (int i = 0; i < 200'000; ++i)
    differences += stream.exponential(0.8) != 0.8 * boost::random::exponential_distribution<>()(twin) ? 1 : 0;
  CHECK(differences == 0);
  CHECK(stream() == twin());
}

TEST_CASE("each part of the key gives another stream", "[random]") {
  const std::string long_name(48, 'a');
  std::vector<RandomStream> streams{
      {1, 0, "ab", "c"},           {2, 0, "ab", "c"},          {1, 1, "ab", "c"}, {0, 1, "ab", "c"},
      {1, 0, "a", "bc"},           {1, 0, "c", "ab"},          {1, 0, "abc", ""}, {1, 0, long_name, ""},
      {1, 0, long_name + "b", ""}, {1, 0, long_name + "c", ""}};
  std::set<std::uint64_t> drawn;
  for (RandomStream& stream : streams) {
    for (int i = 0; i < 10; ++i) drawn.insert(stream());
  }
  CHECK(drawn.size() == streams.size() * 10);
}

TEST_CASE("each distribution has the mean and spread of its law", "[random]") {
  check_moments("uniform", 4, 4 / std::sqrt(12), [](auto& s) { return s.uniform(2, 6); });
  check_moments("uniform_int", 3.5, 1.7078, [](auto& s) { return static_cast<double>(s.uniform_int(1, 6)); });
  check_moments("exponential", 0.8, 0.8, [](auto& s) { return s.exponential(0.8); });
  check_moments("normal", -1, 3, [](auto& s) { return s.normal(-1, 3); });
  check_moments("lognormal", 10, 4, [](auto& s) { return s.lognormal(10, 4); });
  check_moments("triangular", 3, 1.0801, [](auto& s) { return s.triangular(1, 2, 6); });
  check_moments("erlang", 8, 4, [](auto& s) { return s.erlang(4, 8); });
  check_moments("gamma", 1.5, 2.1213, [](auto& s) { return s.gamma(0.5, 3); });
  check_moments("weibull", 2.6587, 1.3898, [](auto& s) { return s.weibull(2, 3); });
  check_moments("few", 4, 2, [](auto& s) { return s.poisson(4); });
  check_moments("many", 1e10, 1e5, [](auto& s) { return s.poisson(1e10); });
  check_moments("choose", 1.5, 0.8660,
                [](auto& s) { return static_cast<double>(s.choose(std::array{1.0, 0.0, 3.0, 0.0})); });
}

TEST_CASE("a law with no spread gives its one value", "[random]") {
  RandomStream stream;
  CHECK(stream.uniform(2, 2) == 2);
  CHECK(stream.normal(2, 0) == 2);
  CHECK(stream.lognormal(2, 0) == 2);
  CHECK(stream.triangular(2, 2, 2) == 2);
  CHECK(stream.exponential(0) == 0);
  CHECK(stream.poisson(0) == 0);
}

TEST_CASE("a distribution refuses arguments outside its domain by name", "[random]") {
  RandomStream stream;
  CHECK_THROWS_WITH(stream.exponential(NAN), Catch::Contains("exponential"));
  CHECK_THROWS_WITH(stream.uniform(0, INFINITY), Catch::Contains("uniform"));
  CHECK_THROWS_WITH(stream.lognormal(0, 1), Catch::Contains("lognormal"));
  CHECK_THROWS_WITH(stream.gamma(0, 1), Catch::Contains("gamma"));
  CHECK_THROWS_WITH(stream.weibull(1, -1), Catch::Contains("weibull"));
  CHECK_THROWS_WITH(stream.poisson(1e300), Catch::Contains("poisson"));
  CHECK_THROWS_AS(stream.choose({}), Error);
}
