#pragma once

#include <stdint.h>

// What the binary of an exported FMU and `aggsim serve-fmu` say to each other, over a socket on one machine.
// Exported FMUs outlive a release, so nothing here may change its number or its layout.
//
// Every message is a header and `size` bytes. A request is answered by any number of log lines, and then by
// one message whose code is an FMI status.
struct FmuHeader {
  uint32_t code;
  uint32_t size;
};

enum FmuRequest {
  fmu_instantiate = 1,  // The token.
  fmu_set_times = 2,    // FmuTimes: the start, and the stop or NaN.
  fmu_enter_initialisation = 3,
  fmu_exit_initialisation = 4,
  fmu_do_step = 5,  // FmuTimes: the start and the length. The answer is FmuStepEnd.
  fmu_get = 6,      // FmuAccess, and the references. The answer has the values.
  fmu_set = 7,      // FmuAccess, the references and the values.
  fmu_terminate = 8,
  fmu_reset = 9,
};

enum FmuAnswer {
  fmu_ok = 0,
  fmu_warning = 1,
  fmu_discard = 2,
  fmu_error = 3,
  fmu_log = 100,  // Plus the line's status.
};

// Values lie as in a C array, and texts one after another, each with its zero.
enum FmuType { fmu_float64 = 0, fmu_int32 = 1, fmu_int64 = 2, fmu_bool8 = 3, fmu_bool32 = 4, fmu_text = 5 };

struct FmuAccess {
  uint32_t type;
  uint32_t count;
};

struct FmuTimes {
  double start;
  double other;
};

struct FmuStepEnd {
  double time;
  uint64_t is_cut_short;  // The run has ended within the step.
};

static inline uint32_t fmu_size_of(uint32_t type) {
  if (type == fmu_float64 || type == fmu_int64) return 8;
  return type == fmu_bool8 ? 1 : 4;
}
