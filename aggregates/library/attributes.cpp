#include "aggregates/library/attributes.hpp"

#include <aggsim/any_case.hpp>
#include <aggsim/attribute_flow.hpp>
#include <aggsim/text.hpp>
#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_set>

namespace aggsim::library {
namespace {

bool reads_as_name(std::string_view text) {
  try {
    const Expression expression = Expression::parse(text, {});
    return std::ranges::equal(expression.names(), std::array{Symbol(text)});
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::string fault_of_name(std::string_view name) {
  if (reads_as_name(name)) return "";
  const bool reserved = is_name(name) && (name[0] < '0' || name[0] > '9');
  return "cannot have the name " + quote(name) +
         (reserved ? ", which means something else in an expression; choose another"
                   : "; a name has letters, digits and \"_\", and does not start with a digit");
}

void Attributes::read(Aggregate* owner, const Param<Setting>& parameter) {
  sets_attributes(*owner, {});
  if (!parameter.given()) return;
  if (parameter().kind != Setting::Kind::map) {
    return parameter.refuse("must map names to expressions, like {weight: 2}");
  }
  for (const Setting& item : parameter().items) {
    if (const std::string fault = fault_of_name(item.key); !fault.empty()) parameter.refuse(item, fault);
    const std::string label = parameter.name().str() + "." + item.key;
    assignments.push_back({item.key, Formula(owner, item, label, Formula::Sees::entity)});
    sets_attributes(*owner, {item.key});
  }
  choose_placeholders();
}

void Attributes::choose_placeholders() {
  constexpr std::size_t many = 32;
  if (assignments.size() < many) return;
  std::unordered_set<std::string> read;  // In lower case, since a name finds an attribute in any.
  for (const Assignment& assignment : assignments) {
    for (const Symbol used : assignment.formula.expression().names()) read.insert(lower(used.str()));
    if (!read.contains(lower(assignment.name.str()))) placeholders.push_back({assignment.name, {}});
  }
  std::ranges::sort(placeholders, {}, [](const auto& one) -> const std::string& { return one.name.str(); });
}

void Attributes::check_names(const Param<Setting>& parameter, std::vector<std::string> present) const {
  if (!parameter.given() || parameter().kind != Setting::Kind::map) return;
  std::unordered_set<std::string> known(present.begin(), present.end());
  for (std::size_t at = 0; at < assignments.size(); ++at) {
    const Setting& item = parameter().items[at];
    for (const Symbol used : assignments[at].formula.expression().required_names()) {
      const std::string& name = used.str();
      if (name == "age" || name == "id" || known.contains(name)) continue;
      if (only_in_any_case(present, name) != nullptr) continue;
      const std::string nearest = suggest(name, present);
      parameter.refuse(item,
                       "uses " + quote(name) + " for " + quote(item.key) +
                           ", but no attribute of that name is set before it" +
                           (nearest.ends_with('?') ? nearest : "; a text is written \"'" + name + "'\""));
    }
    present.push_back(item.key);
    known.insert(item.key);
  }
}

void Attributes::Assignment::apply(Entity& entity) {
  Value value = formula.value(&entity);
  if (!value.is_text() && !std::isfinite(value.number())) {
    throw Error("the attribute " + quote(name.str()) + " is " + value.show() +
                ", but must be a finite number");
  }
  entity.set(name, std::move(value));
}

}  // namespace aggsim::library
