#pragma once

#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "coordinator/model/document.hpp"

// A model file sorted by its keys, with no parameter put in yet. A key that is not given is null.
namespace aggsim::coordinator {

struct ClockOutline {
  const YamlNode* unit = nullptr;
  const YamlNode* origin = nullptr;
  const YamlNode* until = nullptr;
  const YamlNode* warmup = nullptr;
  const YamlNode* step = nullptr;
  const YamlNode* max_microsteps = nullptr;
  bool doubtful = false;  // A key that seems absent may be one that was reported as a mistake.
};

struct AggregateOutline {
  const YamlNode* name = nullptr;
  const YamlNode* type = nullptr;
  const YamlNode* command = nullptr;
  const YamlNode* model = nullptr;
  const YamlNode* attach = nullptr;
  const YamlNode* params = nullptr;  // A map.
  const YamlNode* count = nullptr;
  const YamlNode* step = nullptr;
  const YamlNode* group = nullptr;
  const YamlNode* solver = nullptr;
  const YamlNode* host = nullptr;
  const YamlNode* env = nullptr;
  bool doubtful = false;
  bool broken = false;      // What it is cannot be told.
  bool uses_index = false;  // If not, all its members are alike.
};

struct LinkOutline {
  int line = 0;
  const YamlNode* from = nullptr;
  const YamlNode* to = nullptr;
  const YamlNode* delay = nullptr;
  const YamlNode* repeat = nullptr;  // The key `for`.
  const YamlNode* both_ways = nullptr;
};

struct RecordOutline {
  const YamlNode* name = nullptr;
  const YamlNode* from = nullptr;
  const YamlNode* columns = nullptr;
  const YamlNode* every = nullptr;
};

struct GoalOutline {
  const YamlNode* figure = nullptr;
  bool maximise = false;
  const YamlNode* subject_to = nullptr;
  const YamlNode* indifference = nullptr;
};

struct Outline {
  YamlNodes nodes;
  const YamlNode* name = nullptr;
  const YamlNode* seed = nullptr;
  ClockOutline clock;
  std::vector<YamlNode::Entry> parameters;
  std::unordered_set<std::string_view> parameter_names;
  std::vector<AggregateOutline> aggregates;
  std::unordered_map<std::string_view, std::size_t> aggregate_index;
  std::vector<YamlNode::Entry> solvers;  // Each value is a map.
  std::vector<LinkOutline> links;
  std::vector<RecordOutline> records;
  std::vector<YamlNode::Entry> outputs;
  GoalOutline goal;
  // Each is set if a name that seems unknown may be in a part that was reported as a mistake.
  bool parameters_doubtful = false;
  bool aggregates_doubtful = false;
  bool solvers_doubtful = false;
  bool links_doubtful = false;
};

// Reports every mistake that does not depend on parameters. Null if nothing can be made of the file.
std::unique_ptr<const Outline> read_outline(std::string bytes, const std::shared_ptr<const SourceFile>& file,
                                            Mistakes& mistakes);

}  // namespace aggsim::coordinator
