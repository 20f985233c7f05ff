#pragma once

#include <aggsim/param.hpp>

#include "aggregates/fmu/instance.hpp"

namespace aggsim::fmu {

// From on_setup: the length of a step, as given or as the FMU suggests. Reports what is wrong with it.
std::optional<Period> choose_period(Aggregate& owner, const Param<Period>& period,
                                    const Description& description);

// From on_setup, for a period that does not suit the FMU's internal step.
void warn_of_unsuited_period(Aggregate& owner, Period period, const Description& description);

// An FMU's own time, which has its own unit and start, and the steps that take it to a model time.
class OwnTime {
 public:
  struct Step {
    double from;
    double length;
  };

  OwnTime(const Description& description, Period step, double start_time);

  double at(Time time) const { return start + to_double(time.ns()) / unit_ns; }
  // Adds that many nanoseconds, and rounds down. Nothing for a time past the end of model time.
  std::optional<Time> model_time(double own, double rounding) const;
  Span span(const std::optional<Time>& until) const;
  // The next step on the way to `time`, if there is one. An FMU of one step length gets whole periods only.
  std::optional<Step> step_towards(Time time);
  // The model time that the steps so far have reached.
  Time reached() const { return done; }

  void warn_of_late_stop(Aggregate& owner, double own) const;
  void warn_of_early_end(Aggregate& owner) const;

 private:
  const TimeUnit* unit;
  Period period;
  double start;
  double unit_ns;
  std::optional<double> fixed_length;
  double point;  // Where the last step of that length ended.
  Nanoseconds steps = 0;
  Time done;
};

}  // namespace aggsim::fmu
