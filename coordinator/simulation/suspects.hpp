#pragma once

#include "coordinator/binding/deployment.hpp"
#include "coordinator/hosts/host_spec.hpp"

namespace aggsim::coordinator {

// The names of the aggregates that may have caused the fault: the one that it names, or else those in its
// process that run users' code, or else all there. One member stands for a whole solver, and at most 16 are
// given. Empty if the hosts had not been given their Setup.
std::vector<std::string> suspects_of(const HostFault& fault, const Model& model,
                                     const Deployment& deployment);

// A host has failed before any event was served.
struct SetupFailure : Error {
  SetupFailure(const std::string& what, std::vector<std::string> names)
      : Error(what), suspects(std::move(names)) {}

  std::vector<std::string> suspects;
};

}  // namespace aggsim::coordinator
