#include "aggregates/python/kernel/module.hpp"

using namespace aggsim::python;

PyMODINIT_FUNC PyInit__kernel() {
  static PyModuleDef definition{PyModuleDef_HEAD_INIT, "aggsim._kernel",
                                "The kernel's C interface, and the classes that each event passes through.",
                                -1};
  return guarded([] {
    Ref made = own(PyModule_Create(&definition));
    Module module(made.get());
    // A base class comes before those that derive from it.
    for (const auto add :
         {add_values,     add_errors,  add_times,    add_entity, add_home,   add_aggregate, add_member,
          add_task,       add_wait,    add_carrier,  add_ports,  add_params, add_events,    add_activities,
          add_statistics, add_streams, add_resource, add_stocks, add_loans,  add_host,      add_bench})
      add(module);
    return made;
  });
}
