#pragma once

// A model for tests, behind either version's interface. It refuses every call that the standard forbids,
// and fails on request. Its state is global, as that of many real FMUs is.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

typedef enum { ok, warning, discard, error, fatal } Status;
typedef enum { instantiated, configuring, initialising, stepping, terminated, broken } Mode;

// The value references of the model descriptions. Element i of an array is at its reference + i.
// clang-format off
enum {
  seconds, u, x, y, gain, bias, der_x, stop_at, fault_at, fault, n, total, on, off, word, greeting,
  stop_time, last_step, spin, heat, rise, size, vector = 30, doubled = 40, small = 50, flags = 60, numbers = 70
};
// clang-format on

extern Mode mode;
extern double number[numbers];
extern bool wants_to_stop;

// Each interface defines this.
void say(Status status, const char* message);

// What the logger is given for its environment: a false pointer, if GADGET_FALSE_POINTER is set.
void* handed_back(void* environment);

bool instantiate(const char* resources, bool debug);
Status change_mode(Mode from, Mode to);
// Calls to get or set a variable begin with these.
Status before_get(void);
Status before_set(uint32_t reference);
size_t length_of(uint32_t reference);
const char* get_text(uint32_t reference);
void set_text(const char* text);
// The C library has a function of this name too, which must not take its place.
Status step(double from, double length);
void free_instance(void);
