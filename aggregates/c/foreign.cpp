#include "aggregates/c/foreign.hpp"

#include <aggsim/expression.hpp>

namespace aggsim::c {

AggregateType Foreign::type_of(const aggsim_type& type) {
  required(type.create, "a type's `create`");
  return {required(type.name, "a type's name"), lasting(type.about),
          [type] { return std::make_unique<Foreign>(type); }};
}

Foreign::Foreign(const aggsim_type& type) {
  try {
    as_handler([&] { type.create(id(), type.data); });
  } catch (...) {
    dismantle();
    throw;
  }
}

void Foreign::dismantle() {
  while (!members.empty()) members.pop_back();
  // There is no run left to fail, so its errors are dropped.
  Callback callback;
  if (const Action& last = hooks[AGGSIM_ON_DESTROY]; last.handler != nullptr) last.handler(last.data);
}

Foreign& Foreign::changing() {
  const Callback* caller = Callback::current();
  if (caller == nullptr || caller->owner != this)
    throw Misuse("only an aggregate's own handlers can change it; the test of a condition cannot");
  return *this;
}

Foreign& Foreign::acting() {
  if (!running)
    throw Misuse("an aggregate can send, schedule and start only from on_start until before on_end");
  return changing();
}

void Foreign::set_hook(int moment, Action action) {
  if (moment < 0 || moment > AGGSIM_ON_DESTROY) throw Misuse("the moment must be one of AGGSIM_ON_...");
  hooks[moment] = action;
}

void Foreign::on_setup() {
  try {
    call(hooks[AGGSIM_ON_SETUP]);
  } catch (const HandlerFailure&) {
    if (missing_value) std::rethrow_exception(missing_value);
    throw;
  }
}

void Foreign::on_start() {
  running = true;
  call(hooks[AGGSIM_ON_START]);
}

void Foreign::on_end() {
  running = false;
  call(hooks[AGGSIM_ON_END]);
}

}  // namespace aggsim::c

using namespace aggsim;
using namespace aggsim::c;

int aggsim_on(aggsim_id self, int moment, aggsim_handler handler, void* data) {
  return guarded(failed, [&] { find<Foreign>(self).changing().set_hook(moment, {handler, data}); });
}

const char* aggsim_name(aggsim_id self) {
  return guarded(no_text, [&] { return find<Foreign>(self).name().c_str(); });
}

int aggsim_warn(aggsim_id self, const char* text) {
  return guarded(failed, [&] { find<Foreign>(self).warn(required(text, "the text")); });
}

aggsim_time aggsim_now(aggsim_id self) {
  return guarded(no_time, [&] { return to_c(find<Foreign>(self).now()); });
}

aggsim_time aggsim_units(aggsim_id self, double units) {
  return guarded(no_time, [&] { return to_c(find<Foreign>(self).unit().times(units)); });
}

aggsim_time aggsim_parse_duration(aggsim_id self, const char* text) {
  return guarded(
      no_time, [&] { return to_c(parse_duration(required(text, "the text"), find<Foreign>(self).unit())); });
}

aggsim_period aggsim_parse_period(aggsim_id self, const char* text) {
  return guarded(no_period,
                 [&] { return to_c(parse_period(required(text, "the text"), find<Foreign>(self).unit())); });
}

int aggsim_quiet_until(aggsim_id self, aggsim_time time) {
  return guarded(failed, [&] { find<Foreign>(self).changing().quiet_until(Time(from_c(time))); });
}
