#pragma once

#include <aggsim/bench.hpp>
#include <string>
#include <utility>
#include <vector>

#include "aggregates/library/types.hpp"

namespace aggsim::testing {

// (time, what): an entity's id or a real value, as an output sent it.
using Log = std::vector<std::pair<double, double>>;
using Attributes = std::vector<Entity::Attribute>;

inline Time seconds(double count) { return Time(Unit().times(count)); }

inline Entity entity_with(std::uint64_t id, const Attributes& attributes = {}, Time created = {}) {
  Entity entity(id, created);
  for (const auto& [name, value] : attributes) entity.set(name, value);
  return entity;
}

// A bench for one of the standard types for entities, with every time in seconds.
class EntityBench : public AnyBench {
 public:
  EntityBench(std::string_view type, const std::vector<Setting>& params, const BenchOptions& options = {})
      : AnyBench(library::standard_type(type), params, without_loans(options)) {}

  // Entities are numbered from 1 in the order of these calls, and created when they arrive.
  void arrive(double time, const Attributes& attributes = {}, std::string_view input = "in") {
    send(input, seconds(time), entity_with(++sent, attributes, seconds(time)));
  }
  void arrive_at(const std::vector<double>& times, std::string_view input = "in") {
    for (const double time : times) arrive(time, {}, input);
  }

  Log entities(std::string_view output) const {
    return log<Entity>(output, [](const Entity& entity) { return static_cast<double>(entity.id()); });
  }
  Log attribute(std::string_view output, Symbol name) const {
    return log<Entity>(output, [name](const Entity& entity) { return entity.get(name).number(); });
  }
  Log reals(std::string_view output) const {
    return log<Real>(output, [](Real value) { return value; });
  }
  std::uint64_t count(std::string_view name) const { return statistic(name).count; }
  double mean(std::string_view name) const { return statistic(name).mean.value(); }

 private:
  static BenchOptions without_loans(BenchOptions options) {
    options.unlinked = {"crew", "lend"};
    return options;
  }

  template <class T, class Show>
  Log log(std::string_view output, Show show) const {
    const std::vector<Time> times = times_of(output);
    Log result;
    for (const T& value : values_of<T>(output))
      result.emplace_back(times[result.size()].seconds(), show(value));
    return result;
  }

  std::uint64_t sent = 0;
};

// All that is wrong with the parameters, a line each; empty if nothing is.
inline std::string mistakes_in(std::string_view type, const std::vector<Setting>& params) {
  try {
    const EntityBench bench(type, params);
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace aggsim::testing
