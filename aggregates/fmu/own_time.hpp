#pragma once

#include <aggsim/param.hpp>

#include "aggregates/fmu/instance.hpp"

namespace aggsim::fmu {

// From on_setup: the length of a step, as given or as the FMU suggests. Reports what is wrong with it.
std::optional<Period> choose_period(Aggregate& owner, const Param<Period>& period,
                                    const Description& description);

// An FMU's own time, which has its own unit and start, and the steps that take it to a model time.
class OwnTime {
 public:
  struct Step {
    double from;
    double length;
  };

  OwnTime(const Description& description, Period step, double start_time);

  double at(Time time) const { return start + to_double(time.ns()) / unit_ns; }
  Span span(const std::optional<Time>& until) const;
  // The next step on the way to `time`, if there is one. An FMU of one step length gets whole periods only.
  std::optional<Step> step_towards(Time time);
  // The model time that the steps so far have reached.
  Time reached() const { return done; }

 private:
  Period period;
  double start;
  double unit_ns;
  std::optional<double> fixed_length;
  double point;  // Where the last step of that length ended.
  Nanoseconds steps = 0;
  Time done;
};

}  // namespace aggsim::fmu
