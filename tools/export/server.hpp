#pragma once

#include "coordinator/common/context.hpp"

namespace aggsim::fmu_export {

// Answers the binary of an exported FMU on `socket`, until that closes. See binary/protocol.h. Throws Error
// if it is no socket.
void serve_fmu(const std::string& resources, int socket, const coordinator::EngineContext& context);

}  // namespace aggsim::fmu_export
