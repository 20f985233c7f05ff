#include "coordinator/conform/capabilities.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::coordinator::conform {

void check_fixed_step(const Fixture& fixture, const TrialRunner& run) {
  // Some of the made-up inputs lie on these steps, and most between them.
  constexpr int steps_in_run = 40;
  const Period step(Duration::from_ns(fixture.options.until.ns() / steps_in_run));
  Arrangement stepped{fixture.setup.setup(), {}, fixture.inputs};
  stepped.setup.add_required(v1::STEPS);
  wire::write(step, *stepped.setup.mutable_aggregates(0)->mutable_step());
  // With one sender, inputs keep their order when they are given at one tag.
  for (TestInput& input : stepped.inputs) input.sender = 1;
  TrialResult whole = run({.arrangement = &stepped});
  const auto expect = [&](const TrialResult& other, const std::string& when) {
    if (const std::string what = difference(whole, other, when); !what.empty())
      throw CheckFailed(Check::steps, what);
  };
  expect(run({.windows = TrialOptions::Windows::single_tags, .arrangement = &stepped}),
         "in windows of one tag");

  for (TestInput& input : stepped.inputs) input.tag = rounded(input.tag, step);
  TrialResult on_steps = run({.arrangement = &stepped});
  on_steps.counts = whole.counts;  // They tell how many inputs were postponed.
  expect(on_steps, "with each input moved to its step");
}

}  // namespace aggsim::coordinator::conform
