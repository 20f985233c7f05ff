#pragma once

#include <aggsim/v1/protocol.pb.h>

#include <map>
#include <set>

#include "aggregates/sdk/kernel/kernel.hpp"

// What a host tells the coordinator about its types and its aggregates.
namespace aggsim::host {

void describe_type(const AggregateType& type, v1::Hello::Type& message);
// Only what a run needs to know of it.
void describe_type_set(const TypeSet& set, v1::Hello::TypeSet& message);

// Fills in a Ready, an aggregate at a time. Aggregates with identical ports share one list.
class ReadyWriter {
 public:
  ReadyWriter(v1::Ready& target, bool with_attributes) : ready(target), attributes_wanted(with_attributes) {}
  void add(const kernel::Node& node, const kernel::Findings& findings);
  // Adds further findings to those of a node that has been added.
  void amend(const kernel::Node& node, const kernel::Findings& findings);

 private:
  std::uint32_t ports_of(const kernel::Node& node);

  v1::Ready& ready;
  bool attributes_wanted;
  std::map<std::vector<const void*>, std::uint32_t> known_ports;
  std::set<const MessageType*> defined;
};

// The entities that may still be on its links.
void describe_transits(const kernel::Node& node, v1::Whereabouts& message);
// Its statistics, counts and warnings as they stand.
void describe_outcome(const kernel::Node& node, v1::Results::Aggregate& message);

// Serialised envelopes that together hold the Results of a finished kernel. Building one aggregate's at
// a time keeps a large group's memory low.
std::string serialise_results(const kernel::Kernel& finished, const v1::Finish& wanted);

}  // namespace aggsim::host
