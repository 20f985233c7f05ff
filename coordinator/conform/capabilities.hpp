#pragma once

#include "coordinator/conform/trial.hpp"

// The checks that take several trials, each of which says what to expect of another.
namespace aggsim::coordinator::conform {

// Makes a trial, in a process that is as good as new.
using TrialRunner = std::function<TrialResult(const TrialOptions&)>;

// Both throw CheckFailed, NotTestable if the type cannot be tried in this way, and what the runner throws.
void check_fixed_step(const Fixture& fixture, const TrialRunner& run);
void check_group(const Fixture& fixture, const TrialRunner& run);

}  // namespace aggsim::coordinator::conform
