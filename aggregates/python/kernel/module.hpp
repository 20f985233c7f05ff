#pragma once

#include "aggregates/python/kernel/binding.hpp"

// The parts of the module aggsim._kernel, each from the source file of its name. _kernel.pyi has their types.
namespace aggsim::python {

void add_values(Module& module);
void add_errors(Module& module);
void add_times(Module& module);
void add_entity(Module& module);
void add_home(Module& module);
void add_aggregate(Module& module);
void add_member(Module& module);
void add_task(Module& module);
void add_wait(Module& module);
void add_carrier(Module& module);
void add_ports(Module& module);
void add_params(Module& module);
void add_events(Module& module);
void add_activities(Module& module);
void add_statistics(Module& module);
void add_streams(Module& module);
void add_resource(Module& module);
void add_stocks(Module& module);
void add_loans(Module& module);
void add_host(Module& module);
void add_bench(Module& module);

}  // namespace aggsim::python
