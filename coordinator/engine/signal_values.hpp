#pragma once

#include <aggsim/simulation.hpp>

#include "coordinator/simulation/driver_ports.hpp"

// Between the values that a driving program sees and serialised messages.
namespace aggsim::coordinator {

// What a new entity is given: one with no id gets the next, and is created `now`.
struct EntityOrigin {
  std::uint32_t rank;
  std::uint64_t& made;
  Time now;
};

// Throws Error if the value does not fit the port.
std::string encode_value(const aggsim::Simulation::Value& value, const PortInfo& port, EntityOrigin origin);

// Throws Error for a malformed message.
aggsim::Simulation::Signal decode_signal(DriverPorts::Received received, const PortInfo& port);

}  // namespace aggsim::coordinator
