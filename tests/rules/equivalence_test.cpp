#include <catch2/catch.hpp>
#include <cstdlib>

#include "tests/rules/random_model.hpp"

using namespace rules;

// AGGSIM_RANDOM_MODELS asks for more of them, after a change to the kernel or the synchronisation.
TEST_CASE("any grouping, budgets and order of replies give the trace of a plain sequential simulator") {
  const char* asked = std::getenv("AGGSIM_RANDOM_MODELS");
  const std::uint64_t models = asked != nullptr ? std::stoull(asked) : 1500;
  std::uint64_t signals = 0;
  std::uint64_t stopped = 0;
  for (std::uint64_t seed = 0; seed < models; ++seed) {
    const Model model = random_model(seed);
    const Outcome expected = run_sequentially(model);
    signals += expected.trace.size();
    stopped += expected.stopped ? 1 : 0;
    for (std::uint64_t placement = 3 * seed; placement < 3 * seed + 3; ++placement) {
      CAPTURE(seed, placement);
      const Outcome outcome = run_in_windows(model, placement);
      REQUIRE((outcome.trace == expected.trace));
      REQUIRE(outcome.digests == expected.digests);
      REQUIRE((outcome.end == expected.end));
      REQUIRE(outcome.stopped == expected.stopped);
    }
  }
  // The models must be lively enough for their agreement to mean something.
  CHECK(signals > 30 * models);
  CHECK(stopped > models / 10);
}
