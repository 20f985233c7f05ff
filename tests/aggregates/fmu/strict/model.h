/* The equations and variables of the strict FMUs, with nothing of FMI in them. */
#pragma once

#include <stdbool.h>

enum { SLOTS = 16, TEXT_BYTES = 256 };

/* tests/support/strict_fmus.py reads Type, Role and Variable to write the model description. */
typedef enum { REAL, INTEGER, BOOLEAN, STRING } Type;

typedef enum {
  STATE, /* Also an output. */
  RATE,  /* The derivatives are in the order of their states. */
  INPUT,
  DISCRETE_INPUT,
  OUTPUT,
  DISCRETE_OUTPUT,
  PARAMETER,
  TUNABLE,
  INDICATOR, /* A model has one at most. */
  TIME,
} Role;

typedef struct {
  const char* name; /* Null in a slot that begins no variable. */
  Role role;
  const char* depends_on; /* Names, with spaces between. */
  double start;           /* An array starts at 1, 2, 3, ... times this. */
  Type type;
  int elements; /* 0 for a scalar. An array takes as many slots. */
  const char* unit;
} Variable;

typedef struct {
  double slot[SLOTS];
  char text[TEXT_BYTES]; /* The value of every string variable. */
  double time;
  double next_event; /* Infinite if there is none. */
  bool wants_to_stop;
} Values;

/* Any function may be null. */
typedef struct {
  const char* name;
  Variable variables[SLOTS]; /* A variable's slot is its value reference. */
  void (*calculate)(Values*);
  double inner_step; /* The longest step of Runge-Kutta, or 0 for any. */
  void (*leave_initialization)(Values*);
  bool (*handle_event)(Values*); /* Whether one was due. */
  bool (*has_step_event)(const Values*);
  void (*end_step)(Values*);
} Model;

/* Null if there is none. */
const Model* strict_model(const char* name);
/* Null if that value reference begins no variable. The last slot of each model is `time`. */
const Variable* strict_variable(const Model* model, unsigned slot);

/* How far two times may differ by rounding alone. */
double rounding_at(double time);
bool time_event_is_due(const Values* values);
