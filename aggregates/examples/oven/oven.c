// The plant of configs/hybrid.yaml, as an FMU for co-simulation by FMI 3:
//
//   heat_capacity * d(temperature)/dt = power - (wall_loss + parts * part_loss) * (temperature - room)
//
// It has only the functions that aggsim calls. An FMU for other tools must export all of the standard's.
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

// The standard fixes the arguments, and most are of no use here.
#pragma GCC diagnostic ignored "-Wunused-parameter"

typedef enum { ok = 0, error = 3 } Status;

// The value references of modelDescription.xml. An instance is an array of these variables.
enum { seconds, power, parts, temperature, energy, room, heat_capacity, wall_loss, part_loss, variables };

double* fmi3InstantiateCoSimulation(const char* name, const char* token, const char* resources, bool visible,
                                    bool logging, bool event_mode, bool early_return, const uint32_t* wanted,
                                    size_t wanted_count, void* environment, void (*logger)(void),
                                    void (*update)(void)) {
  double* oven = calloc(variables, sizeof(double));
  if (oven == NULL) return NULL;
  oven[temperature] = oven[room] = 293.15;
  oven[heat_capacity] = 90000;
  oven[wall_loss] = 25;
  oven[part_loss] = 30;
  return oven;
}

Status fmi3EnterInitializationMode(double* oven, bool has_tolerance, double tolerance, double start,
                                   bool has_stop, double stop) {
  oven[seconds] = start;
  return ok;
}

Status fmi3ExitInitializationMode(double* oven) { return ok; }
Status fmi3Terminate(double* oven) { return ok; }
void fmi3FreeInstance(double* oven) { free(oven); }

Status fmi3GetFloat64(double* oven, const uint32_t* references, size_t count, double* values, size_t size) {
  for (size_t i = 0; i < count; ++i) {
    if (references[i] >= variables) return error;
    values[i] = oven[references[i]];
  }
  return ok;
}

Status fmi3SetFloat64(double* oven, const uint32_t* references, size_t count, const double* values,
                      size_t size) {
  for (size_t i = 0; i < count; ++i) {
    if (references[i] >= variables) return error;
    oven[references[i]] = values[i];
  }
  return ok;
}

// The inputs are constant within a step, so the equation has an exact solution.
Status fmi3DoStep(double* oven, double from, double length, bool no_rollback, bool* event, bool* terminate,
                  bool* returned_early, double* reached) {
  const double loss = oven[wall_loss] + fmax(oven[parts], 0) * oven[part_loss];
  const double settled = oven[room] + oven[power] / loss;
  oven[temperature] = settled + (oven[temperature] - settled) * exp(-loss * length / oven[heat_capacity]);
  oven[energy] += oven[power] * length;
  *reached = oven[seconds] = from + length;
  *event = *terminate = *returned_early = false;
  return ok;
}
