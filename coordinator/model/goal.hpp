#pragma once

#include "coordinator/model/instance.hpp"

namespace aggsim::coordinator {

// Adds the top file's `outputs` and `goal` to a model that has its aggregates. Whether the figures that they
// name exist is for its hosts to say.
void read_outputs_and_goal(const Instance& top, Model& model);

}  // namespace aggsim::coordinator
