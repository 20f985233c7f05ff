#pragma once

#include <aggsim/v1/protocol.pb.h>

#include <unordered_map>

#include "coordinator/binding/links.hpp"

namespace aggsim::coordinator {

// For each aggregate. One that has said nothing is not complete.
using AllWhereabouts = std::vector<v1::Whereabouts>;

// Throws Error for one that no correct host sends.
void check_whereabouts(const v1::Whereabouts& message, const PortSet& ports);

// Who waits for whom at the end of a run, as in graph reduction (Holt, 1972). Each vertex is a claim, such as
// "this entity can move" or "this queue can be served", which holds once enough of those that it rests on do.
// What cannot be shown to hold is stuck, and a cycle of such claims is a deadlock.
class WaitGraph {
 public:
  using Vertex = std::uint32_t;

  struct Queue {
    std::uint32_t aggregate;
    const v1::Whereabouts::Queue* said;
    Vertex vertex;
  };
  struct Outcome {
    std::vector<bool> holds;
    std::vector<bool> on_cycle;
    bool has_deadlock = false;
  };

  // `all` must outlive it.
  WaitGraph(const Deployment& deployment, const Links& links, const AllWhereabouts& all, bool is_idle);

  // As if those who began to wait after that time were moving.
  Outcome reduce(double time) const;

  const std::vector<Queue>& queues() const { return all_queues; }
  // Only an entity that others may depend on has one.
  std::optional<Vertex> vertex_of(std::uint64_t entity) const;

 private:
  struct Resource {
    Vertex vertex;
    std::int64_t free;
    std::vector<std::pair<std::int64_t, Vertex>> needs;  // In order of count.
  };
  struct Holding {
    std::uint32_t resource;
    std::int64_t count;
  };
  struct Ports {
    Vertex first_input;  // Each claims that an entity can come there, or leave there.
    Vertex first_output;
    Vertex anything;  // Claims that one can leave by any output.
  };
  class Reduction;

  Vertex add_vertex(std::uint32_t needed);
  Vertex entity(std::uint64_t id);
  void add_ports(const Deployment& deployment, const Links& links);
  void add_holders();
  void add_entities(std::uint32_t aggregate, bool is_idle);
  void add_queue(std::uint32_t aggregate, const v1::Whereabouts::Queue& said, std::size_t first_queue);
  void add_supplies();

  const AllWhereabouts& whereabouts;
  Digraph supports;                    // For each claim, those that rest on it.
  std::vector<std::uint32_t> missing;  // How many of its supports each needs.
  Digraph passages;  // Between the claims of ports: where entities could go if nothing held them.
  std::vector<Ports> ports;
  std::vector<Queue> all_queues;
  std::vector<Resource> resources;
  std::vector<std::uint32_t> first_resource;  // Of each aggregate.
  std::unordered_map<std::uint64_t, Vertex> entities;
  std::unordered_map<Vertex, std::vector<Holding>> holdings;
  std::vector<Vertex> waiters;  // The entities that wait somewhere, or are carried.
  std::vector<Vertex> moving;
  std::vector<std::tuple<Vertex, std::uint32_t, Vertex>>
      supplies;  // An input that a queue lacks, its aggregate, and the claim that it is met.
};

}  // namespace aggsim::coordinator
