#pragma once

#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "aggregates/sdk/kernel/in_flight.hpp"
#include "aggregates/sdk/kernel/node.hpp"
#include "proto/core/window.hpp"

namespace aggsim::kernel {

// Where the signals of one linked output go.
struct alignas(32) Fanout {
  struct Target {
    Duration delay;
    Node* node;
    InputPort* port;
    Conversion conversion;
    bool same_representation;  // Both ends use the same payload type and unit.
  };

  Kernel* kernel;
  Node* sender;
  // The fast path: set if there is one link, inside this host, with nothing to delay, convert or report.
  // A watched host sets only the port. It gains 13% of instructions.
  Node* only_node = nullptr;
  InputPort* only_port = nullptr;
  const OutputPort* port;
  std::vector<Target> targets;  // Inside this host, in order of the port's name.
  std::uint32_t number;
  bool reported = false;  // Its signals go to the coordinator.
  bool leaves = false;    // It has a link that the coordinator routes.
  std::optional<Duration> stop_delay;
  // The fast path to other hosts. It gains 2.2% of the instructions of the line in five processes.
  bool is_only_reported = false;
  // For a lender's grants: each borrower's index in `targets`, by its rank.
  std::unique_ptr<std::unordered_map<std::uint64_t, std::size_t>> borrowers;
  std::unique_ptr<InFlightEntities> in_flight;
};

}  // namespace aggsim::kernel
