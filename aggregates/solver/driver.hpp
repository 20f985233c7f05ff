#pragma once

#include <aggsim/event.hpp>
#include <aggsim/solver.hpp>
#include <functional>

#include "aggregates/solver/member.hpp"

namespace aggsim::solver {

class System;

// What a system has done since the previous call of Options::report.
struct WorkCounts {
  std::uint64_t steps;
  std::uint64_t rejected;
  std::uint64_t iterations;
  double error;
};

// Runs a system of equations by an aggregate's clock: a solver's members, or the aggregate's own equations.
// It must be a member of that aggregate.
class Driver {
 public:
  struct Options {
    Period period;
    std::optional<double> tolerance;
    bool sends_at_end = true;
    // Another solver's first outputs may still come, so it stays in initialisation until the last band.
    bool starts_last = false;
    // These two are for a solver. Without them, the first outputs leave at once and again as inputs change
    // them.
    std::function<void(Aggregate&)> update_clock;
    std::function<void(const WorkCounts&)> report;
  };

  // Inputs take effect in that band of their instant.
  Driver(Aggregate* aggregate, Band band);
  ~Driver();

  // From on_start, on_inputs and on_end.
  void start(std::vector<Member*> members, std::vector<Solver::Link> links, Options options);
  void take_inputs();
  void end();
  bool has_started() const { return run != nullptr; }

 private:
  class Run;

  Aggregate* owner;
  Event wake;
  LateEvent late;
  LateEvent last;
  std::unique_ptr<Run> run;
};

}  // namespace aggsim::solver
