#pragma once

#include <aggsim/loans.hpp>
#include <aggsim/whereabouts.hpp>
#include <map>

#include "aggregates/library/pool/kind.hpp"
#include "aggregates/library/visit.hpp"

namespace aggsim::library {

// A claim on a pool, from asking for units to giving them back.
struct Request : Visit {
  using Visit::Visit;

  KindCounts units;
  std::uint64_t holder = 0;
  Loan loan = 0;  // None if the entity itself came to `seize`.
  bool waits = false;
  bool is_firm = false;  // Whether it waits however long it takes.
  // Where requests may overtake, none takes units that one with a lower value waits for.
  double precedence = 0;
  VisitHeap<goes_before>* group = nullptr;  // There, those that wait for the same units.

 protected:
  ~Request() = default;
};

// The requests that wait at a pool. An operation takes log n, or with overtaking that for each distinct
// amount.
class RequestQueue {
 public:
  // The ports by which the entities that wait here come and go on.
  struct Way {
    const InputPort* input;
    const OutputPort* output;
  };

  explicit RequestQueue(Kinds& pool_kinds) : kinds(pool_kinds) {}
  // From on_setup.
  void allow_overtaking(bool by_priority);

  std::size_t size() const { return count; }
  void join(Request& request);
  void remove(Request& request);
  // Removes the first request that can be met, and gives it; null if there is none.
  Request* take_next();

  // The resources must be those of the kinds, from 0.
  void list(Whereabouts& whereabouts, const Way& way) const;

 private:
  using Group = VisitHeap<goes_before>;

  static Request& first_of(const Group& group) { return static_cast<Request&>(group.top()); }
  void file(Request& request);
  bool fits(const Request& request) const;
  void add_demand(const Request& request, std::int64_t sign);
  std::vector<const Request*> in_order() const;

  Kinds& kinds;
  bool overtakes = false;
  std::size_t count = 0;
  Request* alone = nullptr;            // One that found none waiting, and is in no group until another comes.
  Group line;                          // Without overtaking.
  std::map<KindCounts, Group> groups;  // With it. None is empty.
  std::vector<std::map<KindCounts, Group>::node_type> spare_groups;
  double lowest_precedence = 0;
  std::vector<std::map<double, std::int64_t>> demand;  // Of each kind, by any precedence before that.
};

}  // namespace aggsim::library
