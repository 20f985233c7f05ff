/* The functions of FMI 3, each with the modes in which sections 2.3, 3.2 and 4.2 of the standard allow it. */
#include <math.h>

#include "instance.h"

typedef void Logger(void* environment, Status, const char* category, const char* message);
typedef void IntermediateUpdate(void*, double, bool, bool, bool, bool, bool*, double*);

static void log_message(const Instance* self, Status status, const char* message) {
  ((Logger*)self->importer.logger)(self->importer.environment, status, NULL, message);
}

const char* fmi3GetVersion(void) { return "3.0"; }

Instance* fmi3InstantiateModelExchange(const char* name, const char* token, const char* resources,
                                       bool visible, bool logging, void* environment, void (*logger)(void)) {
  return instantiate(__func__, name, token, (Importer){3, true, environment, logger, log_message});
}

Instance* fmi3InstantiateCoSimulation(const char* name, const char* token, const char* resources,
                                      bool visible, bool logging, bool event_mode_used,
                                      bool early_return_allowed, const unsigned* intermediates, size_t count,
                                      void* environment, void (*logger)(void), IntermediateUpdate* update) {
  const Importer importer = {3,           false,           environment,          logger,
                             log_message, event_mode_used, early_return_allowed, update};
  Instance* self = instantiate(__func__, name, token, importer);
  for (size_t i = 0; self != NULL && i < count; ++i) {
    const Variable* variable = strict_variable(self->model, intermediates[i]);
    if (update == NULL) {
      refuse(self, "requiredIntermediateVariables need the callback intermediateUpdate");
    } else if (!self->interpolates || variable == NULL || variable->role != INPUT) {
      refuse(self, "the value reference %u is not marked intermediateUpdate", intermediates[i]);
    } else {
      self->is_intermediate[intermediates[i]] = true;
      continue;
    }
    free_instance(self);
    return NULL;
  }
  return self;
}

Instance* fmi3InstantiateScheduledExecution(const char* name, const char* token, const char* resources,
                                            bool visible, bool logging, void* environment, Logger* logger) {
  if (logger != NULL) logger(environment, ERROR, NULL, "the FMU does not declare ScheduledExecution");
  return NULL;
}

void fmi3FreeInstance(Instance* self) { free_instance(self); }

Status fmi3SetDebugLogging(Instance* self) {
  REQUIRE(BETWEEN_CALLS);
  return OK;
}

Status fmi3EnterInitializationMode(Instance* self, bool has_tolerance, double tolerance, double start,
                                   bool has_stop, double stop) {
  REQUIRE(INSTANTIATED);
  self->now.mode = INITIALIZATION;
  return set_up_experiment(self, start, has_stop, stop);
}

Status fmi3ExitInitializationMode(Instance* self) {
  REQUIRE(INITIALIZATION);
  return exit_initialization(self);
}

Status fmi3Terminate(Instance* self) {
  REQUIRE(INITIALIZED);
  self->now.mode = TERMINATED;
  return OK;
}

Status fmi3Reset(Instance* self) {
  REQUIRE(BETWEEN_CALLS);
  return reset(self);
}

#define ACCESSORS(name, type)                                                                        \
  Status fmi3Get##name(Instance* self, const unsigned* references, size_t count, void* values,       \
                       size_t size) {                                                                \
    REQUIRE(BETWEEN_CALLS | INTERMEDIATE);                                                           \
    return get_values(self, type, references, count, values, size);                                  \
  }                                                                                                  \
  Status fmi3Set##name(Instance* self, const unsigned* references, size_t count, const void* values, \
                       size_t size) {                                                                \
    REQUIRE(INSTANTIATED | INITIALIZATION | INITIALIZED | INTERMEDIATE);                             \
    return set_values(self, type, references, count, values, size);                                  \
  }

ACCESSORS(Float64, REAL)
ACCESSORS(Int32, INTEGER)
ACCESSORS(Boolean, BOOLEAN)
ACCESSORS(String, STRING)

Status fmi3GetFMUState(Instance* self, Saved** saved) {
  REQUIRE(BETWEEN_CALLS);
  return save_state(self, saved);
}

Status fmi3SetFMUState(Instance* self, Saved* saved) {
  REQUIRE(BETWEEN_CALLS);
  return restore_state(self, saved);
}

Status fmi3FreeFMUState(Instance* self, Saved** saved) {
  REQUIRE(BETWEEN_CALLS);
  return free_state(self, saved);
}

Status fmi3EnterEventMode(Instance* self) {
  REQUIRE(CONTINUOUS | STEP);
  if (!self->importer.exchange && !self->importer.event_mode_used)
    return refuse(self, "the FMU was instantiated without eventModeUsed");
  if (self->now.values.wants_to_stop) return refuse(self, "the FMU has asked to terminate");
  return enter_event_mode(self);
}

/* The standard has it ignored where providesEvaluateDiscreteStates is false. */
Status fmi3EvaluateDiscreteStates(Instance* self) {
  REQUIRE(EVENT);
  return OK;
}

Status fmi3UpdateDiscreteStates(Instance* self, bool* needs_update, bool* terminate, bool* nominals_changed,
                                bool* states_changed, bool* has_next_event, double* next_event) {
  REQUIRE(EVENT);
  *states_changed = update_discrete_states(self) && self->state_count > 0;
  *needs_update = self->now.needs_update;
  *terminate = self->now.values.wants_to_stop;
  *nominals_changed = false;
  *has_next_event = isfinite(self->now.values.next_event);
  *next_event = *has_next_event ? self->now.values.next_event : 0;
  return OK;
}

Status fmi3EnterContinuousTimeMode(Instance* self) {
  REQUIRE(EXCHANGE_ONLY | EVENT);
  return leave_event_mode(self, CONTINUOUS);
}

Status fmi3CompletedIntegratorStep(Instance* self, bool no_earlier_restore, bool* has_event,
                                   bool* terminate) {
  REQUIRE(EXCHANGE_ONLY | CONTINUOUS);
  const Status status = complete_integrator_step(self, no_earlier_restore);
  *has_event = self->now.event_pending;
  *terminate = false;
  return status;
}

Status fmi3SetTime(Instance* self, double time) {
  REQUIRE(EXCHANGE_ONLY | CONTINUOUS);
  return set_time(self, time);
}

Status fmi3SetContinuousStates(Instance* self, const double* states, size_t size) {
  REQUIRE(EXCHANGE_ONLY | CONTINUOUS);
  return set_states(self, states, size);
}

Status fmi3GetContinuousStates(Instance* self, double* states, size_t size) {
  REQUIRE(EXCHANGE_ONLY | COMPUTED);
  return get_states(self, states, size);
}

Status fmi3GetContinuousStateDerivatives(Instance* self, double* rates, size_t size) {
  REQUIRE(EXCHANGE_ONLY | COMPUTED);
  return get_rates(self, rates, size);
}

Status fmi3GetEventIndicators(Instance* self, double* indicators, size_t size) {
  REQUIRE(EXCHANGE_ONLY | COMPUTED);
  return get_indicators(self, indicators, size);
}

Status fmi3GetNominalsOfContinuousStates(Instance* self, double* nominals, size_t size) {
  REQUIRE(EXCHANGE_ONLY | COMPUTED);
  return get_nominals(self, nominals, size);
}

Status fmi3GetNumberOfContinuousStates(Instance* self, size_t* count) {
  REQUIRE(EXCHANGE_ONLY | INSTANTIATED | EVENT);
  *count = self->state_count;
  return OK;
}

Status fmi3GetNumberOfEventIndicators(Instance* self, size_t* count) {
  REQUIRE(EXCHANGE_ONLY | INSTANTIATED | EVENT);
  *count = self->indicator_count;
  return OK;
}

Status fmi3EnterStepMode(Instance* self) {
  REQUIRE(COSIMULATION_ONLY | EVENT);
  return leave_event_mode(self, STEP);
}

Status fmi3DoStep(Instance* self, double from, double length, bool no_earlier_restore, bool* has_event,
                  bool* terminate, bool* returned_early, double* reached) {
  REQUIRE(COSIMULATION_ONLY | STEP);
  const Status status = do_step(self, from, length, no_earlier_restore);
  *has_event = self->now.event_pending;
  *terminate = self->now.values.wants_to_stop;
  *reached = self->now.values.time;
  *returned_early = self->early_return && self->importer.early_return_allowed && *reached != from + length;
  return status;
}

#define UNUSED_TYPE(name)                                \
  UNDECLARED(fmi3Get##name, "a variable of type " #name) \
  UNDECLARED(fmi3Set##name, "a variable of type " #name)

UNUSED_TYPE(Float32)
UNUSED_TYPE(Int8)
UNUSED_TYPE(UInt8)
UNUSED_TYPE(Int16)
UNUSED_TYPE(UInt16)
UNUSED_TYPE(UInt32)
UNUSED_TYPE(Int64)
UNUSED_TYPE(UInt64)
UNUSED_TYPE(Binary)
UNUSED_TYPE(Clock)

UNDECLARED(fmi3GetIntervalDecimal, "a clock")
UNDECLARED(fmi3GetIntervalFraction, "a clock")
UNDECLARED(fmi3GetShiftDecimal, "a clock")
UNDECLARED(fmi3GetShiftFraction, "a clock")
UNDECLARED(fmi3SetIntervalDecimal, "a clock")
UNDECLARED(fmi3SetIntervalFraction, "a clock")
UNDECLARED(fmi3SetShiftDecimal, "a clock")
UNDECLARED(fmi3SetShiftFraction, "a clock")
UNDECLARED(fmi3ActivateModelPartition, "ScheduledExecution")
UNDECLARED(fmi3EnterConfigurationMode, "a structural parameter")
UNDECLARED(fmi3ExitConfigurationMode, "a structural parameter")
UNDECLARED(fmi3GetNumberOfVariableDependencies, "providesPerElementDependencies")
UNDECLARED(fmi3GetVariableDependencies, "providesPerElementDependencies")
UNDECLARED(fmi3GetOutputDerivatives, "maxOutputDerivativeOrder")
UNDECLARED(fmi3GetDirectionalDerivative, "providesDirectionalDerivatives")
UNDECLARED(fmi3GetAdjointDerivative, "providesAdjointDerivatives")
UNDECLARED(fmi3SerializedFMUStateSize, "canSerializeFMUState")
UNDECLARED(fmi3SerializeFMUState, "canSerializeFMUState")
UNDECLARED(fmi3DeserializeFMUState, "canSerializeFMUState")
