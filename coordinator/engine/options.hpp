#pragma once

#include <aggsim/simulation.hpp>

#include "coordinator/binding/run_options.hpp"
#include "coordinator/hosts/host_spec.hpp"
#include "coordinator/model/model.hpp"

// From the options of aggsim::Simulation to those of the coordinator. All here throws ModelError.
namespace aggsim::coordinator {

LaunchOptions launch_options_for(const aggsim::Simulation::Options& options);
RunOptions run_options_for(const aggsim::Simulation::Options& options);

// `text` is null for a file. The mistakes of a model that could be read at all go into `mistakes`.
Model load_driven_model(const std::string& path, std::shared_ptr<const std::string> text,
                        const aggsim::Simulation::Options& options, Mistakes& mistakes);

[[noreturn]] void throw_mistakes(const Mistakes& mistakes);

}  // namespace aggsim::coordinator
