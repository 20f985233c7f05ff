#pragma once

#include "coordinator/binding/deployment.hpp"
#include "proto/core/digraph.hpp"

namespace aggsim::coordinator {

// A model's links, checked against its ports and sorted out by output.
struct Links {
  struct Target {
    std::uint32_t aggregate;
    std::uint32_t port;  // Among that aggregate's inputs.
    Duration delay;
    Conversion conversion;
    bool coupled;  // See is_coupled.
  };
  // An outer output that one of the model's outputs feeds.
  struct DriverTarget {
    std::uint32_t port;  // Index into `driver_outputs`.
    Duration delay;
    Conversion conversion;
  };
  struct DriverInput {
    PortInfo port;
    std::vector<Target> targets;
  };
  struct Output {
    std::uint32_t aggregate;
    std::uint32_t port;           // Among that aggregate's outputs.
    std::vector<Target> targets;  // In order of the receiving port's name.
    std::optional<Duration> stop_delay;
    std::vector<std::size_t> links;  // Indices into Model::links.
    std::vector<DriverTarget> to_driver;
  };

  std::vector<Output> outputs;  // Those with a link, in order of aggregate and port.
  // The outer ports of a driven model. Each has the type and the unit of the first port that it is linked to.
  std::vector<DriverInput> driver_inputs;
  std::vector<PortInfo> driver_outputs;
  bool has_mistakes = false;  // Some link was left out.
  // For each source of each record, its aggregate and its place among that one's outputs.
  std::vector<std::vector<std::pair<std::uint32_t, std::uint32_t>>> recorded;
};

// For each aggregate, those that it sends entities to. With `requests`, also those that it shows them to when
// it asks for a loan.
Digraph entity_links(const Deployment& deployment, const Links& links, bool requests);

// Leaves out each link that is a mistake.
Links check_links(const Model& model, const Deployment& deployment, Mistakes& mistakes);

}  // namespace aggsim::coordinator
