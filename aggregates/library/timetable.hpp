#pragma once

#include <aggsim/param.hpp>
#include <optional>
#include <vector>

// Times as a model gives them: durations from the start or, where the clock has an origin, dates and
// times of day.
namespace aggsim::library {

// A parameter that is one time: a duration from the start, which may be drawn, a date, or a time of day.
class TimeParam final : public Parameter {
 public:
  TimeParam(Aggregate* aggregate, Symbol name, const char* about, Fallback fallback)
      : Parameter(aggregate, name, about, fallback) {}

  Time operator()() { return date ? *date : Time(formula.duration()); }
  std::string kind() const override { return "time"; }

 private:
  void assign(const Setting& setting) override;

  Formula formula;
  std::optional<Time> date;
};

// From on_setup. Reports the parameter's mistakes, and gives the rest.
std::vector<Time> read_times(const Param<Setting>& list, const Clock& clock);

}  // namespace aggsim::library
