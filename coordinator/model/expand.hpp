#pragma once

#include "coordinator/model/instance.hpp"

namespace aggsim::coordinator {

// Gives the model its aggregates and links, each in an order that does not depend on how the files list
// them. `step` is the model's. Throws TooLarge.
void expand(const Instance& top, const std::optional<Period>& step, ModelFiles& files, Model& model);

}  // namespace aggsim::coordinator
