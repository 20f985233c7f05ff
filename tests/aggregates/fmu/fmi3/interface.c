// FMI 3 over the gadget.
#include <string.h>

#include "../gadget.h"

typedef void (*Log)(void*, Status, const char*, const char*);

static Log logger;
static void* environment;

void say(Status status, const char* message) { logger(handed_back(environment), status, "all", message); }

void* fmi3InstantiateCoSimulation(const char* name, const char* token, const char* resources, bool visible,
                                  bool debug, bool event_mode, bool early_return, const uint32_t* wanted,
                                  size_t wanted_count, void* given_environment, Log given_logger,
                                  void (*update)(void)) {
  logger = given_logger;
  environment = given_environment;
  if (strcmp(token, "gadget") != 0 || resources[0] != '/' || event_mode || early_return) return NULL;
  return instantiate(resources, debug) ? number : NULL;
}

Status fmi3EnterInitializationMode(void* self, bool has_tolerance, double tolerance, double start,
                                   bool has_stop, double stop) {
  number[stop_time] = has_stop ? stop : -1;
  return change_mode(instantiated, initialising);
}

Status fmi3EnterConfigurationMode(void* self) { return change_mode(instantiated, configuring); }
Status fmi3ExitConfigurationMode(void* self) { return change_mode(configuring, instantiated); }
Status fmi3ExitInitializationMode(void* self) { return change_mode(initialising, stepping); }
Status fmi3Terminate(void* self) { return change_mode(stepping, terminated); }
void fmi3FreeInstance(void* self) { free_instance(); }

Status fmi3DoStep(void* self, double from, double length, bool no_rollback, bool* event, bool* terminate,
                  bool* returned_early, double* reached) {
  const Status status = step(from, length);
  *event = *returned_early = false;
  *terminate = wants_to_stop;
  *reached = number[seconds];
  return status;
}

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in brackets.
#define TRANSFER(Name, Type)                                                                               \
  Status fmi3Get##Name(void* self, const uint32_t* reference, size_t count, Type* values, size_t length) { \
    if (count != 1 || length != length_of(*reference) || before_get() != ok) return error;                 \
    for (size_t i = 0; i < length; ++i) values[i] = (Type)number[*reference + i];                          \
    return ok;                                                                                             \
  }                                                                                                        \
  Status fmi3Set##Name(void* self, const uint32_t* reference, size_t count, const Type* values,            \
                       size_t length) {                                                                    \
    if (count != 1 || length != length_of(*reference) || before_set(*reference) != ok) return error;       \
    for (size_t i = 0; i < length; ++i) number[*reference + i] = (double)values[i];                        \
    return ok;                                                                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)

TRANSFER(Float32, float)
TRANSFER(Float64, double)
TRANSFER(Int8, int8_t)
TRANSFER(Int32, int32_t)
TRANSFER(Int64, int64_t)
TRANSFER(UInt64, uint64_t)
TRANSFER(Boolean, bool)

Status fmi3GetString(void* self, const uint32_t* reference, size_t count, const char** values,
                     size_t length) {
  values[0] = get_text(*reference);
  return count == 1 && length == 1 ? before_get() : error;
}

Status fmi3SetString(void* self, const uint32_t* reference, size_t count, const char* const* values,
                     size_t length) {
  set_text(values[0]);
  return count == 1 && length == 1 ? before_set(*reference) : error;
}
