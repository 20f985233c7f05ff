/* A step of co-simulation: the classic Runge-Kutta method, with located events. */
#include <math.h>

#include "instance.h"

/* An importer that counts whole nanoseconds cannot name the time of an event more closely. */
static const double importer_resolution = 1e-9;

/* Moves the time and the inputs, by their slopes or by asking the importer. */
static void move_inputs(Instance* self, const Values* start, double time) {
  State* now = &self->now;
  now->values.time = time;
  if (!self->interpolates || now->mode == FAILED) return;
  for (int slot = 0; slot < SLOTS; ++slot) {
    if (now->slope[slot] != 0)
      now->values.slot[slot] = start->slot[slot] + now->slope[slot] * (time - start->time);
  }
  if (self->importer.intermediate_update == NULL) return;
  bool return_requested = false;
  double return_time = 0;
  now->mode = INTERMEDIATE;
  self->importer.intermediate_update(self->importer.environment, time, /*set_requested=*/true,
                                     /*get_allowed=*/false, /*step_finished=*/false,
                                     /*can_return_early=*/false, &return_requested, &return_time);
  if (now->mode != FAILED) now->mode = STEP;
}

static void runge_kutta(Instance* self, const Values* start, double end) {
  static const double reach[] = {0, 0.5, 0.5, 1}, weight[] = {1, 2, 2, 1};
  const double length = end - start->time;
  double* x = self->now.values.slot;
  double sum[SLOTS] = {0};
  for (int stage = 0; stage < 4; ++stage) {
    for (size_t i = 0; i < self->state_count; ++i) {
      const unsigned slot = self->state_slot[i];
      x[slot] = start->slot[slot] + (stage > 0 ? length * reach[stage] * x[self->rate_slot[i]] : 0);
    }
    move_inputs(self, start, stage < 3 ? start->time + length * reach[stage] : end);
    calculate(self);
    for (size_t i = 0; i < self->state_count; ++i) sum[i] += weight[stage] * x[self->rate_slot[i]];
  }
  for (size_t i = 0; i < self->state_count; ++i)
    x[self->state_slot[i]] = start->slot[self->state_slot[i]] + length * sum[i] / 6;
  calculate(self);
}

static bool has_crossed(const Instance* self, const Values* start) {
  const unsigned slot = self->indicator_slot;
  return self->indicator_count > 0 && (start->slot[slot] > 0) != (self->now.values.slot[slot] > 0);
}

/* Goes to `end`, or just past a state event before it. Gives whether an event is then due. */
static bool take_inner_step(Instance* self, double end) {
  calculate(self);
  const Values start = self->now.values;
  runge_kutta(self, &start, end);
  if (!has_crossed(self, &start)) {
    const Values* values = &self->now.values;
    return time_event_is_due(values) || (self->model->has_step_event && self->model->has_step_event(values));
  }
  double before = start.time;
  for (int halving = 0; halving < 50; ++halving) {
    const double middle = (before + end) / 2;
    runge_kutta(self, &start, middle);
    *(has_crossed(self, &start) ? &end : &before) = middle;
  }
  runge_kutta(self, &start, end);
  return true;
}

static double end_of_inner_step(const Instance* self, double end) {
  const Values* values = &self->now.values;
  if (values->next_event < end - rounding_at(end)) end = fmax(values->next_event, values->time);
  if (self->model->inner_step == 0) return end;
  const double steps = ceil((end - values->time) / self->model->inner_step - 1e-6);
  return steps > 1 ? values->time + (end - values->time) / steps : end;
}

static Status check_step(Instance* self, double from, double length) {
  const State* now = &self->now;
  if (now->values.wants_to_stop) return refuse(self, "the FMU has asked to terminate");
  if (now->event_pending) return refuse(self, "the last step asked for event mode, which was not entered");
  if (!(fabs(from - now->values.time) <= rounding_at(from) + now->stopped_at_event * importer_resolution))
    return refuse(self, "the step starts at %.15g, which is not where the last one ended", from);
  if (!(length > 0)) return refuse(self, "the step has the length %g, which is not above 0", length);
  if (self->step_length == 0) self->step_length = length;
  if (!self->variable_step && fabs(length - self->step_length) > rounding_at(from)) {
    return refuse(self,
                  "the step's length changes from %.15g to %.15g, but the FMU does not declare "
                  "canHandleVariableCommunicationStepSize",
                  self->step_length, length);
  }
  return check_stop_time(self, from + length);
}

Status do_step(Instance* self, double from, double length, bool no_earlier_restore) {
  if (check_step(self, from, length) != OK) return ERROR;
  State* now = &self->now;
  if (no_earlier_restore) self->earliest_restore = fmin(from, now->values.time);
  now->values.time = from;
  now->set_since_step = now->stopped_at_event = false;

  const double end = from + length;
  const bool may_return_early = self->early_return && self->importer.early_return_allowed;
  while (now->values.time < end && !now->stopped_at_event) {
    const bool event_is_due = take_inner_step(self, end_of_inner_step(self, end));
    if (now->mode == FAILED) return ERROR;
    if (!event_is_due) continue;
    const bool returns_here = may_return_early || now->values.time == end;
    now->event_pending = returns_here && self->importer.event_mode_used;
    while (!now->event_pending && update_discrete_states(self)) continue;
    now->stopped_at_event = returns_here || now->values.wants_to_stop;
  }
  if (self->overshoots && !now->stopped_at_event) {
    const State at_end = *now;
    now->event_pending = now->stopped_at_event = take_inner_step(self, end + 1e-5);
    if (!now->stopped_at_event) *now = at_end;
  }
  if (self->model->end_step != NULL) self->model->end_step(&now->values);
  return OK;
}
