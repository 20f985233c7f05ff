#pragma once

#include <aggsim/statistics.hpp>
#include <aggsim/whereabouts.hpp>
#include <deque>

#include "aggregates/library/station/channels.hpp"
#include "aggregates/library/station/crew.hpp"

namespace aggsim::library {

// Breaks a station's channels down and repairs them, each by itself.
class Failures {
 public:
  static constexpr std::int64_t most_channels = 100'000;

  // Each gets the channel's job, or null.
  struct Handlers {
    std::function<void(Job*)> failed;
    std::function<void(Job*)> repaired;
  };

  // From on_setup. Reports the parameter's mistakes.
  Failures(Aggregate* station, const SettingParam& parameter, Channels& its_channels, CrewPort& crew_port,
           Handlers on);

  bool has_needs() const { return !needs.is_nothing(); }

  // Starts the time to failure of each of the first so many channels that has none yet.
  void cover(std::int64_t count);
  void work_starts(std::uint32_t channel);
  void work_stops(std::uint32_t channel);

  // Lists the repairs, and the jobs that have broken down. `channel` is the resource that those hold.
  void list(Whereabouts& whereabouts, Whereabouts::ResourceId channel, const OutputPort& out) const;

 private:
  enum class State { up, awaiting_crew, under_repair };

  // One channel's, and the event of its next failure or of its repair's end.
  struct Cycle final : Occurrence {
    Cycle(Failures& all, std::uint32_t index) : Occurrence(all.owner), failures(all), channel(index) {}
    void happen() override { state == State::up ? failures.fail(*this) : failures.end_repair(*this); }

    Failures& failures;
    std::uint32_t channel;
    State state = State::up;
    Duration left;  // Until it fails.
    Time failed;
    Loan loan = 0;
  };

  void read(const SettingParam& parameter);
  void read_entry(const SettingParam& parameter, const Setting& entry);
  void bring_up(Cycle& cycle);
  void fail(Cycle& cycle);
  void start_repair(Cycle& cycle);
  void end_repair(Cycle& cycle);

  Aggregate* owner;
  Channels& channels;
  CrewPort& port;
  Handlers handlers;
  Formula up;
  Formula repair;
  AmountFormula needs;
  bool only_busy = false;
  std::deque<Cycle> cycles;
  Level down;
  Count count;
};

}  // namespace aggsim::library
