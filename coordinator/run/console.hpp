#pragma once

#include <string_view>

// Standard error, shared by messages, hosts' output and the progress line. Any thread may use it.
namespace aggsim::coordinator::console {

// Prints a line, above the progress line if one is shown.
void say(std::string_view line);

bool is_terminal();
// On a terminal, replaces the progress line; an empty text removes it. Elsewhere it does nothing.
void show_progress(std::string_view text);

}  // namespace aggsim::coordinator::console
