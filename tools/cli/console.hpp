#pragma once

#include <string_view>

#include "coordinator/common/context.hpp"

namespace aggsim::cli {

// What the command gives the engine: the stop token of Ctrl-C, the console, and the folder of this program.
const coordinator::EngineContext& engine_context();

// Standard error, shared by messages, hosts' output and the progress line. Any thread may use it.
namespace console {

// Prints a line, above the progress line if one is shown.
void say(std::string_view line);
// On a terminal, replaces the progress line; an empty text removes it. Elsewhere it does nothing.
void show_progress(std::string_view text);

}  // namespace console
}  // namespace aggsim::cli
