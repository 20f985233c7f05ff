#pragma once

#include "coordinator/model/model.hpp"
#include "coordinator/simulation/driver_ports.hpp"
#include "tools/export/manifest.hpp"

// The modelDescription.xml of an exported FMU.
namespace aggsim::fmu_export {

// Time, and then the numeric parameters, the inputs and the outputs. Their names differ.
std::vector<Variable> list_variables(const coordinator::Model& model, const coordinator::DriverPorts& ports);

// The name of the binary, which must be a name in C.
std::string identifier_of(const coordinator::Model& model);

std::string describe_model(const coordinator::Model& model, const Manifest& manifest, int version,
                           const std::string& about);

}  // namespace aggsim::fmu_export
