#pragma once

#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "coordinator/model/document.hpp"

// A model file sorted by its keys, with no parameter put in yet. A key that is not given is null.
namespace aggsim::coordinator {

struct ClockOutline {
  const Node* unit = nullptr;
  const Node* origin = nullptr;
  const Node* until = nullptr;
  const Node* warmup = nullptr;
  const Node* step = nullptr;
  const Node* max_microsteps = nullptr;
  bool doubtful = false;  // A key that seems absent may be one that was reported as a mistake.
};

struct AggregateOutline {
  const Node* name = nullptr;
  const Node* type = nullptr;
  const Node* command = nullptr;
  const Node* model = nullptr;
  const Node* attach = nullptr;
  const Node* params = nullptr;  // A map.
  const Node* count = nullptr;
  const Node* step = nullptr;
  const Node* group = nullptr;
  const Node* host = nullptr;
  bool doubtful = false;
  bool broken = false;      // What it is cannot be told.
  bool uses_index = false;  // If not, all its members are alike.
};

struct LinkOutline {
  int line = 0;
  const Node* from = nullptr;
  const Node* to = nullptr;
  const Node* delay = nullptr;
  const Node* repeat = nullptr;  // The key `for`.
};

struct Outline {
  Nodes nodes;
  const Node* name = nullptr;
  const Node* seed = nullptr;
  ClockOutline clock;
  std::vector<Node::Entry> parameters;
  std::unordered_set<std::string_view> parameter_names;
  std::vector<AggregateOutline> aggregates;
  std::unordered_map<std::string_view, std::size_t> aggregate_index;
  std::vector<LinkOutline> links;
  // Each is set if a name that seems unknown may be in a part that was reported as a mistake.
  bool parameters_doubtful = false;
  bool aggregates_doubtful = false;
  bool links_doubtful = false;
};

// Reports every mistake that does not depend on parameters. Null if nothing can be made of the file.
std::unique_ptr<const Outline> read_outline(std::string bytes, const std::shared_ptr<const SourceFile>& file,
                                            Mistakes& mistakes);

}  // namespace aggsim::coordinator
