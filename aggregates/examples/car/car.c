// The two halves of configs/quarter_car.yaml, as FMUs for co-simulation by FMI 2:
//
//   chassis:  mass * dv/dt = force
//   wheel:    mass * dv/dt = tyre * (road - z) - force,  force = spring * (z - z_above) + damper * (v -
//   v_above)
//
// Each interpolates its inputs and can restore its state. It has only the functions that aggsim calls.
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

// The standard fixes the arguments, and most are of no use here.
#pragma GCC diagnostic ignored "-Wunused-parameter"

typedef enum { ok = 0, error = 3 } Status;

// The value references of both model descriptions. Those before `mass` change within a step.
enum { z, v, force, z_above, v_above, mass, spring, damper, tyre, road, variables };

typedef struct {
  bool is_wheel;
  double value[variables];
  double slope[variables];
} Part;

Part* fmi2Instantiate(const char* name, int interface, const char* guid, const char* resources,
                      const void* callbacks, int visible, int logging) {
  Part* part = malloc(sizeof(Part));
  if (part == NULL) return NULL;
  const bool is_wheel = strcmp(guid, "aggsim-example-wheel") == 0;
  *part = (Part){
      is_wheel,
      {[mass] = is_wheel ? 40 : 400, [spring] = 15000, [damper] = 1000, [tyre] = 150000, [road] = 0.1}};
  return part;
}

Status fmi2SetupExperiment(Part* part, int has_tolerance, double tolerance, double start, int has_stop,
                           double stop) {
  return ok;
}
Status fmi2EnterInitializationMode(Part* part) { return ok; }
Status fmi2ExitInitializationMode(Part* part) { return ok; }
Status fmi2Terminate(Part* part) { return ok; }
void fmi2FreeInstance(Part* part) { free(part); }

static double force_at(const Part* part, const double* x) {
  if (!part->is_wheel) return x[force];
  return part->value[spring] * (x[z] - x[z_above]) + part->value[damper] * (x[v] - x[v_above]);
}

Status fmi2GetReal(Part* part, const unsigned* references, size_t count, double* values) {
  for (size_t i = 0; i < count; ++i) {
    if (references[i] >= variables) return error;
    values[i] = references[i] == force ? force_at(part, part->value) : part->value[references[i]];
  }
  return ok;
}

static Status store(double* target, const unsigned* references, size_t count, const double* values) {
  for (size_t i = 0; i < count; ++i) {
    if (references[i] >= variables) return error;
    target[references[i]] = values[i];
  }
  return ok;
}

Status fmi2SetReal(Part* part, const unsigned* references, size_t count, const double* values) {
  return store(part->value, references, count, values);
}

Status fmi2SetRealInputDerivatives(Part* part, const unsigned* references, size_t count, const int* orders,
                                   const double* values) {
  for (size_t i = 0; i < count; ++i) {
    if (orders[i] != 1) return error;
  }
  return store(part->slope, references, count, values);
}

// One step of the classical Runge-Kutta method.
static void advance(Part* part, double length) {
  static const double reach[] = {0, 0.5, 0.5, 1};
  static const double weight[] = {1, 2, 2, 1};
  double rate[mass] = {0};
  double sum[mass] = {0};
  for (int stage = 0; stage < 4; ++stage) {
    double x[mass];
    for (int i = 0; i < mass; ++i) {
      x[i] = part->value[i] + length * reach[stage] * rate[i];
      rate[i] = part->slope[i];
    }
    const double pushed = force_at(part, x);
    rate[z] = x[v];
    rate[v] = (part->is_wheel ? part->value[tyre] * (part->value[road] - x[z]) - pushed : pushed) /
              part->value[mass];
    for (int i = 0; i < mass; ++i) sum[i] += weight[stage] * rate[i];
  }
  for (int i = 0; i < mass; ++i) part->value[i] += length * sum[i] / 6;
}

Status fmi2DoStep(Part* part, double from, double length, int no_rollback) {
  const long steps = lround(ceil(length / 2.5e-4));
  for (long i = 0; i < steps; ++i) advance(part, length / (double)steps);
  return ok;
}

Status fmi2GetFMUstate(Part* part, Part** saved) {
  if (*saved == NULL) *saved = malloc(sizeof(Part));
  if (*saved == NULL) return error;
  **saved = *part;
  return ok;
}

Status fmi2SetFMUstate(Part* part, const Part* saved) {
  *part = *saved;
  return ok;
}

Status fmi2FreeFMUstate(Part* part, Part** saved) {
  free(*saved);
  *saved = NULL;
  return ok;
}
