#pragma once

#include <aggsim/simulation.hpp>

#include "coordinator/common/context.hpp"

namespace aggsim::fmu_export {

struct Request {
  std::string model_path;
  Simulation::Options options;  // Those that the manifest keeps.
  std::vector<std::string> further_files;
  std::string fmu_path;
  int version = 3;
};

// Writes a co-simulation FMU of the model, and gives a text on what it holds and what it needs. It first sets
// up a copy of the model from the packed files alone. Throws Simulation::ModelError, Error or Interrupted,
// and has then written nothing.
std::string export_fmu(const Request& request, const coordinator::EngineContext& context);

}  // namespace aggsim::fmu_export
