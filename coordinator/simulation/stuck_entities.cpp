#include "coordinator/simulation/stuck_entities.hpp"

#include <fmt/format.h>

#include <cmath>
#include <unordered_set>

#include <aggsim/error.hpp>
#include "coordinator/common/text_format.hpp"
#include "coordinator/model/entity_names.hpp"
#include "coordinator/results/deadlock.hpp"
#include "proto/wire/convert.hpp"

namespace aggsim::coordinator {
namespace {

constexpr std::size_t most_members_shown = 12;
constexpr std::size_t most_places_named = 5;

class EntityExaminer {
 public:
  EntityExaminer(const Model& run, const Deployment& deployed, const Links& checked,
                 const AllWhereabouts& whereabouts, RunResult& target)
      : model(run), deployment(deployed), links(checked), all(whereabouts), result(target) {}

  void examine() {
    const bool is_cut_short = result.ending == Ending::interrupted;
    if (deployment.may_deadlock) {
      // Some hosts of a run that was cut short are ahead of its end.
      find_deadlock(is_cut_short ? std::nextafter(model.clock.unit.count(result.end), -1) : HUGE_VAL);
      if (!is_cut_short) warn_of_lost_units();
    }
    if (result.fell_idle) warn_of_waiting();
    result.warnings.insert(result.warnings.begin(), warnings.begin(), warnings.end());
  }

 private:
  const std::string& name_of(std::uint64_t aggregate) const { return model.aggregates[aggregate].name; }

  std::string wait_of(const WaitGraph::Queue& queue) const {
    return describe_wait(name_of(queue.aggregate), *deployment.aggregates[queue.aggregate].ports,
                         all[queue.aggregate], *queue.said);
  }

  std::string holdings_of(std::uint64_t id) const {
    std::vector<std::string> parts;
    for (std::uint32_t aggregate = 0; aggregate < all.size(); ++aggregate) {
      for (const v1::Whereabouts::Resource& resource : all[aggregate].resources()) {
        std::uint64_t count = 0;
        for (int at = 0; at < resource.holders_size(); ++at)
          count += resource.holders(at) == id ? resource.held(at) : 0;
        if (count > 0) parts.push_back(units_name(name_of(aggregate), resource, count));
      }
    }
    return list_names(parts);
  }

  // The earliest time at which the waits that had begun by then made a deadlock.
  static double time_of_closing(const WaitGraph& graph, double end) {
    std::vector<double> times;
    for (const WaitGraph::Queue& queue : graph.queues())
      std::ranges::copy_if(queue.said->since(), std::back_inserter(times),
                           [&](double time) { return time <= end; });
    std::ranges::sort(times);
    times.erase(std::unique(times.begin(), times.end()), times.end());
    const auto first =
        std::ranges::partition_point(times, [&](double time) { return !graph.reduce(time).has_deadlock; });
    return first != times.end() ? *first : end;
  }

  void find_deadlock(double end) {
    if (std::ranges::all_of(all, [](const v1::Whereabouts& here) { return here.waiting() == 0; })) return;
    const WaitGraph graph(deployment, links, all, result.fell_idle);
    const WaitGraph::Outcome outcome = graph.reduce(end);
    if (!outcome.has_deadlock) return;
    Deadlock deadlock{time_of_closing(graph, end)};
    std::unordered_set<std::uint64_t> stuck;
    std::map<std::uint64_t, std::pair<double, const WaitGraph::Queue*>> members;
    std::set<std::string> places;
    for (const WaitGraph::Queue& queue : graph.queues()) {
      if (outcome.holds[queue.vertex]) continue;
      const auto& ids = queue.said->entities();
      const auto is_on_cycle = [&](std::uint64_t id) {
        const std::optional<WaitGraph::Vertex> vertex = graph.vertex_of(id);
        return vertex && outcome.on_cycle[*vertex];
      };
      // A queue may lie on a cycle by holding up the next, and not by what its entities hold.
      const bool first_stands_in = outcome.on_cycle[queue.vertex] && std::ranges::none_of(ids, is_on_cycle);
      for (int at = 0; at < ids.size(); ++at) {
        const std::optional<WaitGraph::Vertex> vertex = graph.vertex_of(ids[at]);
        if (vertex && outcome.holds[*vertex]) continue;
        stuck.insert(ids[at]);
        if (!is_on_cycle(ids[at]) && (!first_stands_in || at > 0)) continue;
        places.insert(name_of(queue.aggregate));
        if (!queue.said->for_copy() || !members.contains(ids[at]))
          members[ids[at]] = {queue.said->since(at), &queue};
      }
    }
    deadlock.aggregates.assign(places.begin(), places.end());
    deadlock.stuck = stuck.size();
    deadlock.size = members.size();
    if (members.empty()) return;
    std::vector<std::pair<double, std::uint64_t>> order;
    order.reserve(members.size());
    for (const auto& [id, wait] : members) order.emplace_back(wait.first, id);
    std::ranges::sort(order);
    order.resize(std::min(order.size(), most_members_shown));
    for (const auto& [since, id] : order)
      deadlock.members.push_back(
          {entity_name(model, id), holdings_of(id), wait_of(*members.at(id).second), since});
    warnings.push_back(describe_deadlock(deadlock, model.clock.unit) +
                       "; the waits and ages of the results leave them out");
    result.deadlock = std::move(deadlock);
  }

  std::unordered_set<std::uint64_t> all_present() const {
    std::unordered_set<std::uint64_t> ids;
    const auto add = [&](const auto& list) { ids.insert(list.begin(), list.end()); };
    for (const v1::Whereabouts& here : all) {
      add(here.moving());
      add(here.present());
      add(here.carried());
      for (const v1::Whereabouts::Queue& queue : here.queues()) add(queue.entities());
      for (const v1::Whereabouts::Transit& transit : here.transits()) add(transit.entities());
    }
    return ids;
  }

  void warn_of_lost_units() {
    const auto has_lent = [](const v1::Whereabouts::Resource& one) {
      return one.is_lent() && !one.holders().empty();
    };
    if (std::ranges::none_of(
            all, [&](const auto& here) { return std::ranges::any_of(here.resources(), has_lent); }))
      return;
    const std::unordered_set<std::uint64_t> present = all_present();
    std::vector<std::uint32_t> unlisted;
    for (std::uint32_t aggregate = 0; aggregate < all.size(); ++aggregate) {
      if (!all[aggregate].complete()) unlisted.push_back(aggregate);
    }
    const std::vector<bool> may_hide =
        reached_from(reversed(entity_links(deployment, links, false)), unlisted);
    std::vector<std::string> found;
    for (std::uint32_t aggregate = 0; aggregate < all.size(); ++aggregate) {
      for (const v1::Whereabouts::Resource& resource : all[aggregate].resources()) {
        std::uint64_t lost = 0;
        std::uint64_t first = UINT64_MAX;
        for (int at = 0; at < resource.holders_size() && resource.is_lent() && !may_hide[aggregate]; ++at) {
          if (present.contains(resource.holders(at))) continue;
          lost += resource.held(at);
          first = std::min(first, resource.holders(at));
        }
        if (lost == 0) continue;
        found.push_back(fmt::format("{}: {} never released, by entities that have left the model, such as {}",
                                    units_name(name_of(aggregate), resource, 1),
                                    count_of(lost, "unit was", "units were"), entity_name(model, first)));
      }
    }
    add_first_few(found, "more have units that were never released");
  }

  void warn_of_waiting() {
    std::vector<std::string> found;
    for (std::uint32_t aggregate = 0; aggregate < all.size(); ++aggregate) {
      const v1::Whereabouts& here = all[aggregate];
      if (here.waiting() == 0) continue;
      found.push_back(fmt::format("{}: nothing was left to do, but {}, {}since {}", name_of(aggregate),
                                  count_of(here.waiting(), "entity still waits", "entities still wait"),
                                  here.waiting() > 1 ? "the first " : "",
                                  model.clock.unit.show(wire::read(here.waiting_since()))));
    }
    add_first_few(found, "more aggregates have entities that still wait");
  }

  void add_first_few(std::vector<std::string>& found, std::string_view others) {
    if (found.size() > most_places_named + 1) {
      found[most_places_named] = fmt::format("{} {}", show_count(found.size() - most_places_named), others);
      found.resize(most_places_named + 1);
    }
    warnings.insert(warnings.end(), found.begin(), found.end());
  }

  const Model& model;
  const Deployment& deployment;
  const Links& links;
  const AllWhereabouts& all;
  RunResult& result;
  std::vector<std::string> warnings;
};

}  // namespace

std::string units_name(const std::string& aggregate, const v1::Whereabouts::Resource& resource,
                       std::uint64_t count) {
  const std::string kind = resource.name().empty() ? "" : " (" + printable(resource.name()) + ")";
  return (count > 1 ? show_count(count) + " of " : "") + aggregate + kind;
}

std::string describe_wait(const std::string& aggregate, const PortSet& ports, const v1::Whereabouts& here,
                          const v1::Whereabouts::Queue& queue) {
  std::vector<std::string> parts;
  parts.reserve(queue.resources_size() + queue.lacks_size() + 1);
  for (int at = 0; at < queue.resources_size(); ++at)
    parts.push_back(
        units_name(aggregate, here.resources(static_cast<int>(queue.resources(at))), queue.counts(at)));
  for (const std::uint32_t input : queue.lacks())
    parts.push_back(fmt::format("an entity at {}.{}", aggregate, ports.inputs.ports[input].name));
  if (parts.empty()) parts.push_back("its turn at " + aggregate);
  return list_names(parts);
}

void examine_entities(const Model& model, const Deployment& deployment, const Links& links,
                      const AllWhereabouts& all, RunResult& result) {
  if (!all.empty()) EntityExaminer(model, deployment, links, all, result).examine();
}

}  // namespace aggsim::coordinator
