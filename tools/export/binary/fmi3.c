// The functions of FMI 3.0 for co-simulation, declared from the Modelica Association's standard.
#include "instance.h"

typedef void (*Logger3)(void* environment, int status, const char* category, const char* text);

static void write_log3(const Instance* instance, int status, const char* text) {
  ((Logger3)instance->logger)(instance->environment, status, "logAll", text);
}

FMI_EXPORT const char* fmi3GetVersion(void) { return "3.0"; }

FMI_EXPORT Instance* fmi3InstantiateCoSimulation(const char* name, const char* token, const char* resources,
                                                 bool visible, bool logging, bool uses_event_mode,
                                                 bool allows_early_return, const uint32_t* intermediates,
                                                 size_t intermediate_count, void* environment, Logger3 log,
                                                 void (*update)(void)) {
  const Instance pattern = {.write_log = &write_log3,
                            .logger = (void (*)(void))log,
                            .environment = environment,
                            .is_logging = logging};
  if (!uses_event_mode) return open_instance(pattern, name, token, resources);
  log_error(&pattern, "this FMU has no event mode");
  return NULL;
}

FMI_EXPORT Instance* fmi3InstantiateModelExchange(void) { return NULL; }

FMI_EXPORT Instance* fmi3InstantiateScheduledExecution(void) { return NULL; }

FMI_EXPORT void fmi3FreeInstance(Instance* instance) { close_instance(instance); }

FMI_EXPORT int fmi3SetDebugLogging(Instance* instance, bool logging, size_t count,
                                   const char* const* categories) {
  instance->is_logging = logging;
  return fmu_ok;
}

FMI_EXPORT int fmi3EnterInitializationMode(Instance* instance, bool has_tolerance, double tolerance,
                                           double start, bool has_stop, double stop) {
  const int status = set_times(instance, start, has_stop, stop);
  return status != fmu_ok ? status : call_server(instance, fmu_enter_initialisation, NULL, 0);
}

FMI_EXPORT int fmi3ExitInitializationMode(Instance* instance) {
  return call_server(instance, fmu_exit_initialisation, NULL, 0);
}

FMI_EXPORT int fmi3Terminate(Instance* instance) { return call_server(instance, fmu_terminate, NULL, 0); }

FMI_EXPORT int fmi3Reset(Instance* instance) { return call_server(instance, fmu_reset, NULL, 0); }

FMI_EXPORT int fmi3DoStep(Instance* instance, double start, double length, bool no_rollback, bool* has_event,
                          bool* terminates, bool* returns_early, double* reached) {
  const int status = do_step(instance, start, length);
  if (status != fmu_ok) return status;
  *has_event = *returns_early = false;
  *terminates = instance->step.is_cut_short != 0;
  *reached = instance->step.time;
  return status;
}

// No variable is an array.
static int wrong_count(const Instance* instance) {
  return log_error(instance, "there must be one value for each value reference");
}

#define ACCESSORS(Name, type)                                                                              \
  FMI_EXPORT int fmi3Get##Name(Instance* instance, const uint32_t* references, size_t count, void* values, \
                               size_t value_count) {                                                       \
    return count == value_count ? get_values(instance, type, references, count, values)                    \
                                : wrong_count(instance);                                                   \
  }                                                                                                        \
  FMI_EXPORT int fmi3Set##Name(Instance* instance, const uint32_t* references, size_t count,               \
                               const void* values, size_t value_count) {                                   \
    return count == value_count ? set_values(instance, type, references, count, values)                    \
                                : wrong_count(instance);                                                   \
  }

ACCESSORS(Float64, fmu_float64)
ACCESSORS(Int64, fmu_int64)
ACCESSORS(Boolean, fmu_bool8)
ACCESSORS(String, fmu_text)

// An importer may ask for no values of a type that no variable has.
#define NO_VARIABLES(Name)                                                                              \
  FMI_EXPORT int fmi3Get##Name(Instance* instance, const uint32_t* references, size_t count) {          \
    return count == 0 ? fmu_ok : log_error(instance, "this FMU has no variable of the type %s", #Name); \
  }                                                                                                     \
  FMI_EXPORT int fmi3Set##Name(Instance* instance, const uint32_t* references, size_t count) {          \
    return fmi3Get##Name(instance, references, count);                                                  \
  }

NO_VARIABLES(Float32)
NO_VARIABLES(Int8)
NO_VARIABLES(UInt8)
NO_VARIABLES(Int16)
NO_VARIABLES(UInt16)
NO_VARIABLES(Int32)
NO_VARIABLES(UInt32)
NO_VARIABLES(UInt64)
NO_VARIABLES(Binary)
NO_VARIABLES(Clock)

FMI_UNSUPPORTED(fmi3EnterEventMode)
FMI_UNSUPPORTED(fmi3EnterStepMode)
FMI_UNSUPPORTED(fmi3EnterConfigurationMode)
FMI_UNSUPPORTED(fmi3ExitConfigurationMode)
FMI_UNSUPPORTED(fmi3GetNumberOfVariableDependencies)
FMI_UNSUPPORTED(fmi3GetVariableDependencies)
FMI_UNSUPPORTED(fmi3GetFMUState)
FMI_UNSUPPORTED(fmi3SetFMUState)
FMI_UNSUPPORTED(fmi3FreeFMUState)
FMI_UNSUPPORTED(fmi3SerializedFMUStateSize)
FMI_UNSUPPORTED(fmi3SerializeFMUState)
FMI_UNSUPPORTED(fmi3DeserializeFMUState)
FMI_UNSUPPORTED(fmi3GetDirectionalDerivative)
FMI_UNSUPPORTED(fmi3GetAdjointDerivative)
FMI_UNSUPPORTED(fmi3GetIntervalDecimal)
FMI_UNSUPPORTED(fmi3GetIntervalFraction)
FMI_UNSUPPORTED(fmi3GetShiftDecimal)
FMI_UNSUPPORTED(fmi3GetShiftFraction)
FMI_UNSUPPORTED(fmi3SetIntervalDecimal)
FMI_UNSUPPORTED(fmi3SetIntervalFraction)
FMI_UNSUPPORTED(fmi3SetShiftDecimal)
FMI_UNSUPPORTED(fmi3SetShiftFraction)
FMI_UNSUPPORTED(fmi3EvaluateDiscreteStates)
FMI_UNSUPPORTED(fmi3UpdateDiscreteStates)
FMI_UNSUPPORTED(fmi3EnterContinuousTimeMode)
FMI_UNSUPPORTED(fmi3CompletedIntegratorStep)
FMI_UNSUPPORTED(fmi3SetTime)
FMI_UNSUPPORTED(fmi3SetContinuousStates)
FMI_UNSUPPORTED(fmi3GetContinuousStateDerivatives)
FMI_UNSUPPORTED(fmi3GetEventIndicators)
FMI_UNSUPPORTED(fmi3GetContinuousStates)
FMI_UNSUPPORTED(fmi3GetNominalsOfContinuousStates)
FMI_UNSUPPORTED(fmi3GetNumberOfEventIndicators)
FMI_UNSUPPORTED(fmi3GetNumberOfContinuousStates)
FMI_UNSUPPORTED(fmi3GetOutputDerivatives)
FMI_UNSUPPORTED(fmi3ActivateModelPartition)
