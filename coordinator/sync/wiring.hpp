#pragma once

#include <optional>
#include <vector>

#include "proto/core/window.hpp"

namespace aggsim::coordinator {

using HostId = std::uint32_t;

// How hosts are joined: all that the synchronisation knows of a model.
struct Wiring {
  // A link that the coordinator routes.
  struct Route {
    HostId host;
    std::uint32_t input;
    Duration delay;
    Conversion conversion;
    std::uint32_t receiver = 0;  // The rank of its aggregate.
  };
  // An output whose signals its host reports.
  struct Output {
    HostId host;
    std::uint32_t port;
    std::uint32_t sender;       // The rank of its aggregate.
    std::vector<Route> routes;  // In order of the receiving port's name.
    std::optional<Duration> stop_delay;
    bool grants_loans = false;  // Each signal then takes only the route to its borrower.
    bool traced = true;         // If there is a trace sink, its signals go there.
  };

  std::uint32_t hosts = 0;
  std::vector<Output> outputs;
  // The host that stands for a driving program. It has no inputs, and is given no windows.
  std::optional<HostId> driver;
};

}  // namespace aggsim::coordinator
