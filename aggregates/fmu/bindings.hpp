#pragma once

#include <aggsim/param.hpp>

#include "aggregates/fmu/description.hpp"

namespace aggsim::fmu {

// The output that is linked to `run.stop`. No variable gets its name.
inline constexpr std::string_view stop_port = "terminated";

// Says which variable a port stands for.
struct Binding {
  bool is_input() const { return variable->takes_signals; }
  bool is_array() const { return variable->is_array() && !element; }

  std::string port;
  const Variable* variable;
  std::optional<std::size_t> element;  // Of an array, if the port carries only that one.
  Kind kind = variable->kind();        // Of the port, which may be real where the variable is not.
};

// Whether it is a port without the model saying so.
bool has_own_port(const Variable& variable);

// From on_setup: all the ports of an FMU. Reports each entry of the two parameters that is wrong.
std::vector<Binding> bind_ports(const Description& description, const Param<Setting>& ports,
                                const Param<Names>& as_real);

}  // namespace aggsim::fmu
