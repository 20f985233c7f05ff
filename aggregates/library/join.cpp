#include <aggsim/sdk.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "aggregates/library/real_ports.hpp"
#include "aggregates/library/types.hpp"
#include "aggregates/library/visit.hpp"

namespace aggsim::library {
namespace {

class Join : public Aggregate {
  struct Part final : Visit {
    using Visit::Visit;
    void happen() override {}
  };
  struct Way {
    std::unique_ptr<Input<Entity>> port;
    std::size_t wanted;
  };
  // Those that wait with one value of `by`.
  struct Set {
    std::vector<VisitList> parts;  // For each input.
    std::size_t short_inputs = 0;  // Those that have too few.
    std::size_t count = 0;
  };
  using Sets = std::unordered_map<Value, Set>;

  Output<Entity> out{
      this, "out", {.about = "the oldest entity of the first input, for each set", .expects_link = true}};
  MorePorts more{this, "an input for each name in take"};
  Param<Setting> take{this, "take",
                      "map of inputs to how many of each make a set, or a list of inputs for one of each"};
  EntityParam<Value> by{this, "by", "what the entities of a set have in common, such as `id`", optional};
  EntityInputs inputs{this};
  Tally wait{this, "wait", "time from an entity's arrival until its set was whole"};
  Level length{this, "length", "entities waiting"};

  std::vector<Way> ways;
  Visits<Part> parts;
  Sets sets;
  Sets::node_type spare_set;
  std::vector<Entity::Attribute> lacking;

  void on_setup() override {
    inputs.make();
    sets_attributes(*this, {});
    may_deadlock(*this);
    const Setting& setting = take();
    if (setting.kind == Setting::Kind::text || setting.items.empty())
      return take.refuse(
          "must list inputs, like [lab, xray], or give how many of each, like {frame: 1, wheel: 2}");
    for (const Setting& entry : setting.items) add_way(entry, setting.kind == Setting::Kind::map);
  }

  void add_way(const Setting& entry, bool has_count) {
    const std::string& name = has_count ? entry.key : entry.text;
    if (entry.kind != Setting::Kind::text)
      return take.refuse(entry, "must be a plain list, or a map of inputs to numbers");
    if (!is_name(name))
      return take.refuse(entry, "has " + quote(name) + ", which is no name; use letters, digits and \"_\"");
    if (std::ranges::any_of(ways, [&](const Way& way) { return way.port->name().str() == name; }))
      return take.refuse(entry,
                         "has " + quote(name) + " twice; for two of one input, write {" + name + ": 2}");
    const auto arrival = [this, way = ways.size()](Entity entity) { arrive(way, std::move(entity)); };
    ways.push_back({std::make_unique<Input<Entity>>(this, name, arrival), has_count ? count_of(entry) : 1});
    refuse_if_unlinked(*this, *ways.back().port, take,
                       "has " + quote(name) + ", which has no link, so no set would ever be whole");
  }

  std::size_t count_of(const Setting& entry) const {
    constexpr double most = 1e9;
    try {
      const double count = parse_number(entry.formula(), unit());
      if (count >= 1 && count <= most && count == std::floor(count)) return static_cast<std::size_t>(count);
      throw Error("it is " + Value(count).show() + ", but must be a whole number from 1 to 1,000,000,000");
    } catch (const Error& error) {
      take.refuse(entry, "is wrong for " + quote(entry.key) + ": " + error.what());
      return 1;
    }
  }

  Sets::iterator set_for(const Entity& entity) {
    Value key = by.given() ? by(entity) : Value();
    if (!key.is_text() && std::isnan(key.number())) throw Error("\"by\" is not a number");
    if (const auto known = sets.find(key); known != sets.end()) return known;
    if (!spare_set)
      return sets.emplace(std::move(key), Set{std::vector<VisitList>(ways.size()), ways.size()}).first;
    spare_set.key() = std::move(key);
    return sets.insert(std::move(spare_set)).position;
  }

  void arrive(std::size_t way, Entity entity) {
    const auto entry = set_for(entity);
    Set& set = entry->second;
    set.parts[way].push_back(parts.begin(this, std::move(entity)));
    ++set.count;
    length.add(1);
    if (set.parts[way].size() != ways[way].wanted || --set.short_inputs > 0) return;
    out.send(assemble(set));
    if (set.count == 0) spare_set = sets.extract(entry);
  }

  Entity assemble(Set& set) {
    std::optional<Entity> whole;
    for (std::size_t way = 0; way < ways.size(); ++way) {
      VisitList& waiting = set.parts[way];
      for (std::size_t taken = 0; taken < ways[way].wanted; ++taken) {
        auto& part = static_cast<Part&>(waiting.front());
        waiting.erase(part);
        wait.add(now() - part.arrived);
        whole ? add_lacking(*whole, parts.end(part)) : void(whole = parts.end(part));
      }
      set.count -= ways[way].wanted;
      length.add(-static_cast<double>(ways[way].wanted));
      if (waiting.size() < ways[way].wanted) ++set.short_inputs;
    }
    return std::move(whole).value_or(Entity());
  }

  void add_lacking(Entity& whole, const Entity& part) {
    lacking.clear();
    std::ranges::copy_if(part.attributes(), std::back_inserter(lacking),
                         [&](const Entity::Attribute& one) { return whole.find(one.name) == nullptr; });
    if (!lacking.empty()) whole.set_all(lacking);
  }

  void list_entities(Whereabouts& whereabouts) const override {
    Whereabouts::Wait newcomers{.output = &out};
    for (const Way& way : ways) newcomers.lacks.push_back(way.port.get());
    whereabouts.add_queue(newcomers);
    for (const auto& [key, set] : sets) {
      Whereabouts::Wait wanted{.output = &out};
      for (std::size_t way = 0; way < ways.size(); ++way) {
        if (set.parts[way].size() < ways[way].wanted) wanted.lacks.push_back(ways[way].port.get());
      }
      const auto first = std::ranges::find_if_not(set.parts, &VisitList::empty);
      wanted.for_copy = by.given() && key == id_as_value(first->front().entity.id());
      const Whereabouts::QueueId queue = whereabouts.add_queue(wanted);
      for (const VisitList& waiting : set.parts)
        waiting.each([&](const Visit& part) { whereabouts.waiting(part.entity, part.arrived, queue); });
    }
  }
};

}  // namespace

AggregateType join_type() {
  return type_of<Join>("join", "Waits for a set of entities, and sends one on for them all.");
}

}  // namespace aggsim::library
