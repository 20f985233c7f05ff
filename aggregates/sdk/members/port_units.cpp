#include <aggsim/port_units.hpp>
#include <algorithm>

namespace aggsim {

void PortUnits::apply(const std::vector<Port*>& ports) const {
  if (!units.given()) return;
  if (units().kind != Setting::Kind::map) return units.refuse("must map ports to units, like {out: m/s}");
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

}  // namespace aggsim
