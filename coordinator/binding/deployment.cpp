#include "coordinator/binding/deployment.hpp"

#include <aggsim/v1/protocol.pb.h>

#include <aggsim/error.hpp>
#include <algorithm>

namespace aggsim::coordinator {
namespace {

const MessageKind& kind_named(const std::string& name, const v1::Ready& ready, MessageKinds& kinds) {
  const auto defined = std::ranges::find(ready.definitions(), name, &v1::Ready::Definition::name);
  const std::string descriptors = defined != ready.definitions().end() ? defined->descriptors() : "";
  return kinds.try_emplace({name, descriptors}, name, descriptors).first->second;
}

// Then nothing will run, and the mistakes say more than a fault in the ports that they caused.
bool has_mistakes(const v1::Ready& ready) {
  return std::ranges::any_of(ready.aggregates(), [](const auto& one) { return !one.mistakes().empty(); });
}

}  // namespace

PortSet read_port_set(const v1::Ports& ports, const v1::Ready& ready, MessageKinds& kinds) {
  const auto read = [&](const auto& messages, const std::string& side) {
    PortList list;
    for (const v1::Port& port : messages) {
      if (!list.by_name.emplace(port.name(), list.ports.size()).second && !has_mistakes(ready))
        throw Error("two " + side + " are named " + quote(port.name()));
      list.ports.push_back({port.name(), &kind_named(port.type(), ready, kinds), port.unit(), port.held(),
                            port.stops_run(), port.starts_at_zero(), port.splits()});
    }
    return list;
  };
  return {read(ports.inputs(), "inputs"), read(ports.outputs(), "outputs")};
}

}  // namespace aggsim::coordinator
