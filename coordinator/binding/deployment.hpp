#pragma once

#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "coordinator/model/placement.hpp"
#include "coordinator/results/message_kind.hpp"
#include "coordinator/sync/wiring.hpp"

namespace aggsim::v1 {
class Ports;
class Ready;
}  // namespace aggsim::v1

namespace aggsim::coordinator {

struct PortInfo {
  std::string name;
  const MessageKind* kind;
  std::string unit;
  bool held;
  bool stops_run;
  bool starts_at_zero;
  bool splits;
};

// An aggregate's inputs, or its outputs.
struct PortList {
  std::vector<PortInfo> ports;
  std::unordered_map<std::string, std::uint32_t> by_name;
};

struct PortSet {
  PortList inputs;
  PortList outputs;
};

// By name and definition.
using MessageKinds = std::map<std::pair<std::string, std::string>, MessageKind>;

// One of the sets of ports in `ready`, whose message types are added to `kinds`. Throws Error for one that
// no correct host sends.
PortSet read_port_set(const v1::Ports& ports, const v1::Ready& ready, MessageKinds& kinds);

// Where one aggregate runs, and its ports.
struct PlacedAggregate {
  std::string type;
  std::string type_set;  // Empty if the type is one of its host's own.
  HostId host = 0;
  const PortSet* ports = nullptr;  // Null unless it has been set up.
  bool ports_incomplete = false;
  // Where its ports begin in its host's numbering.
  std::uint32_t first_input = 0;
  std::uint32_t first_output = 0;
};

// What one aggregate does with the attributes of entities.
struct AttributeFacts {
  struct Use {
    std::string name;
    std::string parameter;
    int line;
  };

  std::vector<Use> uses;
  std::vector<std::string> sets;
  bool sets_no_others = false;
};

// What one aggregate asks of the way in which the model is linked.
struct LinkRules {
  // A mistake in the case that `when` names; see Ready.Condition.
  struct Condition {
    enum class When { linked, unlinked, endless, in_loop, outside_input };

    When when;
    std::string port;
    int line;
    std::string what;
  };
  // The most that a lender has, or the least that a borrower may ask for.
  struct Loans {
    std::string port;
    std::vector<std::pair<std::string, std::uint64_t>> amount;
    std::string parameter;
    int line;
  };

  std::vector<Condition> conditions;
  std::vector<Loans> loans;
};

// Outputs of an aggregate whose values depend on the present values of some of its inputs.
struct FeedThrough {
  std::uint32_t aggregate;
  std::vector<std::uint32_t> inputs;
  std::vector<std::uint32_t> outputs;
};

struct DeployedHost {
  HostPlan plan;
  bool routes_links = false;     // Between its own aggregates.
  bool converts_arrays = false;  // On those links.
  bool can_stop = false;
  std::uint32_t inputs = 0;  // How many its aggregates have.
};

// Which host runs each of a model's aggregates, and all that the hosts have said about them.
struct Deployment {
  std::vector<DeployedHost> hosts;
  std::vector<PlacedAggregate> aggregates;        // For each of Model::aggregates.
  bool has_skipped_hosts = false;                 // Hosts that were not waited for.
  std::vector<AttributeFacts> attributes;         // For each aggregate, if they were asked for.
  std::map<std::uint32_t, LinkRules> link_rules;  // Of those aggregates that have any.
  std::vector<FeedThrough> feed_through;
  bool may_deadlock = false;
  std::set<std::string> files;  // Those that the aggregates say they read.
  Mistakes warnings;
  std::deque<PortSet> port_sets;
  MessageKinds kinds;
};

}  // namespace aggsim::coordinator
