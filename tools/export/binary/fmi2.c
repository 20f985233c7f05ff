// The functions of FMI 2.0 for co-simulation, declared from the Modelica Association's standard.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "instance.h"

typedef void (*Logger2)(void* environment, const char* name, int status, const char* category,
                        const char* format, ...);

struct Callbacks {
  Logger2 log;
  void (*unused[3])(void);
  void* environment;
};

enum { co_simulation = 1, last_successful_time = 2, terminated = 3 };

// The text is a format, in which "#" also names variables. Some importers pass on no arguments, so both
// characters are doubled.
static void write_log2(const Instance* instance, int status, const char* text) {
  char* format = calloc(2 * strlen(text) + 1, 1);
  if (format == NULL) return;
  for (char* next = format; *text != '\0'; ++text) {
    if (*text == '%' || *text == '#') *next++ = *text;
    *next++ = *text;
  }
  ((Logger2)instance->logger)(instance->environment, instance->name, status, "logAll", format);
  free(format);
}

// Of a URI such as file:///tmp/my%20fmu/resources. Null for another scheme.
static char* path_of_uri(const char* uri) {
  if (uri == NULL || strncmp(uri, "file:", strlen("file:")) != 0) return NULL;
  uri += strlen("file:");
  if (strncmp(uri, "//", 2) == 0) uri = strchrnul(uri + 2, '/');
  char* path = calloc(strlen(uri) + 1, 1);
  for (char* next = path; path != NULL && *uri != '\0'; ++next, ++uri) {
    *next = *uri;
    if (*uri != '%' || !isxdigit((unsigned char)uri[1]) || !isxdigit((unsigned char)uri[2])) continue;
    *next = (char)strtol((char[]){uri[1], uri[2], '\0'}, NULL, 16);
    uri += 2;
  }
  return path;
}

FMI_EXPORT const char* fmi2GetTypesPlatform(void) { return "default"; }

FMI_EXPORT const char* fmi2GetVersion(void) { return "2.0"; }

FMI_EXPORT Instance* fmi2Instantiate(const char* name, int interface, const char* guid, const char* resources,
                                     const struct Callbacks* callbacks, int visible, int logging) {
  if (callbacks == NULL || interface != co_simulation) return NULL;
  const Instance pattern = {.write_log = &write_log2,
                            .logger = (void (*)(void))callbacks->log,
                            .environment = callbacks->environment,
                            .is_logging = logging != 0};
  char* folder = path_of_uri(resources);
  Instance* instance = open_instance(pattern, name, guid, folder);
  free(folder);
  return instance;
}

FMI_EXPORT void fmi2FreeInstance(Instance* instance) { close_instance(instance); }

FMI_EXPORT int fmi2SetDebugLogging(Instance* instance, int logging, size_t count,
                                   const char* const* categories) {
  instance->is_logging = logging != 0;
  return fmu_ok;
}

FMI_EXPORT int fmi2SetupExperiment(Instance* instance, int has_tolerance, double tolerance, double start,
                                   int has_stop, double stop) {
  return set_times(instance, start, has_stop != 0, stop);
}

FMI_EXPORT int fmi2EnterInitializationMode(Instance* instance) {
  return call_server(instance, fmu_enter_initialisation, NULL, 0);
}

FMI_EXPORT int fmi2ExitInitializationMode(Instance* instance) {
  return call_server(instance, fmu_exit_initialisation, NULL, 0);
}

FMI_EXPORT int fmi2Terminate(Instance* instance) { return call_server(instance, fmu_terminate, NULL, 0); }

FMI_EXPORT int fmi2Reset(Instance* instance) {
  instance->step = (struct FmuStepEnd){0};
  return call_server(instance, fmu_reset, NULL, 0);
}

FMI_EXPORT int fmi2DoStep(Instance* instance, double start, double length, int no_rollback) {
  const int status = do_step(instance, start, length);
  return status == fmu_ok && instance->step.is_cut_short ? fmu_discard : status;
}

FMI_EXPORT int fmi2GetRealStatus(Instance* instance, int question, double* value) {
  if (question != last_successful_time) return fmu_discard;
  *value = instance->step.time;
  return fmu_ok;
}

FMI_EXPORT int fmi2GetBooleanStatus(Instance* instance, int question, int* value) {
  if (question != terminated) return fmu_discard;
  *value = instance->step.is_cut_short != 0;
  return fmu_ok;
}

#define ACCESSORS(Name, type)                                                                                \
  FMI_EXPORT int fmi2Get##Name(Instance* instance, const uint32_t* references, size_t count, void* values) { \
    return get_values(instance, type, references, count, values);                                            \
  }                                                                                                          \
  FMI_EXPORT int fmi2Set##Name(Instance* instance, const uint32_t* references, size_t count,                 \
                               const void* values) {                                                         \
    return set_values(instance, type, references, count, values);                                            \
  }

ACCESSORS(Real, fmu_float64)
ACCESSORS(Integer, fmu_int32)
ACCESSORS(Boolean, fmu_bool32)
ACCESSORS(String, fmu_text)

FMI_UNSUPPORTED(fmi2GetFMUstate)
FMI_UNSUPPORTED(fmi2SetFMUstate)
FMI_UNSUPPORTED(fmi2FreeFMUstate)
FMI_UNSUPPORTED(fmi2SerializedFMUstateSize)
FMI_UNSUPPORTED(fmi2SerializeFMUstate)
FMI_UNSUPPORTED(fmi2DeSerializeFMUstate)
FMI_UNSUPPORTED(fmi2GetDirectionalDerivative)
FMI_UNSUPPORTED(fmi2SetRealInputDerivatives)
FMI_UNSUPPORTED(fmi2GetRealOutputDerivatives)
FMI_UNSUPPORTED(fmi2CancelStep)
FMI_UNSUPPORTED(fmi2GetStatus)
FMI_UNSUPPORTED(fmi2GetIntegerStatus)
FMI_UNSUPPORTED(fmi2GetStringStatus)
