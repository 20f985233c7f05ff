/* An instance's life, its modes and its saved states. */
#include "instance.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void tell(const Instance* self, Status status, const char* message) {
  if (self->importer.logger != NULL) self->importer.log(self, status, message);
}

Status refuse(Instance* self, const char* format, ...) {
  char message[512];
  const int used = snprintf(message, sizeof message, "%s at time %.15g: ", self->call, self->now.values.time);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message + used, sizeof message - used, format, arguments);
  va_end(arguments);
  tell(self, ERROR, message);
  self->now.mode = FAILED;
  return ERROR;
}

bool begin_call(Instance* self, const char* call, unsigned modes) {
  static const char* const places[] = {
      "before initialization mode", "in initialization mode", "in event mode",
      "in continuous-time mode",    "in step mode",           "in intermediate update mode",
      "after a discarded step",     "after termination",      "after an error"};
  self->call = call;
  if (modes & (self->importer.exchange ? COSIMULATION_ONLY : EXCHANGE_ONLY)) {
    refuse(self, "the call is not allowed in %s",
           self->importer.exchange ? "model exchange" : "co-simulation");
    return false;
  }
  if (modes & self->now.mode) return true;
  refuse(self, "the call is not allowed %s", places[__builtin_ctz(self->now.mode)]);
  return false;
}

static void find_states(Instance* self) {
  size_t rates = 0;
  for (unsigned slot = 0; slot < SLOTS; ++slot) {
    const Variable* variable = strict_variable(self->model, slot);
    if (variable == NULL) continue;
    for (int i = 0; i == 0 || i < variable->elements; ++i) {
      if (variable->role == STATE) self->state_slot[self->state_count++] = slot + i;
      if (variable->role == RATE) self->rate_slot[rates++] = slot + i;
    }
    if (variable->role == INDICATOR) self->indicator_count = 1, self->indicator_slot = slot;
  }
}

static Status read_token(Instance* self, const char* token) {
  char model[32];
  int version;
  if (token == NULL || sscanf(token, "%31s fmi%d nominal=%lf", model, &version, &self->nominal) != 3 ||
      version != self->importer.version || (self->model = strict_model(model)) == NULL)
    return refuse(self, "the token is not that of the model description");
  if (!strstr(token, self->importer.exchange ? " exchange" : " cosimulation"))
    return refuse(self, "the FMU does not declare this interface");
  self->variable_step = strstr(token, " variable_step");
  self->interpolates = strstr(token, " interpolates");
  self->restores = strstr(token, " restores");
  self->event_mode = strstr(token, " event_mode");
  self->early_return = strstr(token, " early_return");
  self->overshoots = strstr(token, " overshoots");
  if (self->importer.event_mode_used && !self->event_mode)
    return refuse(self, "eventModeUsed is true, but the FMU does not declare hasEventMode");
  return OK;
}

Instance* instantiate(const char* call, const char* name, const char* token, Importer importer) {
  Instance* self = calloc(1, sizeof *self);
  self->importer = importer;
  self->call = call;
  snprintf(self->name, sizeof self->name, "%s", name != NULL ? name : "");
  if ((self->name[0] ? read_token(self, token) : refuse(self, "the instance needs a name")) != OK) {
    free(self);
    return NULL;
  }
  find_states(self);
  reset(self);
  return self;
}

void free_instance(Instance* self) {
  if (self == NULL) return;
  int leaked = 0;
  for (; self->saved != NULL; ++leaked) {
    Saved* next = self->saved->next;
    free(self->saved);
    self->saved = next;
  }
  if (leaked > 0) {
    char message[80];
    snprintf(message, sizeof message, "FreeInstance: saved states were never freed: %d", leaked);
    tell(self, WARNING, message);
  }
  free(self);
}

Status reset(Instance* self) {
  self->now = (State){.values.next_event = INFINITY, .mode = INSTANTIATED};
  self->earliest_restore = -INFINITY;
  self->step_length = 0;
  for (unsigned slot = 0; slot < SLOTS; ++slot) {
    const Variable* variable = strict_variable(self->model, slot);
    for (int i = 0; variable != NULL && (i == 0 || i < variable->elements); ++i)
      self->now.values.slot[slot + i] = variable->start * (i + 1);
  }
  return OK;
}

Status set_up_experiment(Instance* self, double start, bool has_stop, double stop) {
  State* now = &self->now;
  now->values.time = now->earliest_time = now->last_completed = start;
  now->stop_time = has_stop ? stop : INFINITY;
  now->experiment_set_up = true;
  return OK;
}

Status check_stop_time(Instance* self, double time) {
  if (time <= self->now.stop_time + rounding_at(time)) return OK;
  return refuse(self, "%.15g is past the stop time, %.15g", time, self->now.stop_time);
}

void calculate(Instance* self) {
  self->now.values.slot[SLOTS - 1] = self->now.values.time;
  if (self->model->calculate != NULL) self->model->calculate(&self->now.values);
}

Status exit_initialization(Instance* self) {
  if (self->model->leave_initialization != NULL) self->model->leave_initialization(&self->now.values);
  if (self->importer.exchange || self->importer.event_mode_used) return enter_event_mode(self);
  self->now.mode = STEP;
  return OK;
}

Status enter_event_mode(Instance* self) {
  State* now = &self->now;
  now->mode = EVENT;
  now->earliest_time = now->values.time;
  now->needs_update = true;
  now->event_pending = now->set_since_step = false;
  return OK;
}

bool update_discrete_states(Instance* self) {
  calculate(self);
  const bool changed = self->model->handle_event != NULL && self->model->handle_event(&self->now.values);
  /* Asking for a further round shows up an importer that does not iterate. */
  self->now.needs_update = changed && !self->now.values.wants_to_stop;
  return changed;
}

Status leave_event_mode(Instance* self, Mode next) {
  if (self->now.values.wants_to_stop) return refuse(self, "the FMU has asked to terminate");
  if (self->now.needs_update)
    return refuse(self, "the discrete states must be updated until they need no further update");
  self->now.mode = next;
  return OK;
}

/* The pointer to it in the instance's list. If that is null, the call has been refused. */
static Saved** find_saved(Instance* self, const Saved* saved) {
  Saved** link = &self->saved;
  while (*link != NULL && *link != saved) link = &(*link)->next;
  if (*link == NULL) refuse(self, "the state was not saved by this instance, or has been freed");
  return link;
}

static Status refuse_states(Instance* self) {
  return refuse(self, "the FMU does not declare that it can get and set its state");
}

Status save_state(Instance* self, Saved** saved) {
  if (!self->restores) return refuse_states(self);
  if (*saved == NULL) {
    *saved = malloc(sizeof **saved);
    (*saved)->next = self->saved;
    self->saved = *saved;
  }
  if (*find_saved(self, *saved) == NULL) return ERROR;
  (*saved)->state = self->now;
  return OK;
}

Status restore_state(Instance* self, Saved* saved) {
  if (!self->restores) return refuse_states(self);
  if (*find_saved(self, saved) == NULL) return ERROR;
  const double time = saved->state.values.time;
  if (time + rounding_at(time) < self->earliest_restore) {
    return refuse(self, "the state is of %.15g, but noSetFMUStatePriorToCurrentPoint was true at %.15g", time,
                  self->earliest_restore);
  }
  self->now = saved->state;
  return OK;
}

Status free_state(Instance* self, Saved** saved) {
  if (!self->restores) return refuse_states(self);
  if (saved == NULL || *saved == NULL) return OK;
  Saved** link = find_saved(self, *saved);
  if (*link == NULL) return ERROR;
  *link = (*saved)->next;
  free(*saved);
  *saved = NULL;
  return OK;
}
