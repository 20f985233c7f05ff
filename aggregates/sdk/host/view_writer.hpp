#pragma once

#include <aggsim/v1/protocol.pb.h>

#include <aggsim/whereabouts.hpp>

#include "aggregates/sdk/kernel/signal_history.hpp"

namespace aggsim::host {

// Fills in the Results that a View asks for.
class ViewWriter {
 public:
  // All three must outlive it.
  ViewWriter(const v1::View& view, kernel::SignalHistory& signals, v1::Results& target);

  // For each node in turn. One that `has_failed` may be in the middle of a change, and is asked nothing.
  void add(const kernel::Node& node, bool has_failed = false);
  // After the last.
  void add_moves();

 private:
  bool is_in_full(const kernel::Node& node) const;
  void add_value(const kernel::SignalHistory::Output& output, v1::Results::Aggregate& message);
  void add_entities(const kernel::Node& node, bool has_failed, v1::Results::Aggregate& message);
  void list_own_entities(const kernel::Node& node, v1::Whereabouts& message);
  void write_resident(const Whereabouts::Resident& resident, v1::Resident& message);
  void write_entity(const Entity& entity, std::string& bytes);

  const v1::View& wanted;
  kernel::SignalHistory& history;
  v1::Results& results;
  std::size_t next_output = 0;
  std::vector<Whereabouts::Resident> residents;  // Of the node in hand.
  std::size_t bytes_left = 64 << 20;  // For signals and entities, so that the message stays within its limit.
};

}  // namespace aggsim::host
