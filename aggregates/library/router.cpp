#include <aggsim/any_case.hpp>
#include <aggsim/sdk.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "aggregates/library/real_ports.hpp"
#include "aggregates/library/types.hpp"

namespace aggsim::library {
namespace {

enum class By { chance, turn, condition, least, name };

struct Route {
  Route(Aggregate* router, Symbol name)
      : out(router, name, {.about = "entities that take this route", .expects_link = true}),
        taken(router, name, "entities that took this route") {}

  const std::string& name() const { return out.name().str(); }

  Output<Entity> out;
  Count taken;
  std::optional<Formula> rule;  // Its weight or condition. Without one, it weighs 1 and always holds.
};

// What a route last reported, plus the entities sent to it since.
class Load {
 public:
  Load(Aggregate* router, const std::string& route)
      : reported(router, "load_" + route, 0, [this] { sent_since = 0; }, {.about = "the route's load"}) {}

  double estimate() const { return reported() + sent_since; }
  void add_one() { ++sent_since; }

 private:
  Held<Real> reported;
  double sent_since = 0;
};

bool is_else(const Setting& rule) { return lower(trim(rule.text)) == "else"; }

class Router : public Aggregate {
  Input<Entity> in{this, "in", &Router::arrive, {.about = "entities to route"}};
  MorePorts more{this,
                 "an output and a count for each route; under `least`, a real input load_NAME for each"};
  Choice by{this, "by", "how a route is chosen", {"chance", "turn", "condition", "least", "name"}, "chance"};
  Param<Setting> given_routes{this, "routes", "a list of names, or a map of names to weights or conditions"};
  EntityParam<Value> to{this, "to", "under `name`: the name of the entity's route", optional};
  EntityInputs inputs{this};
  Random dice{this, "by"};

  By method = By::chance;
  std::vector<std::unique_ptr<Route>> routes;
  std::vector<std::unique_ptr<Load>> loads;
  std::vector<double> weights;
  std::vector<std::size_t> varying;  // The routes whose weights are evaluated for each entity.
  std::size_t turn = 0;
  std::unordered_map<Value, std::size_t> named;  // Each value of `to` so far.

  void on_setup() override {
    inputs.make();
    sets_attributes(*this, {});
    const std::vector<const Setting*> entries = make_routes();
    method = to.given() && !by.given() ? By::name : static_cast<By>(by());
    if (to.given() && method != By::name) to.refuse("goes only with \"by: name\"; remove one");
    if (!to.given() && method == By::name)
      by.refuse("is name, which needs \"to\", the name of each entity's route");
    if (entries.empty() || !routes_suit_method()) return;
    for (std::size_t index = 0; index < routes.size(); ++index) {
      if (method == By::chance) read_weight(index, *entries[index]);
      if (method == By::condition) read_condition(index, *entries[index]);
      if (method == By::least) loads.push_back(std::make_unique<Load>(this, routes[index]->name()));
    }
    if (method == By::chance && varying.empty() && !has_weight()) {
      given_routes.refuse("must give at least one route a weight above 0");
    }
  }

  bool has_rules() const { return given_routes().kind == Setting::Kind::map; }

  // Returns the entry of each route that it made.
  std::vector<const Setting*> make_routes() {
    const Setting& setting = given_routes();
    const auto entries = setting.kind == Setting::Kind::text ? std::span(&setting, 1) : setting.items;
    if (entries.empty()) given_routes.refuse("must name at least one route");
    std::vector<const Setting*> accepted;
    std::unordered_set<std::string_view> names;
    for (const Setting& entry : entries) {
      const std::string& route = has_rules() ? entry.key : entry.text;
      if (!has_rules() && entry.kind != Setting::Kind::text) {
        given_routes.refuse(entry, "must list plain names; for weights or conditions, leave out the dashes");
      } else if (!is_name(route)) {
        given_routes.refuse(entry,
                            "has " + quote(route) + ", which is no name; use letters, digits and \"_\"");
      } else if (!names.insert(route).second) {
        given_routes.refuse(entry, "has " + quote(route) + " twice; give each route its own name");
      } else {
        routes.push_back(std::make_unique<Route>(this, route));
        accepted.push_back(&entry);
      }
    }
    return accepted;
  }

  bool routes_suit_method() const {
    if (method == By::chance || has_rules() == (method == By::condition)) return true;
    given_routes.refuse(has_rules()
                            ? "must be a list of names under \"by: " +
                                  (method == By::name ? "name" : by.word().str()) + "\", such as [a, b]"
                            : "must give each route a condition, such as {small: kg < 4, large: else}");
    return false;
  }

  Formula& read_rule(std::size_t index, const Setting& entry) {
    return routes[index]->rule.emplace(this, entry, "routes." + entry.key, Formula::Sees::entity);
  }

  void read_weight(std::size_t index, const Setting& entry) {
    double& weight = weights.emplace_back(1);
    if (!has_rules()) return;
    if (is_else(entry)) return given_routes.refuse(entry, "has \"else\", which needs \"by: condition\"");
    Formula& rule = read_rule(index, entry);
    if (!rule.is_constant()) return varying.push_back(index);
    weight = rule.number();
    if (weight < 0) given_routes.refuse(entry, negative(entry.key, weight));
  }

  void read_condition(std::size_t index, const Setting& entry) {
    if (!is_else(entry)) {
      read_rule(index, entry);
    } else if (index + 1 < routes.size()) {
      given_routes.refuse(
          entry, "has routes after \"else\", which no entity could take; put " + quote(entry.key) + " last");
    }
  }

  static std::string negative(const std::string& route, double weight) {
    return "gives " + quote(route) + " the weight " + Value(weight).show() +
           ", but a weight cannot be negative";
  }

  bool has_weight() const {
    return std::ranges::any_of(weights, [](double weight) { return weight != 0; });
  }

  void list_entities(Whereabouts&) const override {}

  void arrive(Entity entity) {
    Route& route = *routes[choose(entity)];
    route.taken.add();
    route.out.send(std::move(entity));
  }

  std::size_t choose(const Entity& entity) {
    if (method == By::chance) return by_chance(entity);
    if (method == By::condition) return by_condition(entity);
    if (method == By::name) return by_name(entity);
    return method == By::turn ? by_turn() : by_least_load();
  }

  std::size_t by_chance(const Entity& entity) {
    for (const std::size_t index : varying) {
      Route& route = *routes[index];
      weights[index] = route.rule->number(&entity);
      if (weights[index] < 0) throw Error("\"routes\" " + negative(route.name(), weights[index]));
    }
    if (!varying.empty() && !has_weight()) no_route(entity, "every weight is 0; keep at least one above 0");
    return dice.choose(weights);
  }

  std::size_t by_condition(const Entity& entity) {
    for (std::size_t index = 0; index < routes.size(); ++index) {
      std::optional<Formula>& rule = routes[index]->rule;
      if (!rule || rule->holds(&entity)) return index;
    }
    no_route(entity, "no condition holds; add a last route whose condition is else");
  }

  std::size_t by_name(const Entity& entity) {
    const Value given = to(entity);
    if (const auto found = named.find(given); found != named.end()) return found->second;
    const std::string wanted = given.show();
    std::vector<std::string> names;
    std::ranges::transform(routes, std::back_inserter(names), &Route::name);
    const auto same = std::ranges::find(names, wanted);
    const std::string* other = same != names.end() ? &*same : only_in_any_case(names, wanted);
    if (other == nullptr) no_route(entity, "\"to\" is " + quote(wanted) + suggest(wanted, names));
    return named[given] = static_cast<std::size_t>(other - names.data());
  }

  std::size_t by_turn() { return std::exchange(turn, turn + 1 < routes.size() ? turn + 1 : 0); }

  std::size_t by_least_load() {
    const auto least = std::ranges::min_element(loads, {}, &Load::estimate);
    (*least)->add_one();
    return least - loads.begin();
  }

  [[noreturn]] static void no_route(const Entity& entity, const std::string& why) {
    std::vector<std::string> attributes;
    for (const auto& [attribute, value] : entity.attributes()) {
      attributes.push_back(attribute.str() + " = " + (value.is_text() ? quote(value.text()) : value.show()));
    }
    throw Error("no route matches an entity with " +
                (attributes.empty() ? "no attributes" : list_names(attributes)) + ": " + why);
  }
};

}  // namespace

AggregateType router_type() {
  return type_of<Router>("router", "Sends each entity on by one of its routes.");
}

}  // namespace aggsim::library
