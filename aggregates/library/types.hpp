#pragma once

#include <aggsim/serve.hpp>
#include <vector>

namespace aggsim::library {

// The standard types but `fmu` and `solver`, in the order in which `aggsim describe` lists them.
std::vector<AggregateType> standard_types();

// The one of that name, for a Bench. Throws Error if there is none.
AggregateType standard_type(std::string_view name);

// Each is defined in the file or folder of its name.
AggregateType source_type();
AggregateType station_type();
AggregateType delay_type();
AggregateType router_type();
AggregateType assign_type();
AggregateType tally_type();
AggregateType pool_type();
AggregateType batch_type();
AggregateType split_type();
AggregateType join_type();
AggregateType gate_type();
AggregateType stock_type();
AggregateType sink_type();
AggregateType table_type();
AggregateType formula_type();
AggregateType watch_type();
AggregateType ode_type();
AggregateType reduce_type();
AggregateType probe_type();

}  // namespace aggsim::library
