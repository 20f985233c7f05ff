#pragma once

#include "coordinator/conform/fixture.hpp"
#include "coordinator/conform/trial_result.hpp"

namespace aggsim::coordinator::conform {

// Instances of the type under test, in place of the fixture's one. Ports are numbered through all of them.
struct Arrangement {
  v1::Setup setup;
  v1::Connect links;              // Without its outputs.
  std::vector<TestInput> inputs;  // From outside the host.
  bool reports_inner_links = true;
};

// How one trial differs from the plain one, which has a single window and all outputs linked.
struct TrialOptions {
  enum class Windows {
    whole,
    single_tags,
    uneven,  // They end between tags, and each has an open horizon.
  };

  Windows windows = Windows::whole;
  bool small_byte_budget = false;
  bool small_time_budget = false;
  bool linked = true;
  std::optional<Duration> stop_delay;  // For every output.
  std::uint64_t replication = 0;
  const Arrangement* arrangement = nullptr;  // With one, no output stops the run.
};

// Where an aggregate with that step serves what is due at `tag` (rule 6).
Tag rounded(Tag tag, const Period& step);

// Takes the host from Setup to Results, as a coordinator would, and holds each of its reports to the
// rules. Throws NotTestable if the run is too long to check, and what HostUnderTest throws.
TrialResult run_trial(HostUnderTest& host, const Fixture& fixture, const TrialOptions& trial_options);

}  // namespace aggsim::coordinator::conform
