#pragma once

#include "coordinator/conform/host_under_test.hpp"

namespace aggsim::coordinator::conform {

// Puts one type through every trial, each in a new process. Throws NotTestable or Interrupted.
CheckResults run_test_suite(const v1::Hello::Type& type, const ConformOptions& options);

}  // namespace aggsim::coordinator::conform
