#pragma once

#include "coordinator/binding/deployment.hpp"
#include "coordinator/hosts/host_set.hpp"
#include "coordinator/sync/synchroniser.hpp"

namespace aggsim::coordinator {

// Puts a host's fault into the user's words.
class FaultReporter {
 public:
  // All three must outlive it.
  FaultReporter(const Model& running, const Deployment& placed, HostSet& hosts)
      : model(running), deployment(placed), host_set(hosts) {}

  // Which aggregate failed, when and why. `sync` is null before the first window.
  std::string describe(const HostFault& fault, const Synchroniser* sync = nullptr) const;
  // A further line that says where the entity at fault came from, or else nothing. It may ask a host.
  std::string origin_line(const HostFault& fault);

 private:
  std::string subject_of(const HostFault& fault) const;
  std::string moment_of(Time time) const;
  std::string last_input_of(const HostFault& fault) const;
  std::string ask_for_origin(const HostFault& fault);

  const Model& model;
  const Deployment& deployment;
  HostSet& host_set;
};

}  // namespace aggsim::coordinator
