#pragma once

#include "coordinator/experiment/estimates.hpp"
#include "coordinator/simulation/simulation.hpp"

// A model's `outputs`, and the figures that they and its goal name. They are computed after a run, so saved
// runs serve for any outputs.
namespace aggsim::coordinator {

// The statistics that the model's runs will have, with no values. Throws as Simulation::preview does.
RunResult preview_statistics(const Model& model, const RunOptions& options, Simulation& simulation,
                             Mistakes& mistakes);

// Whether `check_figures` has anything to check. Only a run waits for an attached aggregate.
bool names_figures(const Model& model);
// Adds a mistake for each figure of an output or of the goal that `preview` lacks.
void check_figures(const Model& model, const RunResult& preview, Mistakes& mistakes);

// Fills in RunResult::outputs. One that cannot be computed is null, with a warning.
void compute_outputs(const Model& model, RunResult& run);

// Of each class that an output or the goal names, and that is not among the `statistics`.
std::vector<std::string> absent_class_warnings(const Model& model, const std::set<std::string>& statistics);

// Computes the outputs of a single run, with their warnings.
void add_outputs(const Model& model, RunResult& run);

}  // namespace aggsim::coordinator
