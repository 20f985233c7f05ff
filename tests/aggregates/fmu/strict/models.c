#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

double rounding_at(double time) { return 1e-12 + 1e-15 * fabs(time); }

bool time_event_is_due(const Values* values) {
  return values->time + rounding_at(values->time) >= values->next_event;
}

/* The slots of the models with one state, and of those with one output and no state. */
enum { X, DER_X, U, TAU };
enum { Y };

/* The quarter car: 400 kg on a spring and damper, on a wheel of 40 kg whose tyre meets a kerb of 0.1 m. */
enum { Z, V, DER_Z, DER_V, FORCE, Z_ABOVE, V_ABOVE };

static void calculate_chassis(Values* values) {
  double* x = values->slot;
  x[DER_Z] = x[V];
  x[DER_V] = x[FORCE] / 400;
}

static const Model chassis = {
    "chassis",
    {{"z", STATE}, {"v", STATE}, {"der(z)", RATE, "v"}, {"der(v)", RATE, "force"}, {"force", INPUT}},
    calculate_chassis,
    2.5e-4,
};

static void calculate_wheel(Values* values) {
  double* x = values->slot;
  x[FORCE] = 15000 * (x[Z] - x[Z_ABOVE]) + 1000 * (x[V] - x[V_ABOVE]);
  x[DER_Z] = x[V];
  x[DER_V] = (150000 * (0.1 - x[Z]) - x[FORCE]) / 40;
}

static const Model wheel = {
    "wheel",
    {{"z", STATE},
     {"v", STATE},
     {"der(z)", RATE, "v"},
     {"der(v)", RATE, "z v z_above v_above"},
     {"force", OUTPUT, "z v z_above v_above"},
     {"z_above", INPUT},
     {"v_above", INPUT}},
    calculate_wheel,
    2.5e-4,
};

enum { GAIN_U = 1, GAIN_K, GAIN_B };

static void calculate_gain(Values* values) {
  double* x = values->slot;
  x[Y] = x[GAIN_K] * x[GAIN_U] + x[GAIN_B];
}

static const Model gain = {
    "gain",
    {{"y", OUTPUT, "u k b"}, {"u", INPUT}, {"k", TUNABLE, .start = 1}, {"b", PARAMETER}},
    calculate_gain,
};

static void calculate_ramp(Values* values) { values->slot[Y] = values->time; }

static const Model ramp = {"ramp", {{"y", OUTPUT, "time"}}, calculate_ramp};

static void calculate_lag(Values* values) {
  double* x = values->slot;
  x[DER_X] = (x[U] - x[X]) / x[TAU];
}

static const Model lag = {
    "lag",
    {{"x", STATE}, {"der(x)", RATE, "x u tau"}, {"u", INPUT}, {"tau", PARAMETER, .start = 1}},
    calculate_lag,
    1e-3,
};

static void calculate_integrator(Values* values) { values->slot[DER_X] = values->slot[U]; }

static const Model integrator = {
    "integrator",
    {{"x", STATE}, {"der(x)", RATE, "u"}, {"u", INPUT}},
    calculate_integrator,
    1e-2,
};

enum { H, DER_H = DER_Z, RESTITUTION = DER_V + 1, BOUNCES, CLEARANCE, RESTING };

static void calculate_ball(Values* values) {
  double* x = values->slot;
  x[DER_H] = x[V];
  x[DER_V] = x[RESTING] ? 0 : -9.81;
  /* An indicator must not be 0 after its event, when the ball is on the floor. */
  x[CLEARANCE] = x[H] + 1e-100;
}

static bool bounce(Values* values) {
  const double least_speed = 0.1;
  double* x = values->slot;
  if (x[CLEARANCE] > 0 || x[V] >= 0) return false;
  x[H] = 0;
  x[V] *= -x[RESTITUTION];
  x[BOUNCES] += 1;
  x[RESTING] = x[V] < least_speed;
  if (x[RESTING]) x[V] = 0;
  return true;
}

static const Model ball = {
    "ball",
    {{"h", STATE, .start = 1},
     {"v", STATE},
     {"der(h)", RATE, "v"},
     {"der(v)", RATE},
     {"e", TUNABLE, .start = 0.7},
     {"bounces", DISCRETE_OUTPUT, .type = INTEGER},
     {"clearance", INDICATOR, "h"}},
    calculate_ball,
    1e-3,
    .handle_event = bounce,
};

enum { STAIR_COUNT = 1, STAIR_START };

static void plan_next_stair(Values* values) {
  values->next_event = values->slot[STAIR_START] + 0.3 * (values->slot[STAIR_COUNT] + 1);
}

static void start_stair(Values* values) {
  values->slot[STAIR_START] = values->time;
  plan_next_stair(values);
}

static bool climb_stair(Values* values) {
  if (!time_event_is_due(values)) return false;
  values->slot[Y] = ++values->slot[STAIR_COUNT];
  plan_next_stair(values);
  return true;
}

static const Model stair = {
    "stair",
    {{"y", DISCRETE_OUTPUT}, {"count", DISCRETE_OUTPUT, .type = INTEGER}},
    .leave_initialization = start_stair,
    .handle_event = climb_stair,
};

enum { WRAP_COUNT = DER_X + 1 };

static void calculate_wrap(Values* values) { values->slot[DER_X] = 1; }
static bool is_past_one(const Values* values) { return values->slot[X] > 1; }

static bool wrap_around(Values* values) {
  if (!is_past_one(values)) return false;
  values->slot[X] -= 1;
  values->slot[WRAP_COUNT] += 1;
  return true;
}

static const Model wrap = {
    "wrap",
    {{"x", STATE}, {"der(x)", RATE}, {"count", DISCRETE_OUTPUT, .type = INTEGER}},
    calculate_wrap,
    1e-2,
    .handle_event = wrap_around,
    .has_step_event = is_past_one,
};

enum { A, B, C, DER_A, DER_B, DER_C };

static void calculate_robertson(Values* values) {
  double* x = values->slot;
  x[DER_A] = -0.04 * x[A] + 1e4 * x[B] * x[C];
  x[DER_C] = 3e7 * x[B] * x[B];
  x[DER_B] = -x[DER_A] - x[DER_C];
}

static const Model robertson = {
    "robertson",
    {{"a", STATE, .start = 1},
     {"b", STATE},
     {"c", STATE},
     {"der(a)", RATE, "a b c"},
     {"der(b)", RATE, "a b c"},
     {"der(c)", RATE, "b"}},
    calculate_robertson,
};

enum { SWITCH_INPUTS = 4 };

static void calculate_switch(Values* values) {
  memcpy(values->slot + SWITCH_INPUTS, values->slot, SWITCH_INPUTS * sizeof(double));
}

static const Model switch_model = {
    "switch",
    {{"flag", DISCRETE_INPUT, .type = BOOLEAN},
     {"number", DISCRETE_INPUT, .type = INTEGER},
     {"text", DISCRETE_INPUT, .type = STRING},
     {"level", DISCRETE_INPUT},
     {"flag_out", DISCRETE_OUTPUT, "flag", .type = BOOLEAN},
     {"number_out", DISCRETE_OUTPUT, "number", .type = INTEGER},
     {"text_out", DISCRETE_OUTPUT, "text", .type = STRING},
     {"level_out", DISCRETE_OUTPUT, "level"}},
    calculate_switch,
};

enum { WIDTH = 3, VECTOR_DER_X = WIDTH, VECTOR_U = 2 * WIDTH, VECTOR_Y = 3 * WIDTH };

static void calculate_vector(Values* values) {
  for (double* x = values->slot; x < values->slot + WIDTH; ++x) {
    x[VECTOR_DER_X] = x[VECTOR_U] - x[X];
    x[VECTOR_Y] = 2 * x[X];
  }
}

static const Model vector = {
    "vector",
    {[X] = {"x", STATE, .start = 1, .elements = WIDTH, .unit = "m"},
     [VECTOR_DER_X] = {"der(x)", RATE, "x u", .elements = WIDTH},
     [VECTOR_U] = {"u", INPUT, .elements = WIDTH, .unit = "m"},
     [VECTOR_Y] = {"y", OUTPUT, "x", .elements = WIDTH, .unit = "m"}},
    calculate_vector,
    1e-3,
};

static void start_late(Values* values) { values->slot[Y] = 298; }

static const Model late = {"late", {{"y", OUTPUT}}, .leave_initialization = start_late};

static void draw_noise(Values* values) { values->slot[Y] = rand() / (double)RAND_MAX; }

static const Model noise = {"noise", {{"y", OUTPUT}}, .end_step = draw_noise};

enum { QUIT_AT = 1 };

static void plan_to_quit(Values* values) { values->next_event = values->slot[QUIT_AT]; }

static bool quit(Values* values) {
  if (!time_event_is_due(values)) return false;
  values->next_event = INFINITY;
  values->wants_to_stop = true;
  return true;
}

static const Model quitter = {
    "quitter",
    {{"y", OUTPUT, "time"}, {"at", PARAMETER, .start = 1}},
    calculate_ramp,
    .leave_initialization = plan_to_quit,
    .handle_event = quit,
};

static void calculate_blowup(Values* values) { values->slot[DER_X] = values->slot[X] * values->slot[X]; }

static const Model blowup = {
    "blowup",
    {{"x", STATE, .start = 1}, {"der(x)", RATE, "x"}},
    calculate_blowup,
    2.5e-4,
};

const Model* strict_model(const char* name) {
  static const Model* const all[] = {&chassis, &wheel, &gain,    &ramp,      &lag,          &integrator,
                                     &ball,    &stair, &wrap,    &robertson, &switch_model, &vector,
                                     &late,    &noise, &quitter, &blowup};
  for (size_t i = 0; i < sizeof all / sizeof *all; ++i) {
    if (strcmp(all[i]->name, name) == 0) return all[i];
  }
  return NULL;
}

const Variable* strict_variable(const Model* model, unsigned slot) {
  static const Variable time = {"time", TIME};
  if (slot == SLOTS - 1) return &time;
  return slot < SLOTS && model->variables[slot].name != NULL ? &model->variables[slot] : NULL;
}
