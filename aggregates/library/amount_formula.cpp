#include "aggregates/library/amount_formula.hpp"

#include <algorithm>

namespace aggsim::library {
namespace {

// So that sums of counts cannot overflow.
constexpr std::int64_t most_units_asked = 1'000'000'000'000;

}  // namespace

void AmountFormula::read(Aggregate* owner, const Parameter& parameter, const Setting& setting,
                         const std::string& label, Formula::Sees sees) {
  if (setting.kind == Setting::Kind::list)
    return parameter.refuse(setting,
                            "takes a number, or a map of kinds to numbers like {doctor: 1, nurse: 1}");
  sound = true;
  if (setting.kind == Setting::Kind::text) return read_part(owner, setting, {}, label, sees);
  for (const Setting& item : setting.items) read_part(owner, item, item.key, label + "." + item.key, sees);
}

void AmountFormula::read_part(Aggregate* owner, const Setting& setting, Symbol kind, std::string label,
                              Formula::Sees sees) {
  Formula count(owner, setting, label, sees);
  Part& part = parts.emplace_back(Part{std::move(count), std::move(label)});
  constants.push_back({kind, 0});
  sound = sound && part.count.is_valid();
  try {
    if (part.count.is_constant()) constants.back().count = count_of(part, nullptr);
  } catch (const Error& error) {
    part.count.refuse(error);
    sound = false;
  }
}

std::int64_t AmountFormula::count_of(Part& part, const Entity* entity) {
  const std::int64_t count = part.count.whole(entity);
  if (count >= 0 && count <= most_units_asked) return count;
  throw Error(quote(part.label) + " is " + std::to_string(count) +
              (count < 0 ? ", but cannot be negative" : ", which is too large"));
}

bool AmountFormula::is_nothing() const {
  return std::ranges::all_of(parts, [](const Part& part) { return part.count.is_constant(); }) &&
         std::ranges::all_of(constants, [](const Units& units) { return units.count == 0; });
}

bool AmountFormula::uses_previous() const {
  return std::ranges::any_of(parts, [](const Part& part) { return part.count.expression().uses_previous(); });
}

void AmountFormula::evaluate(const Entity* entity, Amount& result) {
  result.clear();
  for (std::size_t at = 0; at < parts.size(); ++at) {
    const std::int64_t count =
        parts[at].count.is_constant() ? constants[at].count : count_of(parts[at], entity);
    if (count > 0) result.push_back({constants[at].kind, count});
  }
}

void add_amount(Amount& sum, const Amount& more) {
  for (const Units& units : more) {
    const auto same = std::ranges::find(sum, units.kind, &Units::kind);
    if (same == sum.end()) {
      sum.push_back(units);
    } else {
      same->count += units.count;
    }
  }
}

}  // namespace aggsim::library
