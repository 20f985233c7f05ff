#pragma once

#include <memory>
#include <set>

#include "coordinator/launch/process.hpp"
#include "coordinator/launch/scratch.hpp"

namespace aggsim::coordinator {

// What a run would like of a cluster.
struct ResourceRequest {
  std::size_t processors = 0;
  std::set<std::string> machines;  // Those that the model names.
};

// Throws Error for a Slurm under which hosts could wait for each other's memory, unless the options of srun
// give each its own.
void check_slurm_version(const std::vector<std::string>& srun_options, const Process::LineSink& say);

// The Slurm job whose nodes the hosts run on: the one that aggsim was started in, or else one that it asks
// for. That one is given up with this object, or when the coordinator is killed.
class Allocation {
 public:
  // `options` go to salloc after its own, so they overrule them. Throws Error.
  Allocation(const ResourceRequest& need, const std::vector<std::string>& options,
             const Process::LineSink& say);
  Allocation(const Allocation&) = delete;
  Allocation& operator=(const Allocation&) = delete;
  ~Allocation();

  static bool surrounds_this_process();

  bool granted() const { return !job.empty(); }
  // Waits a moment for that. Throws Error if Slurm refuses.
  void wait();

  // The options of srun for one more host: on that machine, or else on the node that has the fewest for
  // its processors.
  std::vector<std::string> place(const std::string& machine);
  // From now on Slurm chooses among the other nodes, also for a host that names this one.
  void avoid(const std::string& node);

 private:
  struct Node {
    std::size_t processors;
    std::size_t hosts = 0;
  };

  void take(std::string job_id, const std::string& processors_of_nodes);

  std::string job;
  std::vector<Node> nodes;
  std::vector<std::string> avoided;  // The oldest first. At least one node is left.
  std::optional<Scratch> scratch;
  Descriptor lifeline;
  std::unique_ptr<Process> salloc;
};

}  // namespace aggsim::coordinator
