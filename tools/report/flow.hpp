#pragma once

#include "tools/report/graphviz.hpp"
#include "tools/report/html.hpp"
#include "tools/report/sample.hpp"

namespace aggsim::report {

// The model's graph with flows and utilisation, or the reason why there is none. `graphviz` is made on first
// use.
Html flow_graph(const Sample& sample, std::optional<Graphviz>& graphviz, std::size_t bytes);

}  // namespace aggsim::report
