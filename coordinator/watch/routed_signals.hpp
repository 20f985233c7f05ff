#pragma once

#include "coordinator/binding/deployment.hpp"
#include "coordinator/watch/frame.hpp"
#include "proto/core/entity_logs.hpp"
#include "proto/core/window.hpp"

namespace aggsim::coordinator {

// What the coordinator can tell of a host without VIEWS, from the signals that it routes to and from it.
class RoutedSignals {
 public:
  RoutedSignals(const Deployment& deployment, HostId host, std::size_t remembered_moves);

  void note_inputs(const Signals& signals);
  void note_outputs(const Signals& signals);
  // To the views of the host's aggregates.
  void add_to(Frame& frame);

 private:
  struct Output {
    std::uint32_t aggregate;
    std::uint32_t place;
    const MessageKind* kind;
    std::uint64_t sent = 0;
    std::optional<std::string> last;
  };

  std::vector<Output> outputs;       // By their numbers in the host.
  std::vector<bool> takes_entities;  // Likewise, of the inputs.
  MoveLog<std::string> moves;
  // Only for a host of one aggregate, since the links inside a group are not seen.
  std::optional<std::uint32_t> only_aggregate;
  ArrivalLog<std::string> arrivals;
};

}  // namespace aggsim::coordinator
