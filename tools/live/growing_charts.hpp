#pragma once

#include "coordinator/results/json_writer.hpp"
#include "tools/live/shown_run.hpp"

namespace aggsim::live {

// Adds to a list the charts of an aggregate's levels and real outputs: all, or only the one that says most.
void write_charts(const ShownRun& run, std::uint32_t aggregate, bool only_main,
                  coordinator::JsonWriter& json);

}  // namespace aggsim::live
