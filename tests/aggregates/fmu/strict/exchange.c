/* The calls of model exchange. */
#include <math.h>

#include "instance.h"

/* The standard lets an importer whose clock is coarser go "slightly further" than a time event. */
static const double tolerated_lateness = 1e-6;

Status set_time(Instance* self, double time) {
  if (!(time + rounding_at(time) >= self->now.earliest_time)) {
    return refuse(self, "%.15g is before %.15g, the start, the last event or the last completed step but one",
                  time, self->now.earliest_time);
  }
  if (check_stop_time(self, time) != OK) return ERROR;
  self->now.values.time = time;
  return OK;
}

Status complete_integrator_step(Instance* self, bool no_earlier_restore) {
  State* now = &self->now;
  if (now->event_pending) return refuse(self, "the last step asked for event mode, which was not entered");
  if (now->values.time > now->values.next_event + tolerated_lateness)
    return refuse(self, "the step has passed the time event at %.15g", now->values.next_event);
  now->earliest_time = fmax(now->earliest_time, now->last_completed);
  now->last_completed = now->values.time;
  if (no_earlier_restore) self->earliest_restore = now->values.time;
  now->event_pending = self->model->has_step_event != NULL && self->model->has_step_event(&now->values);
  return OK;
}

static Status check_size(Instance* self, size_t size, size_t needed) {
  return size == needed ? OK : refuse(self, "the vector has %zu elements, and not %zu", needed, size);
}

static Status get_slots(Instance* self, const unsigned* slots, size_t count, double* values, size_t size) {
  if (check_size(self, size, count) != OK) return ERROR;
  calculate(self);
  for (size_t i = 0; i < size; ++i) values[i] = self->now.values.slot[slots[i]];
  return OK;
}

Status set_states(Instance* self, const double* states, size_t size) {
  if (check_size(self, size, self->state_count) != OK) return ERROR;
  for (size_t i = 0; i < size; ++i) self->now.values.slot[self->state_slot[i]] = states[i];
  return OK;
}

Status get_states(Instance* self, double* states, size_t size) {
  return get_slots(self, self->state_slot, self->state_count, states, size);
}

Status get_rates(Instance* self, double* rates, size_t size) {
  return get_slots(self, self->rate_slot, self->state_count, rates, size);
}

Status get_indicators(Instance* self, double* indicators, size_t size) {
  return get_slots(self, &self->indicator_slot, self->indicator_count, indicators, size);
}

Status get_nominals(Instance* self, double* nominals, size_t size) {
  if (check_size(self, size, self->state_count) != OK) return ERROR;
  for (size_t i = 0; i < size; ++i) nominals[i] = self->nominal;
  return OK;
}
