#pragma once

#include <functional>

#include "coordinator/model/instance.hpp"
#include "coordinator/model/links.hpp"

namespace aggsim::coordinator {

// The outputs of each use of a submodel, by its full name.
using SubmodelOutputs = std::map<std::string, OuterPorts::Junctions, std::less<>>;
// The outputs of aggregates that lead to a junction. Throws Error if one does so with a delay.
using FindFeeders = std::function<std::vector<PortRef>(std::uint32_t junction)>;

// Adds the top file's `records` to a model that has its aggregates.
void read_records(const Instance& top, const SubmodelOutputs& submodels, const FindFeeders& feeders,
                  Model& model);

}  // namespace aggsim::coordinator
