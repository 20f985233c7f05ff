#include <fmt/format.h>

#include <aggsim/sdk.hpp>
#include <aggsim/text.hpp>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "aggregates/library/alternatives.hpp"
#include "aggregates/library/amount_formula.hpp"
#include "aggregates/library/own_state.hpp"
#include "aggregates/library/pool/requests.hpp"
#include "aggregates/library/real_ports.hpp"
#include "aggregates/library/setting_param.hpp"
#include "aggregates/library/types.hpp"
#include "aggregates/library/waiting_line.hpp"

namespace aggsim::library {
namespace {

class Pool final : public Aggregate, OwnState {
 public:
  Pool() : OwnState(this) {}

 private:
  struct OwnRequest final : Request {
    using Request::Request;
    void happen() override { static_cast<Pool&>(*owner).abandon(*this); }
  };

  Input<Entity> seize_in{this, "seize", &Pool::seize, {.about = "entities that ask for units"}};
  Input<Entity> release_in{this, "release", &Pool::release, {.about = "entities that give their units back"}};
  Output<Entity> seized{this, "seized", {.about = "entities that got their units", .expects_link = true}};
  Output<Entity> released{this, "released", {.about = "entities that gave them back", .expects_link = true}};
  Output<Entity> abandoned_out{this, "abandoned", {.about = "entities whose patience ran out"}};
  Lender lend{this, "lend", &Pool::ask, &Pool::take_back, "link a station's `crew` to it both ways"};

  SettingParam size{this, "size", "whole number or roster", "units in the pool", optional};
  SettingParam named_kinds{this, "kinds", "map", "in place of size: kinds, each with a number or a roster",
                           optional};
  SettingParam amount{this, "amount", "whole number or map of kinds",
                      "units that an entity at `seize` asks for", "1"};
  Ranking ranking{this, "who is served next; `shortest` is the smallest amount"};
  EntityParam<Duration> patience{this, "patience",
                                 "how long an entity at `seize` will wait, drawn on arrival", optional};
  Param<bool> overtake{this, "overtake",
                       "whether a request may pass one that cannot be met; default true with kinds",
                       optional};
  EntityInputs inputs{this};

  Count abandoned{this, "abandoned", "entities whose patience ran out"};
  Tally wait{this, "wait", "time from asking for units to getting them"};
  Level length{this, "length", "requests waiting"};
  Kinds kinds = one_kind();
  std::optional<Level> overtime;  // Of all kinds together.

  Visits<OwnRequest> requests;
  RequestQueue line{kinds};
  RecyclingMap<std::multimap<std::uint64_t, Request*>> holdings;  // By entity id, in order of seizing.
  RecyclingMap<std::unordered_map<Loan, Request*>> loans;         // Granted or not.
  std::int64_t holders = 0;
  AmountFormula wanted;
  Amount evaluated;
  bool has_roster = false;
  bool grants_after_inputs = false;

  Kinds one_kind() {
    Kinds one;
    one.push_back(std::make_unique<Kind>(this, Symbol()));
    return one;
  }

  void on_setup() override {
    inputs.make();
    sets_attributes(*this, {"wait"});
    may_deadlock(*this);
    ranking.read(*this);
    if (!one_is_given({&size, &named_kinds})) return;
    if (size.given()) {
      read_kind(*kinds.front(), size, size());
    } else if (!read_kinds()) {
      return;
    }
    if (overtake.given() ? overtake() : named_kinds.given())
      line.allow_overtaking(ranking.discipline() == Discipline::priority);
    Amount most;
    for (const auto& kind : kinds) most.push_back({kind->name, kind->size.most()});
    lend.offers(std::move(most));
    read_amount();
    if (patience.given()) {
      refuse_if_unlinked(
          *this, seize_in, patience,
          "is for entities that come to \"seize\", which has no link; give it to the station that borrows");
    }
  }

  bool read_kinds() {
    if (named_kinds().kind != Setting::Kind::map || named_kinds().items.empty()) {
      named_kinds.refuse("must map kinds to numbers or rosters, like {doctor: 2, nurse: 3}");
      return false;
    }
    kinds.clear();
    for (const Setting& item : named_kinds().items) {
      if (!is_name(item.key))
        named_kinds.refuse(item,
                           "has " + quote(item.key) + ", which is no name; use letters, digits and \"_\"");
      read_kind(*kinds.emplace_back(std::make_unique<Kind>(this, item.key)), named_kinds, item);
    }
    if (has_roster) overtime.emplace(this, "overtime", "units held beyond those on shift");
    return true;
  }

  void read_kind(Kind& kind, const Parameter& parameter, const Setting& setting) {
    kind.size.read(this, parameter, setting, {.least = size.given() ? 1 : 0, .kind = kind.name.str()},
                   &Pool::follow_rosters);
    if (!kind.size.has_roster()) return;
    has_roster = true;
    kind.overtime =
        std::make_unique<Level>(this, kind.statistic("overtime"), "units held beyond those on shift");
  }

  void read_amount() {
    if (named_kinds.given() && !amount.given()) {
      return refuse_if_linked(*this, seize_in, amount,
                              "is missing; say what an entity at \"seize\" asks for, like {" +
                                  kinds.front()->name.str() + ": 1}");
    }
    wanted.read(this, amount, amount(), "amount", Formula::Sees::entity);
    try {
      KindCounts counts;
      count_by_kind(wanted.least(), counts);
    } catch (const Error& error) {
      return amount.refuse(error.what());
    }
    if (size.given() && wanted.is_nothing() && wanted.is_valid())
      amount.refuse("is 0, but must be at least 1");
  }

  // Throws an Error whose text can follow the name of what asks.
  void count_by_kind(const Amount& asked, KindCounts& counts) const {
    counts.assign(kinds.size(), 0);
    for (const auto& [name, count] : asked) {
      const auto kind = std::ranges::find(kinds, name, &Kind::name);
      if (kind == kinds.end()) throw Error(describe_unknown(name));
      std::int64_t& sum = counts[static_cast<std::size_t>(kind - kinds.begin())];
      // A request for more than there is would hold up the line for good.
      if (count > (*kind)->size.most() - sum) {
        throw Error(fmt::format("is {}{}, but must be at most {}, the pool's {}size", count,
                                name.str().empty() ? "" : " for " + quote(name.str()), (*kind)->size.most(),
                                (*kind)->size.has_roster() ? "greatest " : ""));
      }
      sum += count;
    }
  }

  std::string describe_unknown(Symbol name) const {
    if (size.given())
      return "names " + quote(name.str()) + ", but the pool has a size and no kinds; give a number";
    if (name.str().empty())
      return "is a number, but the pool has kinds; name one, as in {" + kinds.front()->name.str() + ": 1}";
    std::vector<std::string> names;
    for (const auto& kind : kinds) names.push_back(kind->name.str());
    return "names " + quote(name.str()) + ", which is no kind of this pool" + suggest(name.str(), names);
  }

  void on_start() override {
    grants_after_inputs = has_roster || named_kinds.given() || lend.has_borrowers();
    for (const auto& kind : kinds) {
      kind->size.start();
      kind->on_shift = kind->size.now();
    }
    show_levels();
  }

  void on_end() override { ranking.warn_if_unranked(*this); }

  Counts own_counts() const override {
    const auto waiting = static_cast<std::int64_t>(line.size());
    std::int64_t held = 0;
    for (const auto& kind : kinds) held += kind->held;
    return {waiting, held, waiting + holders};
  }

  void seize(Entity entity) {
    if (named_kinds.given() && !amount.given())
      throw Error("an entity came to \"seize\", but \"amount\" is not given");
    wanted.evaluate(&entity, evaluated);
    if (size.given() && evaluated.empty()) throw Error("\"amount\" is 0, but must be at least 1");
    Request& request = begin(std::move(entity), evaluated, "\"amount\"", false);
    request.holder = request.entity.id();
    request.loan = 0;
    const std::optional<Duration> will_wait = draw_patience(patience, request.entity);
    request.is_firm = !will_wait;
    line.join(request);
    if (will_wait) request.start_patience(*will_wait);
    if (!grants_after_inputs) serve_line();
  }

  void ask(const LoanRequest& asked) {
    if (asked.loan == 0 || loans.contains(asked.loan)) throw Error("a loan was asked for twice");
    Request& request = begin(asked.entity, asked.amount, "a request at \"lend\"", asked.terms.urgent);
    request.entity = {};
    request.holder = asked.holder();
    request.loan = asked.loan;
    request.is_firm = asked.terms.firm;
    loans.add(asked.loan, &request);
    line.join(request);
  }

  Request& begin(Entity entity, const Amount& asked, std::string_view asker, bool is_urgent) {
    Request& request = requests.begin(this, std::move(entity));
    try {
      count_by_kind(asked, request.units);
    } catch (const Error& error) {
      throw Error(fmt::format("{} {}", asker, error.what()));
    }
    if (is_urgent) {
      request.rank = -HUGE_VAL;
    } else {
      ranking.rank(request, std::accumulate(request.units.begin(), request.units.end(), 0.0));
    }
    request.precedence = is_urgent || ranking.discipline() == Discipline::priority ? request.rank : 0;
    return request;
  }

  void release(Entity entity) {
    const auto holding = holdings.lower_bound(entity.id());
    if (holding == holdings.end() || holding->first != entity.id()) {
      throw Error(
          fmt::format("an entity came to \"release\" but holds nothing of this pool (its id is {}); send it "
                      "through \"seize\" first, and release it once",
                      entity.id()));
    }
    end_holding(*holdings.take(holding));
    released.send(std::move(entity));
    if (!grants_after_inputs) serve_line();
  }

  void take_back(const LoanRequest& returned) {
    const auto loan = loans.find(returned.loan);
    if (loan == loans.end()) throw Error("a loan was given back that was never asked for, or had ended");
    Request& request = *loan->second;
    if (!returned.amount.empty()) return take_part(request, returned.amount);
    loans.take(loan);
    if (!request.waits) return end_holding(request);
    line.remove(request);
    end(request);
  }

  void take_part(Request& request, const Amount& part) {
    for (const auto& [name, count] : part) {
      const auto kind = static_cast<std::size_t>(std::ranges::find(kinds, name, &Kind::name) - kinds.begin());
      if (request.waits || kind == kinds.size() || count > request.units[kind])
        throw Error("units were given back that the loan does not hold");
      request.units[kind] -= count;
      kinds[kind]->held -= count;
    }
  }

  void end_holding(Request& request) {
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) kinds[kind]->held -= request.units[kind];
    --holders;
    end(request);
  }

  Entity end(Request& request) { return requests.end(static_cast<OwnRequest&>(request)); }

  void abandon(Request& request) {
    line.remove(request);
    stamp_wait(request, *this);
    abandoned.add();
    abandoned_out.send(end(request));
    serve_after_event();  // Those behind it may need less.
  }

  // All kinds at once, so that no request starts with one whose shift ends at this tag.
  void follow_rosters() {
    for (const auto& kind : kinds) kind->on_shift = kind->size.now();
    serve_after_event();
  }

  void serve_after_event() {
    if (!grants_after_inputs || !has_inputs_due()) serve_line();
  }

  void on_inputs() override {
    if (grants_after_inputs) serve_line();
  }

  void serve_line() {
    while (line.size() > 0) {
      Request* next = line.take_next();
      if (next == nullptr) break;
      grant(*next);
    }
    show_levels();
  }

  void grant(Request& request) {
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) kinds[kind]->held += request.units[kind];
    ++holders;
    if (request.loan != 0) {
      wait.add(now() - request.arrived);
      return lend.grant(request.loan);
    }
    holdings.add(request.holder, &request);
    wait.add_units(stamp_wait(request, *this));
    seized.send(std::move(request.entity));
  }

  void show_levels() {
    length.set(static_cast<double>(line.size()));
    bool changed = false;
    for (const auto& kind : kinds) changed = kind->show() || changed;
    if (!changed || !overtime) return;
    std::int64_t beyond = 0;
    for (const auto& kind : kinds) beyond += std::max<std::int64_t>(-kind->free(), 0);
    overtime->set(static_cast<double>(beyond));
  }

  void list_entities(Whereabouts& whereabouts) const override {
    for (const auto& kind : kinds)
      whereabouts.add_resource(kind->name.str(), kind->size.most_from_now(), true);
    const auto list_holding = [&](const Request& request) {
      for (std::uint32_t kind = 0; kind < kinds.size(); ++kind)
        whereabouts.holding(kind, request.holder, request.units[kind]);
    };
    for (const auto& [id, request] : holdings) list_holding(*request);
    for (const auto& [loan, request] : std::map(loans.begin(), loans.end())) {
      if (!request->waits) list_holding(*request);
    }
    line.list(whereabouts, {&seize_in, &seized});
    Whereabouts::Wait newcomer{.input = &seize_in, .output = &seized};
    if (size.given()) newcomer.needs.push_back({0});
    whereabouts.add_queue(newcomer);
    whereabouts.add_queue({.input = &release_in, .output = &released});
    if (patience.given()) whereabouts.add_queue({.input = &seize_in, .output = &abandoned_out});
  }
};

}  // namespace

AggregateType pool_type() {
  return type_of<Pool>("pool", "Lends units of a resource, which entities hold until they release them.");
}

}  // namespace aggsim::library
