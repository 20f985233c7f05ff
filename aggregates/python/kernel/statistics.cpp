// Counts, tallies and levels.
#include "aggregates/python/kernel/member.hpp"
#include "aggregates/python/kernel/module.hpp"
#include "aggregates/python/kernel/times.hpp"

namespace aggsim::python {
namespace {

template <auto declare>
aggsim_id declare_statistic(Member& statistic, Text name, Text about) {
  return present(declare(statistic.home().id, name, about));
}

void add_to_count(Member& count, PyObject* amount) {
  checked(aggsim_add(count.id(), amount != nullptr ? real_of(amount) : 1));
}

void add_to_tally(Member& tally, PyObject* value) {
  checked(is<DurationValue>(value) ? aggsim_add_duration(tally.id(), to_c(cast<DurationValue>(value)))
                                   : aggsim_add(tally.id(), real_of(value)));
}

void add_to_level(Member& level, double change) { checked(aggsim_add(level.id(), change)); }
void set_level(Member& level, double value) { checked(aggsim_set(level.id(), value)); }
double level_value(Member& level) { return checked(aggsim_value(level.id())); }
Ref count_value(Member& count) { return own(PyLong_FromDouble(level_value(count))); }

}  // namespace

void add_statistics(Module& module) {
  const char* declaration = "_declare_statistic(name, about)";
  ClassBuilder("aggsim._kernel.Count", "", class_of<Member>)
      .method<&declare_statistic<&aggsim_count>>(declaration)
      .method<&add_to_count>("add(amount=1)")
      .property<&count_value>("value")
      .add_to(module);
  ClassBuilder("aggsim._kernel.Tally", "", class_of<Member>)
      .method<&declare_statistic<&aggsim_tally>>(declaration)
      .method<&add_to_tally>("add(value)")
      .add_to(module);
  ClassBuilder("aggsim._kernel.Level", "", class_of<Member>)
      .method<&declare_statistic<&aggsim_level>>(declaration)
      .method<&add_to_level>("add(change)")
      .method<&set_level>("set(value)")
      .property<&level_value>("value")
      .add_to(module);
}

}  // namespace aggsim::python
