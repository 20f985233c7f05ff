#pragma once

#include <aggsim/param.hpp>
#include <aggsim/ports.hpp>

// Mistakes that depend on how the model is linked, which an aggregate cannot know in on_setup. Call each from
// there, and aggsim reports it at the parameter's line if it applies. `why` follows the parameter's name.
namespace aggsim {

void refuse_if_linked(Aggregate& aggregate, const InputPort& input, const Parameter& parameter,
                      std::string_view why);
void refuse_if_unlinked(Aggregate& aggregate, const InputPort& input, const Parameter& parameter,
                        std::string_view why);
// For a parameter that makes events for ever: the model must have `until` or a stop link.
void refuse_if_endless(Aggregate& aggregate, const Parameter& parameter, std::string_view why);

}  // namespace aggsim
