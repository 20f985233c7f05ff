#include "coordinator/model/expand.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "coordinator/model/driver_links.hpp"
#include "coordinator/model/limits.hpp"
#include "coordinator/model/links.hpp"
#include "coordinator/model/records.hpp"
#include "coordinator/model/size_check.hpp"
#include "coordinator/model/solvers.hpp"

namespace aggsim::coordinator {
namespace {

class Expander {
 public:
  // `outputs` may be null.
  Expander(ModelFiles& files, Model& model, WrittenLinks& links, SubmodelOutputs* outputs)
      : files(files), model(model), links(links), outputs(outputs) {}

  OuterPorts expand(const Instance& instance, const std::string& prefix, const Inherited& inherited) {
    refuse_unused_solvers(instance);
    DeclaredSolvers solvers(instance, prefix, model);
    std::vector<Members> members;
    members.reserve(instance.inclusion.outline.aggregates.size());
    for (const AggregateOutline& aggregate : instance.inclusion.outline.aggregates) {
      members.push_back(
          expand_members(instance, aggregate, prefix + aggregate.name->text, inherited, solvers));
    }
    return wire_links(instance, members, links);
  }

 private:
  Members expand_members(const Instance& instance, const AggregateOutline& aggregate, const std::string& name,
                         const Inherited& outer, DeclaredSolvers& solvers) {
    // After a wrong count, one member still shows the mistakes in the rest.
    const std::optional<std::int64_t> count = read_count(instance, aggregate);
    made += count.value_or(1);
    // The size check may have counted less where a mistake cut it short.
    if (made > limits::aggregates)
      throw TooLarge{TooLarge::Of::aggregates, instance.inclusion.place(aggregate.name->line)};
    std::vector<Member> members(count.value_or(1));
    for (std::int64_t index = 0; index < std::ssize(members); ++index) {
      Reader reader = instance.reader(aggregate, index);
      std::string full_name = aggregate.count != nullptr ? fmt::format("{}[{}]", name, index) : name;
      Inherited inherited = read_inherited(reader, aggregate, outer);
      if (aggregate.solver != nullptr) inherited.solver = solvers.named_by(reader, aggregate);
      if (inherited.solver && aggregate.step != nullptr) {
        instance.inclusion.report(
            aggregate.step->line,
            "a member of a solver has no fixed `step`; give it or the solver a `period`");
      }
      if (aggregate.model == nullptr) {
        AggregateSpec spec = read_aggregate(reader, aggregate);
        // Without its solver, it would be asked for a period.
        spec.broken = spec.broken || (aggregate.solver != nullptr && !inherited.solver);
        members[index].aggregate = add(std::move(spec), std::move(full_name), std::move(inherited));
      } else if (const auto inner = read_submodel(reader, aggregate, files, instance.parameters.formulas)) {
        members[index].submodel = std::make_unique<OuterPorts>(expand(*inner, full_name + ".", inherited));
        if (outputs != nullptr) outputs->emplace(full_name, members[index].submodel->outputs);
      }
    }
    return count ? Members(std::move(members)) : std::nullopt;
  }

  std::uint32_t add(AggregateSpec spec, std::string name, Inherited inherited) {
    spec.name = std::move(name);
    spec.solver = inherited.solver;
    if (!spec.solver) spec.step = inherited.step;
    spec.group = std::move(inherited.group);
    if (!spec.attach) spec.machine = std::move(inherited.machine);
    for (const auto& [variable, value] : inherited.environment)
      spec.environment.push_back(fmt::format("{}={}", variable, value));
    std::ranges::sort(spec.environment);
    model.aggregates.push_back(std::move(spec));
    return static_cast<std::uint32_t>(model.aggregates.size() - 1);
  }

  ModelFiles& files;
  Model& model;
  WrittenLinks& links;
  SubmodelOutputs* outputs;
  std::int64_t made = 0;
};

// Gives the new index of each.
std::vector<std::uint32_t> sort_aggregates(Model& model) {
  std::vector<std::uint32_t> order(model.aggregates.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, {}, [&](std::uint32_t index) -> const std::string& { return model.aggregates[index].name; });
  std::vector<std::uint32_t> rank(order.size());
  std::vector<AggregateSpec> sorted;
  sorted.reserve(order.size());
  for (const std::uint32_t index : order) {
    rank[index] = static_cast<std::uint32_t>(sorted.size());
    sorted.push_back(std::move(model.aggregates[index]));
  }
  model.aggregates = std::move(sorted);
  for (AggregateSpec& aggregate : model.aggregates) {
    if (aggregate.solver) aggregate.solver = rank[*aggregate.solver];
  }
  const auto renumber = [&](PortRef& port) {
    if (port.aggregate != driver_rank(model)) port.aggregate = rank[port.aggregate];
  };
  for (LinkSpec& link : model.links) {
    renumber(link.from);
    if (link.to) renumber(*link.to);
  }
  std::ranges::for_each(model.loose_inputs, renumber);
  std::ranges::for_each(model.loose_outputs, renumber);
  return rank;
}

auto key_of(const LinkSpec& link) {
  return std::tuple(link.from.aggregate, std::string_view(link.from.port),
                    link.to ? link.to->aggregate : UINT32_MAX,
                    link.to ? std::string_view(link.to->port) : std::string_view(), link.delay);
}

void warn_of_repeats(const std::vector<LinkSpec>& links, const Model& model, Mistakes& warnings) {
  std::set<std::pair<const SourceFile*, int>> lines;
  for (std::size_t at = 1; at < links.size(); ++at) {
    const LinkSpec& link = links[at];
    if (key_of(links[at - 1]) != key_of(link) || link.from.way != Way::only) continue;
    if (!lines.emplace(link.from.place.file.get(), link.from.place.line).second) continue;
    warnings.add(link.from.place,
                 fmt::format("{} is linked to {} more than once, so each signal arrives more than once; "
                             "remove the repeat unless that is meant",
                             port_name(model, link.from), link.to ? port_name(model, *link.to) : "run.stop"));
  }
}

}  // namespace

void expand(const Instance& top, const std::optional<Period>& step, ModelFiles& files, Model& model) {
  check_size(top, files);
  WrittenLinks links;
  SubmodelOutputs submodels;
  const bool has_records = !top.inclusion.outline.records.empty();
  const OuterPorts outer =
      Expander(files, model, links, has_records ? &submodels : nullptr).expand(top, "", {.step = step});
  if (model.is_driven) add_driver_links(outer, model, links);
  links.resolve(model, top.inclusion.mistakes);
  const std::vector<std::uint32_t> rank = sort_aggregates(model);
  std::ranges::stable_sort(model.links, {}, key_of);
  if (model.is_driven) separate_driver_links(model, top.inclusion.mistakes);
  place_solvers(model, top.inclusion.mistakes);

  model.has_mistakes = !top.inclusion.mistakes.empty();
  const auto feeders = [&](std::uint32_t junction) {
    std::vector<PortRef> ports = links.feeders_of(junction);
    for (PortRef& port : ports) port.aggregate = rank[port.aggregate];
    return ports;
  };
  read_records(top, submodels, feeders, model);

  Mistakes warnings;
  model.has_outer_ports = !model.is_driven && (!outer.inputs.empty() || !outer.outputs.empty());
  if (model.has_outer_ports) {
    warnings.add(top.inclusion.place(0),
                 "the ports of `self` lead nowhere, since no other model uses this file through `model`, and "
                 "no program drives it");
  }
  warn_of_repeats(model.links, model, warnings);
  for (const AggregateSpec& aggregate : model.aggregates) {
    if (aggregate.attach && !aggregate.environment.empty())
      warnings.add(aggregate.place,
                   "`env` has no effect on an attached aggregate; set the variables where you attach it");
  }
  model.warnings = warnings.lines();
}

}  // namespace aggsim::coordinator
