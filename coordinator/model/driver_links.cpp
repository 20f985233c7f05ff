#include "coordinator/model/driver_links.hpp"

#include <fmt/format.h>

namespace aggsim::coordinator {

void add_driver_links(const OuterPorts& outer, const Model& model, WrittenLinks& links) {
  const auto driver_port = [&](const std::string& name) {
    return Terminal{Terminal::Kind::port, driver_rank(model), name};
  };
  for (const auto& [name, junction] : outer.inputs)
    links.add(driver_port(name), {Terminal::Kind::junction, junction}, {}, model.file);
  for (const auto& [name, junction] : outer.outputs)
    links.add({Terminal::Kind::junction, junction}, driver_port(name), {}, model.file);
}

void separate_driver_links(Model& model, Mistakes& mistakes) {
  const auto is_driver = [&](const PortRef& port) { return port.aggregate == driver_rank(model); };
  std::erase_if(model.loose_inputs, is_driver);
  std::erase_if(model.loose_outputs, is_driver);
  for (LinkSpec& link : std::exchange(model.links, {})) {
    const bool is_input = is_driver(link.from);
    const bool is_output = link.to && is_driver(*link.to);
    if (is_input && (is_output || !link.to)) {
      mistakes.add(
          {model.file},
          fmt::format("{} leads straight to {}, so it has no type; link it to an aggregate",
                      port_name(model, link.from), link.to ? port_name(model, *link.to) : "run.stop"));
    } else if (is_input) {
      link.from.place = link.to->place;
      model.driver_inputs.push_back(std::move(link));
    } else {
      (is_output ? model.driver_outputs : model.links).push_back(std::move(link));
    }
  }
}

}  // namespace aggsim::coordinator
