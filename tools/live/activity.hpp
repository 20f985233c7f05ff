#pragma once

#include <array>

#include "tools/live/shown_run.hpp"

namespace aggsim::live {

// What some aggregates are doing, by the usual names of their levels: `busy`, `utilization`, `down`,
// `blocked`, and those of a queue.
class Activity {
 public:
  Activity(const ShownRun& run, std::span<const std::uint32_t> aggregates);

  // For a box of the graph.
  std::array<std::string, 2> lines() const;
  // The same as one.
  std::string text() const;
  // How much it deserves a look.
  double urgency() const;

  std::optional<double> waiting;
  std::optional<double> utilization;  // The mean.
  double down = 0;
  std::string_view mark;  // See ShownRun::mark_of.
  // The member with the longest queue, or else the first, and the statistic or output that says most of it.
  std::uint32_t leader = 0;
  std::string main_series;

 private:
  struct Other {
    std::string name;
    double sum = 0;
    std::size_t count = 0;
  };

  void add(const AggregateView& view, std::uint32_t aggregate);
  void add_other(const std::string& name, double value);

  std::optional<double> busy;
  double blocked = 0;
  double unlisted = 0;
  double longest_queue = -1;
  double utilizations = 0;
  double with_utilization = 0;
  std::vector<Other>
      others;  // The first few levels of other names or, where there are no levels, real outputs.
};

}  // namespace aggsim::live
