#include <aggsim/ports.hpp>
#include <aggsim/text.hpp>

#include "aggregates/sdk/kernel/node.hpp"

namespace aggsim {

Port::Port(Aggregate* aggregate, Symbol name, const MessageType& type, const PortOptions& options)
    : owner(aggregate),
      message_type(&type),
      port_name(name),
      port_unit(options.unit),
      description(options.about) {
  if (owner->node().started) throw Error("the port " + quote(name.str()) + " is made after on_setup");
  if (!is_name(name.str())) {
    throw Error(quote(name.str()) + " cannot name a port; use letters, digits and \"_\"");
  }
}

InputPort::InputPort(Aggregate* aggregate, Symbol name, const MessageType& type, const PortOptions& options)
    : Port(aggregate, name, type, options) {
  owner->node().inputs.push_back(this);
}

InputPort::~InputPort() {
  if (owner->node().findings != nullptr) std::erase(owner->node().inputs, this);
}

OutputPort::OutputPort(Aggregate* aggregate, Symbol name, const MessageType& type, const PortOptions& options)
    : Port(aggregate, name, type, options),
      link_expected(options.expects_link),
      stopping(options.stops_run),
      zero_at_start(options.starts_at_zero) {
  owner->node().outputs.push_back(this);
}

OutputPort::~OutputPort() {
  if (owner->node().findings != nullptr) std::erase(owner->node().outputs, this);
}

MorePorts::MorePorts(Aggregate* aggregate, const char* about) {
  aggregate->node().more_ports.push_back(about);
}

}  // namespace aggsim
