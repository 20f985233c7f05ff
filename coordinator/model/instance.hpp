#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "coordinator/model/model.hpp"
#include "coordinator/model/reader.hpp"

namespace aggsim::coordinator {

// One use of a model file: the top model, or one member of a submodel.
struct Instance {
  Inclusion& inclusion;
  Parameters parameters;

  Reader reader(Counter counter = {}) const { return {inclusion, parameters, counter}; }
  // For the keys of one member of that aggregate.
  Reader reader(const AggregateOutline& aggregate, std::int64_t member) const {
    return reader({aggregate.count != nullptr ? "index" : "", member});
  }
};

// What a submodel hands down to the aggregates in it.
struct Inherited {
  std::optional<Period> step;
  std::string group;
  std::optional<std::uint32_t> solver;
  std::string machine;
  std::map<std::string, std::string> environment;
};

// The values of a link's `for`; one nameless value if it has none.
struct Repeat {
  std::string name;
  std::int64_t first = 0;
  std::int64_t last = 0;

  std::int64_t size() const { return last < first ? 0 : last - first + 1; }
};

// Each optional result is absent after a mistake.

// 1 for an aggregate without `count`.
std::optional<std::int64_t> read_count(const Instance& instance, const AggregateOutline& aggregate);
std::optional<Repeat> read_repeat(const Instance& instance, const LinkOutline& link);
// `outer`, with the aggregate's own keys in place of its.
Inherited read_inherited(Reader& reader, const AggregateOutline& aggregate, Inherited outer);
// All but the name and what is inherited, of an aggregate that is no submodel.
AggregateSpec read_aggregate(Reader& reader, const AggregateOutline& aggregate);
std::optional<Instance> read_submodel(Reader& reader, const AggregateOutline& aggregate, ModelFiles& files,
                                      Formulas& formulas);

// Reads a clock's `unit`.
Unit parse_unit(const Setting& setting);

}  // namespace aggsim::coordinator
