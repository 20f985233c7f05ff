#pragma once

namespace aggsim::fmu {

// While one exists, an FMU's own code is running. If the process crashes or exits meanwhile, its last line
// of output names that aggregate, which the coordinator cannot tell from the others in its group.
class ForeignCall {
 public:
  // Both texts must outlive it. `seconds` is the FMU's own time.
  ForeignCall(const char* aggregate, const char* function, double seconds);
  ForeignCall(const ForeignCall&) = delete;
  ForeignCall& operator=(const ForeignCall&) = delete;
  ~ForeignCall();
};

}  // namespace aggsim::fmu
