#pragma once

#include <aggsim/ports.hpp>
#include <aggsim/prefetch.hpp>
#include <aggsim/statistics.hpp>

#include "aggregates/library/station/job.hpp"

namespace aggsim::library {

// What a station shows of its state: its levels, and the real outputs that follow them.
class StationLevels {
 public:
  explicit StationLevels(Aggregate* station)
      : length_out(station, "length", {.about = "entities waiting, at each change", .starts_at_zero = true}),
        busy_out(station, "busy", {.about = "channels at work, at each change", .starts_at_zero = true}),
        inside_out(station, "inside", {.about = "all entities here, at each change", .starts_at_zero = true}),
        length(station, "length", "entities waiting"),
        busy(station, "busy", "channels at work"),
        blocked(station, "blocked", "channels that hold a finished entity for want of a place"),
        utilization(station, "utilization", "share of the channels that is at work") {}

  // From on_setup: adds a level for the channels at that stage.
  void add(Aggregate* station, Stage stage, Symbol name, const char* about) {
    further.emplace_back(stage, std::make_unique<Level>(station, name, about));
  }

  // `channels` is what `utilization` counts against; nothing if that has no meaning.
  void set_channels(std::optional<std::int64_t> channels) {
    open = channels;
    weigh_utilization();
  }

  void show(const StageCounts& counts) {
    if (const std::int64_t now = counts.waiting(); now != shown_length)
      show(shown_length = now, length, length_out);
    if (counts.busy() != shown_busy || counts[Stage::blocked] != shown_blocked) show_channels(counts);
    if (const std::int64_t now = counts.inside(); now != shown_inside)
      inside_out.send(static_cast<Real>(shown_inside = now));
    if (!further.empty()) show_further(counts);
  }

  // Of the channels at work, or else of the queue.
  void prefetch_change(bool of_channels) const {
    prefetch(&shown_length);
    prefetch(&further);
    prefetch(&inside_out);
    prefetch(of_channels ? &busy_out : &length_out);
    prefetch(of_channels ? &busy : &length);
    if (of_channels) prefetch(&utilization);
  }

 private:
  static void show(std::int64_t value, Level& level, Output<Real>& output) {
    level.set_count(value);
    output.send(static_cast<Real>(value));
  }

  [[gnu::noinline]] void show_further(const StageCounts& counts) {
    for (const auto& [stage, level] : further) level->set(static_cast<Real>(counts[stage]));
  }

  void show_channels(const StageCounts& counts) {
    if (const std::int64_t now = counts.busy(); now != shown_busy) show(shown_busy = now, busy, busy_out);
    if (counts[Stage::blocked] != shown_blocked) blocked.set_count(shown_blocked = counts[Stage::blocked]);
    weigh_utilization();
  }

  void weigh_utilization() {
    const auto present = static_cast<double>(open ? std::max(*open, shown_busy + shown_blocked) : 0);
    utilization.set(open && shown_busy > 0 ? static_cast<double>(shown_busy) / present : 0, present);
  }

  std::int64_t shown_length = 0;
  std::int64_t shown_busy = 0;
  std::int64_t shown_blocked = 0;
  std::int64_t shown_inside = 0;
  std::optional<std::int64_t> open;
  std::vector<std::pair<Stage, std::unique_ptr<Level>>> further;
  Output<Real> length_out;
  Output<Real> busy_out;
  Output<Real> inside_out;
  Level length;
  Level busy;
  Level blocked;
  Level utilization;
};

}  // namespace aggsim::library
