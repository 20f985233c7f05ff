#include "aggregates/library/types.hpp"

namespace aggsim::library {

std::vector<AggregateType> standard_types() {
  return {
      source_type(),  station_type(), delay_type(), router_type(), assign_type(), tally_type(), pool_type(),
      batch_type(),   split_type(),   join_type(),  gate_type(),   stock_type(),  sink_type(),  table_type(),
      formula_type(), watch_type(),   ode_type(),   reduce_type(), probe_type(),
  };
}

AggregateType standard_type(std::string_view name) {
  for (AggregateType& type : standard_types()) {
    if (type.name == name) return std::move(type);
  }
  throw Error("there is no standard type " + quote(name));
}

}  // namespace aggsim::library
