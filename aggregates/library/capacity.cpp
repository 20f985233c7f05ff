#include "aggregates/library/capacity.hpp"

#include <fmt/format.h>

#include <aggsim/event.hpp>
#include <aggsim/link_rules.hpp>
#include <aggsim/statistics.hpp>
#include <aggsim/text.hpp>
#include <cmath>

#include "aggregates/library/bounds.hpp"
#include "aggregates/library/roster.hpp"
#include "aggregates/library/visit.hpp"

namespace aggsim::library {
namespace {

constexpr double most_on_a_span = 1e9;

std::int64_t count_of_span(const Setting& span, Unit unit) {
  if (span.kind != Setting::Kind::text) throw Error("one number is needed, not a list or a map");
  const double count = parse_number(span.formula(), unit);
  if (count != std::floor(count)) throw Error(Value(count).show() + " is not a whole number");
  if (std::fabs(count) > most_on_a_span) throw Error("a span may add or take at most 1,000,000,000");
  return static_cast<std::int64_t>(count);
}

std::string for_kind(const std::string& kind) { return kind.empty() ? "" : " for " + quote(kind); }

}  // namespace

class Capacity::Shifts final : public Occurrence {
 public:
  Shifts(Aggregate* aggregate, Roster given, const std::string& kind, Handler<> on_change)
      : Occurrence(aggregate),
        roster(std::move(given)),
        handler(std::move(on_change)),
        level(aggregate, kind.empty() ? "on_shift" : "on_shift[" + kind + "]", "the roster's value") {
    set_priority(disturbance_priority);
  }

  std::int64_t current() {
    if (change && owner->now() >= *change) {
      value = roster.at(owner->now());
      change = roster.next_change(owner->now());
    }
    return value;
  }
  std::int64_t most_from_now() const { return roster.most_from(owner->now()); }

  void schedule() {
    level.set(static_cast<double>(current()));
    if (change) at(*change);
  }

 private:
  void happen() override {
    schedule();
    handler(*owner);
  }

  Roster roster;
  Handler<> handler;
  Level level;
  std::optional<Time> change = Time();
  std::int64_t value = 0;
};

Capacity::Capacity() = default;
Capacity::~Capacity() = default;

void Capacity::read(Aggregate* owner, const Parameter& parameter, const Setting& setting, const Rules& rules,
                    Handler<> on_change) {
  greatest = unlimited;
  if (setting.kind == Setting::Kind::map)
    return read_roster(owner, parameter, setting, rules.kind, std::move(on_change));
  if (setting.kind == Setting::Kind::list)
    return parameter.refuse(setting, "takes a number, or a roster like {\"8:00-16:00\": 2}, but not a list");
  if (rules.may_be_unlimited && lower(trim(setting.text)) == "unlimited") return;
  const std::string& name = parameter.name().str();
  Formula formula(owner, setting, rules.kind.empty() ? name : name + "." + rules.kind);
  if (!formula.is_valid()) return;
  try {
    const std::int64_t count = formula.whole();
    if (count >= rules.least) {
      greatest = count;
    } else {
      parameter.refuse(
          setting, fmt::format("is {}{}, but must be at least {}", count, for_kind(rules.kind), rules.least));
    }
  } catch (const Error& error) {
    formula.refuse(error);
  }
}

void Capacity::read_roster(Aggregate* owner, const Parameter& parameter, const Setting& map,
                           const std::string& kind, Handler<> on_change) {
  const std::optional<Origin>& origin = owner->clock().origin;
  if (!origin)
    return parameter.refuse(map, "has a roster, so the clock needs an origin, like origin: 2026-01-05 08:00");
  Roster roster(*origin);
  bool sound = true;
  for (const Setting& span : map.items) {
    try {
      roster.add(span.key, count_of_span(span, owner->unit()));
    } catch (const Error& error) {
      parameter.refuse(span, fmt::format("is wrong for {}: {}", quote(span.key), error.what()));
      sound = false;
    }
  }
  if (!sound) return;
  const std::int64_t most = roster.most_from(Time());
  if (most == 0 && kind.empty())
    return parameter.refuse(map, "has a roster that is never above 0 from the origin on");
  greatest = most;
  refuse_if_endless(*owner, parameter, "has a roster");
  shifts = std::make_unique<Shifts>(owner, std::move(roster), kind, std::move(on_change));
}

void Capacity::start() {
  if (shifts) shifts->schedule();
}

std::int64_t Capacity::on_shift() { return shifts->current(); }

std::int64_t Capacity::most_from_now() const { return shifts ? shifts->most_from_now() : greatest; }

}  // namespace aggsim::library
