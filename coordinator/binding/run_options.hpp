#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>

#include "coordinator/model/placement.hpp"
#include "coordinator/records/recorder.hpp"

namespace aggsim::coordinator {

class HostSet;
class RunMonitor;
struct Deployment;

struct RunOptions {
  Grouping grouping = Grouping::as_written;
  // Aggregates that each get a process of their own, or of their solver's, and report all their outputs.
  std::vector<std::uint32_t> captured;
  // Called when the hosts have started, and have yet to be given their Setup.
  std::function<void(const Deployment&, HostSet&)> on_hosts;
  std::uint64_t replication = 0;
  std::string trace_path;          // Empty for no trace.
  std::optional<double> realtime;  // Model seconds to a second of the wall clock.
  // Whether all processes may be moved to one core. Not while other runs of this process are under way.
  bool may_pin = true;
  bool describes_attributes = false;  // For the warnings of a check.
  // Called once the hosts are set up, with the files that they say they read. It may add mistakes.
  std::function<void(const std::set<std::string>&, Mistakes&)> on_files;
  // The most rows of a level's series, and of a probe's. With 0 there are no series and no histograms.
  std::uint32_t series_rows = 0;
  std::uint32_t detailed_rows = 0;
  std::uint32_t trend_rows = 0;     // Of each queue's series for the test of growth. With 0 there is no test.
  RecordSink on_rows;               // Empty if the model's records are not wanted.
  std::uint32_t recorded_rows = 0;  // Of the series of each recorded number.
  // Whether after a failure the other hosts catch up with it, and give their results.
  bool keeps_partial_results = false;
  std::size_t driver_bytes = 0;   // Of the signals that wait for a driver to take them.
  RunMonitor* monitor = nullptr;  // Through which other threads watch and steer the run.
  bool keeps_series = true;       // False if they are only for those.
};

}  // namespace aggsim::coordinator
