/* The state machine that FMI 2 and 3 share. A call that breaks a rule is logged, and returns ERROR. */
#pragma once

#include <stddef.h>

#include "model.h"

typedef enum { OK, WARNING, DISCARD, ERROR } Status;

typedef enum {
  INSTANTIATED = 1 << 0,
  INITIALIZATION = 1 << 1,
  EVENT = 1 << 2,
  CONTINUOUS = 1 << 3,
  STEP = 1 << 4,
  INTERMEDIATE = 1 << 5,
  STEP_FAILED = 1 << 6,
  TERMINATED = 1 << 7,
  FAILED = 1 << 8,
} Mode;

/* Sets of modes for REQUIRE, to which one interface may be added. */
enum {
  INITIALIZED = EVENT | CONTINUOUS | STEP | STEP_FAILED,
  COMPUTED = INITIALIZATION | INITIALIZED | TERMINATED | FAILED,
  BETWEEN_CALLS = INSTANTIATED | COMPUTED,
  EXCHANGE_ONLY = 1 << 9,
  COSIMULATION_ONLY = 1 << 10,
};

/* All that a saved state holds. */
typedef struct {
  Values values;
  double slope[SLOTS]; /* Of inputs. */
  Mode mode;
  bool experiment_set_up;
  double stop_time;
  double earliest_time;  /* For SetTime. */
  double last_completed; /* The time of the last CompletedIntegratorStep. */
  bool set_since_step;
  bool event_pending;    /* It has asked for event mode. */
  bool needs_update;     /* The event iteration has not ended. */
  bool stopped_at_event; /* The last step did. */
} State;

typedef struct Saved {
  State state;
  struct Saved* next;
} Saved;

typedef struct Instance Instance;

/* What the importer passed on instantiation. */
typedef struct {
  int version;
  bool exchange;
  void* environment;
  void (*logger)(void); /* Only `log` knows its real type. */
  void (*log)(const Instance*, Status, const char* message);
  bool event_mode_used;
  bool early_return_allowed;
  void (*intermediate_update)(void*, double, bool, bool, bool, bool, bool*, double*);
} Importer;

struct Instance {
  Importer importer;
  char name[TEXT_BYTES];
  const Model* model;
  bool variable_step, interpolates, restores, event_mode, early_return, overshoots;
  double nominal;
  bool is_intermediate[SLOTS]; /* It is among requiredIntermediateVariables. */

  size_t state_count, indicator_count;
  unsigned state_slot[SLOTS], rate_slot[SLOTS], indicator_slot;

  const char* call; /* The function under way. */
  State now;
  Saved* saved;
  double earliest_restore; /* As noSetFMUStatePriorToCurrentPoint has promised. */
  double step_length;      /* Of the first step, or 0 before it. */
};

/* The first statement of each FMI function. */
#define REQUIRE(modes) \
  if (!begin_call(self, __func__, modes)) return ERROR
bool begin_call(Instance* self, const char* call, unsigned modes);
__attribute__((format(printf, 2, 3))) Status refuse(Instance* self, const char* format, ...);

/* The token is like "ball fmi3 nominal=1 exchange restores". Null if refused. */
Instance* instantiate(const char* call, const char* name, const char* token, Importer importer);
void free_instance(Instance* self);
Status reset(Instance* self);
Status set_up_experiment(Instance* self, double start, bool has_stop, double stop);
Status exit_initialization(Instance* self);
void calculate(Instance* self);

/* `values` has the C type that this version of FMI gives to `type`. FMI 2 passes `count` as `size`. */
Status get_values(Instance* self, Type type, const unsigned* references, size_t count, void* values,
                  size_t size);
Status set_values(Instance* self, Type type, const unsigned* references, size_t count, const void* values,
                  size_t size);

Status save_state(Instance* self, Saved** saved);
Status restore_state(Instance* self, Saved* saved);
Status free_state(Instance* self, Saved** saved);

Status enter_event_mode(Instance* self);
/* One round of the event iteration. Gives whether anything changed. */
bool update_discrete_states(Instance* self);
Status leave_event_mode(Instance* self, Mode next);

Status check_stop_time(Instance* self, double time);
Status set_time(Instance* self, double time);
Status complete_integrator_step(Instance* self, bool no_earlier_restore);
Status set_states(Instance* self, const double* states, size_t size);
Status get_states(Instance* self, double* states, size_t size);
Status get_rates(Instance* self, double* rates, size_t size);
Status get_nominals(Instance* self, double* nominals, size_t size);
Status get_indicators(Instance* self, double* indicators, size_t size);

/* It may end early, at an event: `now` tells where and why. */
Status do_step(Instance* self, double from, double length, bool no_earlier_restore);

/* Defines an FMI function whose ability no model description declares. */
#define UNDECLARED(function, ability)                         \
  Status function(Instance* self) {                           \
    self->call = #function;                                   \
    return refuse(self, "the FMU does not declare " ability); \
  }
