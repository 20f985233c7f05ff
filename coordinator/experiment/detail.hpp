#pragma once

#include "coordinator/binding/run_options.hpp"
#include "coordinator/experiment/estimates.hpp"

// How much is gathered for a report, so that its size is bounded whatever the model.
namespace aggsim::coordinator {

// How many scenarios, from the first, keep a run with series and histograms.
std::size_t sampled_scenarios(const std::vector<ScenarioResult>& scenarios);

// The options for a run that is tested for growing queues.
RunOptions with_trends(RunOptions options, const Model& model);

// The options for one of `samples` such runs.
RunOptions with_series(RunOptions options, const Model& model, std::size_t samples = 1);

// The options for a later replication of one of those scenarios, of which only profiles are kept.
RunOptions with_profiles(RunOptions options, const Model& model, std::size_t samples);
std::size_t profile_parts(const Model& model, std::size_t samples);

}  // namespace aggsim::coordinator
