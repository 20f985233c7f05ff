/* Getting and setting variables, and which of them each mode allows. */
#include <stdio.h>
#include <string.h>

#include "instance.h"

static size_t size_of(const Variable* variable) { return variable->elements > 0 ? variable->elements : 1; }

static Status check_references(Instance* self, Type type, const unsigned* references, size_t count,
                               size_t size) {
  size_t needed = 0;
  for (size_t i = 0; i < count; ++i) {
    const Variable* variable = strict_variable(self->model, references[i]);
    if (variable == NULL || variable->type != type)
      return refuse(self, "no variable of this type has the value reference %u", references[i]);
    needed += size_of(variable);
  }
  return needed == size ? OK : refuse(self, "the variables have %zu values, and not %zu", needed, size);
}

/* The rule that forbids it, or null. */
static const char* rule_against_getting(const Instance* self, Role role) {
  if (self->now.mode == INTERMEDIATE) return "intermediateVariableGetAllowed is false";
  if (self->now.mode == STEP && self->now.set_since_step)
    return "no Get may follow a Set without a DoStep between";
  if (self->now.mode == INITIALIZATION && self->importer.version == 2 && role != STATE && role != RATE &&
      role != OUTPUT && role != DISCRETE_OUTPUT)
    return "in initialization mode, only outputs and initial unknowns can be read";
  return NULL;
}

static const char* rule_against_setting(const Instance* self, unsigned slot, Role role, bool changes) {
  const bool is_input = role == INPUT || role == DISCRETE_INPUT;
  switch (self->now.mode) {
    case INSTANTIATED:
    case INITIALIZATION:
      return is_input || role == STATE || role == PARAMETER || role == TUNABLE ? NULL
                                                                               : "it has no start value";
    case CONTINUOUS:
      if (role == INPUT || role == STATE) return NULL;
      return "in continuous-time mode, only continuous inputs and states can be set";
    case INTERMEDIATE:
      return self->is_intermediate[slot] ? NULL : "it is not among requiredIntermediateVariables";
    default:
      if (!is_input && role != TUNABLE)
        return "after initialization, only inputs and tunable parameters can be set";
      if (self->now.mode == STEP && self->importer.event_mode_used && role == DISCRETE_INPUT && changes)
        return "with eventModeUsed, a discrete input can change only in event mode";
      return NULL;
  }
}

/* A boolean is an int in FMI 2, and a bool in FMI 3. */
static bool is_bool(const Instance* self, Type type) {
  return type == BOOLEAN && self->importer.version == 3;
}

static void write_value(const Instance* self, Type type, unsigned slot, void* values, size_t index) {
  const double value = self->now.values.slot[slot];
  if (type == REAL) {
    ((double*)values)[index] = value;
  } else if (type == STRING) {
    ((const char**)values)[index] = self->now.values.text;
  } else if (is_bool(self, type)) {
    ((bool*)values)[index] = value != 0;
  } else {
    ((int*)values)[index] = (int)value;
  }
}

/* Gives whether the value has changed. */
static bool read_value(Instance* self, Type type, unsigned slot, const void* values, size_t index) {
  Values* own = &self->now.values;
  if (type == STRING) {
    const char* text = ((const char* const*)values)[index];
    if (strcmp(own->text, text) == 0) return false;
    snprintf(own->text, sizeof own->text, "%s", text);
    return true;
  }
  const double before = own->slot[slot];
  if (type == REAL) {
    own->slot[slot] = ((const double*)values)[index];
  } else {
    own->slot[slot] = is_bool(self, type) ? ((const bool*)values)[index] : ((const int*)values)[index];
  }
  return own->slot[slot] != before;
}

Status get_values(Instance* self, Type type, const unsigned* references, size_t count, void* values,
                  size_t size) {
  if (check_references(self, type, references, count, size) != OK) return ERROR;
  calculate(self);
  for (size_t i = 0, index = 0; i < count; ++i) {
    const Variable* variable = strict_variable(self->model, references[i]);
    const char* rule = rule_against_getting(self, variable->role);
    if (rule != NULL) return refuse(self, "\"%s\" cannot be read: %s", variable->name, rule);
    for (size_t element = 0; element < size_of(variable); ++element)
      write_value(self, type, references[i] + element, values, index++);
  }
  return OK;
}

Status set_values(Instance* self, Type type, const unsigned* references, size_t count, const void* values,
                  size_t size) {
  if (check_references(self, type, references, count, size) != OK) return ERROR;
  for (size_t i = 0, index = 0; i < count; ++i) {
    const Variable* variable = strict_variable(self->model, references[i]);
    bool changes = false;
    for (size_t element = 0; element < size_of(variable); ++element)
      changes |= read_value(self, type, references[i] + element, values, index++);
    const char* rule = rule_against_setting(self, references[i], variable->role, changes);
    if (rule != NULL) return refuse(self, "\"%s\" cannot be set: %s", variable->name, rule);
    if (self->now.mode == STEP) self->now.set_since_step = true;
  }
  return OK;
}
