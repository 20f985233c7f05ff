#include <aggsim/ports.hpp>
#include <aggsim/text.hpp>

#include "aggregates/sdk/kernel/node.hpp"

namespace aggsim {

Port::Port(Aggregate* aggregate, Symbol name, const MessageType& type, const PortOptions& options)
    : owner(aggregate), member_label(owner->node().shared({name, options.unit, options.about, &type})) {
  if (owner->node().started) throw Error("the port " + quote(name.str()) + " is made after on_setup");
  if (!is_name(name.str())) {
    throw Error(quote(name.str()) + " cannot name a port; use letters, digits and \"_\"");
  }
}

void Port::set_unit(std::string_view unit) {
  member_label = owner->node().shared({name(), unit, about(), &type()});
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
