#pragma once

#include <aggsim/param.hpp>
#include <vector>

// Checks of which parameters a model gives together.
namespace aggsim::library {

// From on_setup: reports a mistake and gives false, unless the model gives exactly one of them.
bool one_is_given(const std::vector<const Parameter*>& parameters);

// From on_setup: reports a mistake if the model gives `parameter` but not `needed`.
void refuse_without(const Parameter& parameter, const Parameter& needed);

}  // namespace aggsim::library
