#include "aggregates/library/real_ports.hpp"

#include <set>

#include "aggregates/library/attributes.hpp"

namespace aggsim::library {

void RealInputs::make() {
  if (!names.given()) return;
  const Setting& given = names();
  const bool is_map = given.kind == Setting::Kind::map;
  std::set<std::string_view> taken;
  for (const Setting& entry : given.kind == Setting::Kind::text ? std::span(&given, 1) : given.items) {
    const std::string& name = is_map ? entry.key : entry.text;
    if (entry.kind != Setting::Kind::text) {
      names.refuse(entry, "takes a plain list, such as [a, b], or a map to starting values, such as {a: 1}");
    } else if (const std::string fault = fault_of_name(name); !fault.empty()) {
      names.refuse(entry, fault);
    } else if (!taken.insert(name).second) {
      names.refuse(entry, "has " + quote(name) + " twice; remove one");
    } else {
      held.push_back(std::make_unique<Held<Real>>(owner, name, is_map ? start_of(entry) : 0));
    }
  }
}

double RealInputs::start_of(const Setting& entry) const {
  try {
    return parse_number(entry.formula(), owner->unit());
  } catch (const Error& error) {
    names.refuse(entry, "is wrong for " + quote(entry.key) + ": " + error.what());
    return 0;
  }
}

std::vector<Port*> RealInputs::ports_after(std::vector<Port*> others) const {
  for (const auto& input : held) others.push_back(input.get());
  return others;
}

}  // namespace aggsim::library
