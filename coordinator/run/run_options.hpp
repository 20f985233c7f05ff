#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "coordinator/model/placement.hpp"

namespace aggsim::coordinator {

struct RunOptions {
  Grouping grouping = Grouping::as_written;
  std::uint64_t replication = 0;
  std::string trace_path;          // Empty for no trace.
  std::optional<double> realtime;  // Model seconds to a second of the wall clock.
  // Whether other runs of this process are under way, whose hosts must not be moved between cores.
  bool shares_process = false;
  // The most rows of a level's series, and of a probe's. With 0 there are no series and no histograms.
  std::uint32_t series_rows = 0;
  std::uint32_t detailed_rows = 0;
};

}  // namespace aggsim::coordinator
