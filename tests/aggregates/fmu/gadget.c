#include "gadget.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  no_fault,
  fault_error,
  fault_fatal,
  fault_discard,
  fault_crash,
  fault_exit,
  fault_hang,
  fault_warning
};

Mode mode;
double number[numbers];
bool wants_to_stop;
static bool set_since_step;
static char salutation[32];
static char given_word[64];

static Status refuse(const char* why) {
  say(error, why);
  return error;
}

void* handed_back(void* environment) { return getenv("GADGET_FALSE_POINTER") != NULL ? &mode : environment; }

bool instantiate(const char* resources, bool debug) {
  char path[4200];
  snprintf(path, sizeof path, "%.4096sgreeting.txt", resources);
  FILE* file = fopen(path, "r");
  if (file == NULL) return refuse("there is no greeting.txt") == ok;
  salutation[fread(salutation, 1, sizeof salutation - 1, file)] = 0;
  fclose(file);
  if (debug) say(ok, "debugging");
  number[u] = 0.5;
  number[gain] = 1;
  number[stop_at] = number[fault_at] = 1e300;
  number[size] = 3;
  number[spin] = 30;
  number[heat] = 100;
  number[rise] = 10;
  for (int i = 0; i < 3; ++i) number[vector + i] = i + 1;
  set_text("world");
  return true;
}

Status change_mode(Mode from, Mode to) {
  if (mode != from) return refuse("a change of mode is out of turn");
  mode = to;
  if (to == terminated) say(ok, "terminated");
  return ok;
}

Status before_get(void) {
  if (mode != initialising && mode != stepping) return refuse("a get is out of turn");
  if (set_since_step) return refuse("a get follows a set");
  number[y] = number[gain] * number[u] + number[bias];
  number[der_x] = number[u];
  number[off] = number[on] == 0;
  for (int i = 0; i < number[size]; ++i) number[doubled + i] = 2 * number[vector + i];
  return ok;
}

Status before_set(uint32_t reference) {
  const bool is_input =
      reference == u || reference == n || reference == on || reference == word || reference == vector;
  const bool allowed = (mode == configuring) == (reference == size) && mode <= stepping &&
                       (is_input ? mode != instantiated : mode != stepping || reference == gain);
  set_since_step = mode == stepping;
  return allowed ? ok : refuse("a set is out of turn");
}

size_t length_of(uint32_t reference) {
  if (reference == vector || reference == doubled) return (size_t)number[size];
  if (reference == small) return 4;
  return reference == flags ? 2 : 1;
}

const char* get_text(uint32_t reference) {
  static char text[128];
  snprintf(text, sizeof text, "%s%s", reference == greeting ? salutation : "", given_word);
  return text;
}

void set_text(const char* text) { snprintf(given_word, sizeof given_word, "%s", text); }

static Status misbehave(void) {
  switch ((int)number[fault]) {
    case fault_error:
      return refuse("the solver gave up at 100%");
    case fault_fatal:
      mode = broken;
      return fatal;
    case fault_discard:
      return discard;
    case fault_crash:
      return raise(SIGSEGV) == 0 ? ok : error;
    case fault_exit:
      exit(7);
    case fault_hang:
      say(ok, "hanging");
      sleep(60);
      return error;
    default:
      say(warning, "it is getting\nwarm");
      return warning;
  }
}

Status step(double from, double length) {
  if (mode != stepping || wants_to_stop) return refuse("a step is out of turn");
  if (from != number[seconds] || length <= 0) return refuse("a step does not follow the last");
  if (number[stop_time] >= 0 && from + length > number[stop_time])
    return refuse("a step passes the stop time");
  const Status status = from + length > number[fault_at] ? misbehave() : ok;
  if (status > warning) return status;
  set_since_step = false;
  wants_to_stop = from + length >= number[stop_at];
  number[last_step] = wants_to_stop ? number[stop_at] - from : length;
  number[seconds] = from + number[last_step];
  number[x] += number[u] * number[last_step];
  number[total] += number[n];
  return status;
}

void free_instance(void) {
  if (mode == broken) abort();
}
