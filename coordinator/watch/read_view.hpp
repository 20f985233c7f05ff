#pragma once

#include <aggsim/v1/protocol.pb.h>

#include "coordinator/binding/deployment.hpp"
#include "coordinator/watch/frame.hpp"

namespace aggsim::coordinator {

// Both add what a host has said about one aggregate, and throw Error for what no correct host says.
void read_statistics(const v1::Results::Aggregate& message, AggregateView& view);
// `entities` are those in focus.
void read_view(const v1::Results::Aggregate& message, const std::string& aggregate, const PortSet& ports,
               const std::vector<std::uint64_t>& entities, AggregateView& view);

// Its text says so if the payload is malformed, since a run need not otherwise read it.
AggregateView::Value read_output_value(std::uint32_t output, const MessageKind& kind,
                                       std::string_view payload);

}  // namespace aggsim::coordinator
