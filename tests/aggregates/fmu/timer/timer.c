// An FMI 3 FMU that shows its own time, its events and what it draws. It refuses calls that are out of turn.
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { ok, error = 3 };
enum {
  own_time = 1,
  lengths,
  ticks,
  last_event,
  drawn,
  drawn48,
  warm,
  gear,
  seed,
  interval,
  alarm_at,
  bump,
  clocked,
  count
};
typedef enum { instantiated, initialising, in_event, stepping } Mode;

static Mode mode;
static bool uses_events, may_return_early, interval_is_new = true;
static double value[count], last_length, stop_time;

static int change_mode(Mode from, Mode to) {
  if (mode != from) return error;
  mode = to;
  return ok;
}

void* fmi3InstantiateCoSimulation(const char* name, const char* token, const char* resources, bool visible,
                                  bool debug, bool event_mode, bool early_return) {
  uses_events = event_mode;
  may_return_early = early_return;
  return value;
}

int fmi3EnterInitializationMode(void* self, bool has_tolerance, double tolerance, double start, bool has_stop,
                                double stop) {
  if (uses_events != (value[clocked] != 0)) return error;
  if (value[seed] != 0) srand((unsigned)value[seed]);
  value[own_time] = start;
  stop_time = has_stop ? stop : INFINITY;
  return change_mode(instantiated, initialising);
}

int fmi3ExitInitializationMode(void* self) {
  value[warm] = 298 + value[gear];
  return change_mode(initialising, uses_events ? in_event : stepping);
}

int fmi3EnterEventMode(void* self) { return uses_events ? change_mode(stepping, in_event) : error; }
int fmi3EnterStepMode(void* self) { return change_mode(in_event, stepping); }
int fmi3Terminate(void* self) { return mode == stepping ? ok : error; }
void fmi3FreeInstance(void* self) {}

int fmi3UpdateDiscreteStates(void* self, bool* again, bool* terminate, bool* nominals, bool* states,
                             bool* has_next, double* next) {
  *again = *terminate = false;
  *has_next = value[alarm_at] > value[own_time];
  *next = value[alarm_at];
  value[last_event] = value[own_time];
  return mode == in_event ? ok : error;
}

int fmi3SetClock(void* self, const uint32_t* reference, size_t many, const bool* active) {
  ++value[ticks];
  interval_is_new = true;
  return mode == in_event ? ok : error;
}

int fmi3GetIntervalDecimal(void* self, const uint32_t* reference, size_t many, double* given,
                           int* qualifier) {
  *given = value[interval];
  *qualifier = interval_is_new ? 2 : 1;
  interval_is_new = false;
  return mode == initialising || mode == in_event ? ok : error;
}

int fmi3GetShiftDecimal(void* self, const uint32_t* reference, size_t many, double* shift) {
  *shift = 0;
  return ok;
}

int fmi3DoStep(void* self, double from, double length, bool no_rollback, bool* event, bool* terminate,
               bool* early, double* reached) {
  if (mode != stepping || fabs(from - value[own_time]) > 1e-9 || length <= 0 || from + length > stop_time)
    return error;
  value[lengths] += length != last_length;
  last_length = length;
  *terminate = false;
  *event = *early = may_return_early && from < value[bump] && value[bump] < from + length;
  *reached = value[own_time] = *early ? value[bump] : from + length;
  value[drawn] = rand();
  value[drawn48] = drand48();
  value[warm] = 298 + value[gear];
  return ok;
}

int fmi3GetFloat64(void* self, const uint32_t* reference, size_t many, double* values, size_t length) {
  *values = value[*reference];
  return ok;
}

int fmi3SetFloat64(void* self, const uint32_t* reference, size_t many, const double* values, size_t length) {
  value[*reference] = *values;
  return uses_events && mode == stepping ? error : ok;
}
