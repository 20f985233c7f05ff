#pragma once

#include "coordinator/ssp/context.hpp"
#include "coordinator/ssp/system.hpp"

namespace aggsim::coordinator::ssp {

// Adds the <Connectors> of a system or of an FMU.
void read_connectors(const Node& node, const UnitTable& units, Element& element, Context& context);
// Those of a component that stands for a system, which has its own already.
void match_connectors(const Node& node, const UnitTable& units, Element& system, Context& context);
// Adds the <Connections> of a system whose elements are all there.
void read_connections(const Node& node, Element& system, Context& context);

// Makes it if the system's file has not declared it.
Connector& connector_for(const FmuVariable& variable, Element& component);

}  // namespace aggsim::coordinator::ssp
