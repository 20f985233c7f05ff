/* The functions of FMI 2, each with the modes in which sections 3.2.3 and 4.2.4 of the standard allow it. */
#include <math.h>

#include "instance.h"

typedef void Logger(void* environment, const char* name, Status, const char* category, const char* format,
                    ...);

typedef struct {
  Logger* logger;
  void *allocate, *release, *step_finished, *environment;
} Callbacks;

typedef struct {
  int needs_update, terminate, nominals_changed, states_changed, has_next_event;
  double next_event;
} EventInfo;

enum { MODEL_EXCHANGE = 0, LAST_SUCCESSFUL_TIME = 2, WANTS_TO_TERMINATE = 3 };

static void log_message(const Instance* self, Status status, const char* message) {
  ((Logger*)self->importer.logger)(self->importer.environment, self->name, status,
                                   status == ERROR ? "logStatusError" : "logStatusWarning", "%s", message);
}

const char* fmi2GetVersion(void) { return "2.0"; }
const char* fmi2GetTypesPlatform(void) { return "default"; }

Instance* fmi2Instantiate(const char* name, int interface, const char* guid, const char* resources,
                          const Callbacks* callbacks, int visible, int logging) {
  const Importer importer = {2, interface == MODEL_EXCHANGE, callbacks->environment,
                             (void (*)(void))callbacks->logger, log_message};
  return instantiate(__func__, name, guid, importer);
}

void fmi2FreeInstance(Instance* self) { free_instance(self); }

Status fmi2SetDebugLogging(Instance* self) {
  REQUIRE(BETWEEN_CALLS);
  return OK;
}

Status fmi2SetupExperiment(Instance* self, int has_tolerance, double tolerance, double start, int has_stop,
                           double stop) {
  REQUIRE(INSTANTIATED);
  return set_up_experiment(self, start, has_stop, stop);
}

Status fmi2EnterInitializationMode(Instance* self) {
  REQUIRE(INSTANTIATED);
  if (!self->now.experiment_set_up) return refuse(self, "fmi2SetupExperiment must be called first");
  self->now.mode = INITIALIZATION;
  return OK;
}

Status fmi2ExitInitializationMode(Instance* self) {
  REQUIRE(INITIALIZATION);
  return exit_initialization(self);
}

Status fmi2Terminate(Instance* self) {
  REQUIRE(INITIALIZED);
  self->now.mode = TERMINATED;
  return OK;
}

Status fmi2Reset(Instance* self) {
  REQUIRE(BETWEEN_CALLS);
  return reset(self);
}

#define ACCESSORS(name, type)                                                                          \
  Status fmi2Get##name(Instance* self, const unsigned* references, size_t count, void* values) {       \
    REQUIRE(COMPUTED);                                                                                 \
    return get_values(self, type, references, count, values, count);                                   \
  }                                                                                                    \
  Status fmi2Set##name(Instance* self, const unsigned* references, size_t count, const void* values) { \
    REQUIRE(INSTANTIATED | INITIALIZATION | EVENT | STEP | (type == REAL ? CONTINUOUS : 0));           \
    return set_values(self, type, references, count, values, count);                                   \
  }

ACCESSORS(Real, REAL)
ACCESSORS(Integer, INTEGER)
ACCESSORS(Boolean, BOOLEAN)
ACCESSORS(String, STRING)

Status fmi2GetFMUstate(Instance* self, Saved** saved) {
  REQUIRE(BETWEEN_CALLS);
  return save_state(self, saved);
}

Status fmi2SetFMUstate(Instance* self, Saved* saved) {
  REQUIRE(BETWEEN_CALLS);
  return restore_state(self, saved);
}

Status fmi2FreeFMUstate(Instance* self, Saved** saved) {
  REQUIRE(BETWEEN_CALLS);
  return free_state(self, saved);
}

Status fmi2EnterEventMode(Instance* self) {
  REQUIRE(EXCHANGE_ONLY | EVENT | CONTINUOUS);
  return enter_event_mode(self);
}

Status fmi2NewDiscreteStates(Instance* self, EventInfo* info) {
  REQUIRE(EXCHANGE_ONLY | EVENT);
  const bool changed = update_discrete_states(self);
  const Values* values = &self->now.values;
  *info = (EventInfo){.needs_update = self->now.needs_update,
                      .terminate = values->wants_to_stop,
                      .states_changed = changed && self->state_count > 0,
                      .has_next_event = isfinite(values->next_event),
                      .next_event = isfinite(values->next_event) ? values->next_event : 0};
  return OK;
}

Status fmi2EnterContinuousTimeMode(Instance* self) {
  REQUIRE(EXCHANGE_ONLY | EVENT);
  return leave_event_mode(self, CONTINUOUS);
}

Status fmi2CompletedIntegratorStep(Instance* self, int no_earlier_restore, int* has_event, int* terminate) {
  REQUIRE(EXCHANGE_ONLY | CONTINUOUS);
  const Status status = complete_integrator_step(self, no_earlier_restore);
  *has_event = self->now.event_pending;
  *terminate = false;
  return status;
}

Status fmi2SetTime(Instance* self, double time) {
  /* An FMU with no continuous state may go from one event straight to the next. */
  const bool between_events = self->state_count == 0 && !self->now.needs_update;
  REQUIRE(EXCHANGE_ONLY | CONTINUOUS | (between_events ? EVENT : 0));
  return set_time(self, time);
}

Status fmi2SetContinuousStates(Instance* self, const double* states, size_t size) {
  REQUIRE(EXCHANGE_ONLY | CONTINUOUS);
  return set_states(self, states, size);
}

Status fmi2GetContinuousStates(Instance* self, double* states, size_t size) {
  REQUIRE(EXCHANGE_ONLY | COMPUTED);
  return get_states(self, states, size);
}

Status fmi2GetDerivatives(Instance* self, double* rates, size_t size) {
  REQUIRE(EXCHANGE_ONLY | COMPUTED);
  return get_rates(self, rates, size);
}

Status fmi2GetEventIndicators(Instance* self, double* indicators, size_t size) {
  REQUIRE(EXCHANGE_ONLY | COMPUTED);
  return get_indicators(self, indicators, size);
}

Status fmi2GetNominalsOfContinuousStates(Instance* self, double* nominals, size_t size) {
  REQUIRE(EXCHANGE_ONLY | BETWEEN_CALLS);
  return get_nominals(self, nominals, size);
}

/* A slope holds until the next is set, so an importer that forgets to clear one gets a wrong result. */
Status fmi2SetRealInputDerivatives(Instance* self, const unsigned* references, size_t count,
                                   const int* orders, const double* values) {
  REQUIRE(COSIMULATION_ONLY | INSTANTIATED | INITIALIZATION | STEP);
  if (!self->interpolates) return refuse(self, "the FMU does not declare canInterpolateInputs");
  for (size_t i = 0; i < count; ++i) {
    const Variable* variable = strict_variable(self->model, references[i]);
    if (variable == NULL || variable->role != INPUT)
      return refuse(self, "no continuous input has the value reference %u", references[i]);
    if (orders[i] < 1) return refuse(self, "a derivative cannot have the order %d", orders[i]);
    if (orders[i] == 1) self->now.slope[references[i]] = values[i];
  }
  return OK;
}

Status fmi2DoStep(Instance* self, double from, double length, int no_earlier_restore) {
  REQUIRE(COSIMULATION_ONLY | STEP);
  const Status status = do_step(self, from, length, no_earlier_restore);
  if (status != OK || !self->now.values.wants_to_stop) return status;
  self->now.mode = STEP_FAILED;
  return DISCARD;
}

enum { HAS_STATUS = COSIMULATION_ONLY | STEP | STEP_FAILED | TERMINATED };

Status fmi2GetRealStatus(Instance* self, int question, double* answer) {
  REQUIRE(HAS_STATUS);
  if (question != LAST_SUCCESSFUL_TIME) return DISCARD;
  *answer = self->now.values.time;
  return OK;
}

Status fmi2GetBooleanStatus(Instance* self, int question, int* answer) {
  REQUIRE(HAS_STATUS);
  if (question != WANTS_TO_TERMINATE) return DISCARD;
  *answer = self->now.values.wants_to_stop;
  return OK;
}

#define NO_STATUS(function)         \
  Status function(Instance* self) { \
    REQUIRE(HAS_STATUS);            \
    return DISCARD;                 \
  }

NO_STATUS(fmi2GetStatus)
NO_STATUS(fmi2GetIntegerStatus)
NO_STATUS(fmi2GetStringStatus)

UNDECLARED(fmi2CancelStep, "canRunAsynchronuously")
UNDECLARED(fmi2GetRealOutputDerivatives, "maxOutputDerivativeOrder")
UNDECLARED(fmi2GetDirectionalDerivative, "providesDirectionalDerivative")
UNDECLARED(fmi2SerializedFMUstateSize, "canSerializeFMUstate")
UNDECLARED(fmi2SerializeFMUstate, "canSerializeFMUstate")
UNDECLARED(fmi2DeSerializeFMUstate, "canSerializeFMUstate")
