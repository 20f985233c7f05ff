#pragma once

namespace aggsim::fmu {

// While one exists, an FMU's own code is running. If the process crashes or exits meanwhile, its last line
// of output names that aggregate, which the coordinator cannot tell from the others in its group.
class ForeignCall {
 public:
  // The texts must outlive it. `time` is the FMU's own.
  ForeignCall(const char* aggregate, const char* function, double time, const char* unit);
  ForeignCall(const ForeignCall&) = delete;
  ForeignCall& operator=(const ForeignCall&) = delete;
  ~ForeignCall();

  // As given to the one that exists; else null.
  static const char* aggregate();

 private:
  // An FMU may call back for inputs, and is then called within a call.
  const char* outer_aggregate;
  const char* outer_function;
};

}  // namespace aggsim::fmu
