#pragma once

#include <stop_token>

namespace aggsim::cli {

// From now on Ctrl-C, SIGTERM and SIGHUP request a stop, and a second one ends the process at once.
// A closed pipe or a file past its size limit becomes an error where it is written.
void handle_signals();
// From now on, SIGINT does nothing if it comes from the terminal, which a debugger shares.
void leave_ctrl_c_to_child();
std::stop_token signal_stop_token();

}  // namespace aggsim::cli
