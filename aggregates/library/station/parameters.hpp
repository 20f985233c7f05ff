#pragma once

#include "aggregates/library/real_ports.hpp"
#include "aggregates/library/setting_param.hpp"
#include "aggregates/library/waiting_line.hpp"

namespace aggsim::library {

struct StationParameters {
  explicit StationParameters(Aggregate* station);

  // From on_setup: makes the inputs, and reports the parameters that do not go together.
  void check(Aggregate& station);

  bool pauses() const { return off_shift.has_value() && off_shift() == 1; }
  // Whether `service` depends on the state, and so must be drawn when it starts.
  bool service_follows_state() const;

  EntityParam<Duration> service;
  SettingParam channels;
  Param<std::int64_t> queue;
  Ranking ranking;
  EntityParam<Duration> patience;
  Param<bool> preempt;
  Param<std::int64_t> places;
  Choice off_shift;
  SettingParam failures;
  EntityParam<Duration> setup;
  EntityParam<bool> admit;
  SettingParam needs;
  SettingParam setup_needs;
  EntityInputs inputs;
};

}  // namespace aggsim::library
