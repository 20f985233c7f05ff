#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "protocol.h"

// One instance of an exported FMU: a process of `aggsim serve-fmu`, which does the work. The binary itself
// needs only the C library and has no global state, so an importer can load it any number of times.
#define FMI_EXPORT __attribute__((visibility("default")))

typedef struct Instance Instance;
struct Instance {
  // The importer's logger, and the function of that FMI version which calls it.
  void (*write_log)(const Instance* instance, int status, const char* text);
  void (*logger)(void);
  void* environment;
  char* name;
  bool is_logging;  // Warnings and errors are logged in any case.

  pid_t server;
  int socket;
  char* answer;  // The last one, with a zero after it.
  size_t answer_size;
  char* texts;  // Those that `get_values` last pointed the importer to.
  struct FmuStepEnd step;
};

// Starts the server for an instance like `pattern`, which has its logging set. Null after a logged error.
Instance* open_instance(Instance pattern, const char* name, const char* token, const char* resources);
void close_instance(Instance* instance);

// Each gives an FMI status.
int call_server(Instance* instance, enum FmuRequest request, const void* bytes, size_t size);
int set_times(Instance* instance, double start, bool has_stop, double stop);
int do_step(Instance* instance, double start, double length);
int get_values(Instance* instance, enum FmuType type, const uint32_t* references, size_t count, void* values);
int set_values(Instance* instance, enum FmuType type, const uint32_t* references, size_t count,
               const void* values);
int log_error(const Instance* instance, const char* format, ...) __attribute__((format(printf, 2, 3)));

// The standard wants every function to exist. This one reads only its first argument, whatever follows it.
#define FMI_UNSUPPORTED(name)                                          \
  FMI_EXPORT int name(Instance* instance) {                            \
    return log_error(instance, "this FMU does not support %s", #name); \
  }
