#include "aggregates/library/real_ports.hpp"

#include <algorithm>
#include <set>

#include "aggregates/library/attributes.hpp"

namespace aggsim::library {

void RealInputs::make() {
  if (!names.given()) return;
  std::set<std::string_view> taken;
  for (const std::string& name : names()) {
    if (const std::string fault = fault_of_name(name); !fault.empty()) {
      names.refuse(fault);
    } else if (!taken.insert(name).second) {
      names.refuse("has " + quote(name) + " twice; remove one");
    } else {
      held.push_back(std::make_unique<Held<Real>>(owner, name));
    }
  }
}

void PortUnits::apply(std::vector<Port*> ports, const RealInputs* inputs) const {
  if (!units.given()) return;
  if (units().kind != Setting::Kind::map) return units.refuse("must map ports to units, like {out: m/s}");
  if (inputs != nullptr) {
    for (const auto& input : inputs->ports()) ports.push_back(input.get());
  }
  std::vector<std::string> names;
  std::ranges::transform(ports, std::back_inserter(names),
                         [](const Port* port) { return port->name().str(); });
  for (const Setting& item : units().items) {
    const auto found = std::ranges::find(names, item.key);
    if (found == names.end()) {
      units.refuse(item,
                   "names " + quote(item.key) + ", which is no real port here" + suggest(item.key, names));
    } else if (item.kind != Setting::Kind::text) {
      units.refuse(item, "needs one unit for " + quote(item.key) + ", like m/s");
    } else {
      ports[static_cast<std::size_t>(found - names.begin())]->set_unit(item.text);
    }
  }
}

}  // namespace aggsim::library
