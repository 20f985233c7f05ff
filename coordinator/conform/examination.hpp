#pragma once

#include "coordinator/conform/subject.hpp"

namespace aggsim::coordinator::conform {

// Puts one type through every trial, each in a new process. Throws Obstacle or Interrupted.
Verdict examine(const v1::Hello::Type& type, const ConformOptions& options);

}  // namespace aggsim::coordinator::conform
