#pragma once

#include "coordinator/conform/record.hpp"
#include "coordinator/conform/scene.hpp"

namespace aggsim::coordinator::conform {

// How one trial differs from the plain one, which has a single window and all outputs linked.
struct Manner {
  enum class Windows {
    whole,
    single_tags,
    uneven,  // They end between tags, and each has an open horizon.
  };

  Windows windows = Windows::whole;
  bool scant_bytes = false;
  bool scant_time = false;
  bool linked = true;
  std::optional<Duration> stop_delay;  // For every output.
  std::uint64_t replication = 0;
};

// Takes the subject from Setup to Results, as a coordinator would, and holds each of its reports to the
// rules. Throws Obstacle if the run is too long to check, and what Subject throws.
Record run_trial(Subject& subject, const Scene& scene, const Manner& manner);

}  // namespace aggsim::coordinator::conform
