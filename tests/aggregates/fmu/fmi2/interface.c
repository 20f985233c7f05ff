// FMI 2 over the gadget.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../gadget.h"

typedef struct {
  void (*log)(void*, const char*, Status, const char*, const char*, ...);
  void (*unused[3])(void);
  void* environment;
} Callbacks;

static const Callbacks* callbacks;

void say(Status status, const char* message) {
  callbacks->log(handed_back(callbacks->environment), "gadget", status, "all", "%s", message);
}

void* fmi2Instantiate(const char* name, int interface, const char* guid, const char* uri,
                      const Callbacks* given, int visible, int debug) {
  callbacks = given;
  if (interface != 1 || strcmp(guid, "gadget") != 0 || strncmp(uri, "file:///", 8) != 0 || strchr(uri, ' '))
    return NULL;
  char path[4096] = "";
  size_t length = 0;
  for (uri += 7; *uri != 0 && length + 2 < sizeof path; uri += *uri == '%' ? 3 : 1) {
    path[length++] = (char)(*uri == '%' ? strtol((char[]){uri[1], uri[2], 0}, NULL, 16) : *uri);
  }
  path[length] = '/';
  return instantiate(path, debug) ? number : NULL;
}

Status fmi2SetupExperiment(void* self, int has_tolerance, double tolerance, double start, int has_stop,
                           double stop) {
  number[stop_time] = has_stop ? stop : -1;
  return change_mode(instantiated, instantiated);
}

Status fmi2EnterInitializationMode(void* self) { return change_mode(instantiated, initialising); }
Status fmi2ExitInitializationMode(void* self) { return change_mode(initialising, stepping); }
Status fmi2Terminate(void* self) { return change_mode(stepping, terminated); }
void fmi2FreeInstance(void* self) { free_instance(); }

Status fmi2DoStep(void* self, double from, double length, int no_rollback) {
  const Status status = step(from, length);
  return status <= warning && wants_to_stop ? discard : status;
}

Status fmi2GetBooleanStatus(void* self, int question, int* answer) {
  *answer = wants_to_stop;
  return question == 3 ? ok : discard;
}

Status fmi2GetRealStatus(void* self, int question, double* answer) {
  *answer = number[seconds];
  return question == 2 ? ok : discard;
}

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in brackets.
#define TRANSFER(Name, Type)                                                                       \
  Status fmi2Get##Name(void* self, const uint32_t* references, size_t count, Type* values) {       \
    if (before_get() != ok) return error;                                                          \
    for (size_t i = 0; i < count; ++i) values[i] = (Type)number[references[i]];                    \
    return ok;                                                                                     \
  }                                                                                                \
  Status fmi2Set##Name(void* self, const uint32_t* references, size_t count, const Type* values) { \
    for (size_t i = 0; i < count; ++i) {                                                           \
      if (before_set(references[i]) != ok) return error;                                           \
      number[references[i]] = values[i];                                                           \
    }                                                                                              \
    return ok;                                                                                     \
  }
// NOLINTEND(bugprone-macro-parentheses)

TRANSFER(Real, double)
TRANSFER(Integer, int)
TRANSFER(Boolean, int)

Status fmi2GetString(void* self, const uint32_t* references, size_t count, const char** values) {
  values[0] = get_text(references[0]);
  return count == 1 ? before_get() : error;
}

Status fmi2SetString(void* self, const uint32_t* references, size_t count, const char* const* values) {
  set_text(values[0]);
  return count == 1 ? before_set(references[0]) : error;
}
