#pragma once

#include "coordinator/launch/spawn.hpp"

namespace aggsim::coordinator {

// Whether it is a file named *.py, which needs neither the executable bit nor a #! line to be a command.
bool is_python_script(const std::string& path);

// The interpreter of a command such as [./pump.py, fast] or [python3, pump.py], in words that are equal for
// two scripts that one process can run. Empty for any other command. For this machine, python3 on PATH and
// the same file by its path are one interpreter.
std::vector<std::string> identify_interpreter(const Command& command, bool is_local);

// What runs all those commands in one process of their common interpreter.
std::vector<std::string> command_for_scripts(const std::vector<Command>& scripts,
                                             const std::string& programs);

// The command, made ready for a host written in Python: aggsim's package is on its PYTHONPATH, and a script
// is handed to the interpreter on its #! line, or else to $AGGSIM_PYTHON or python3. Apply it before ssh or
// Slurm wrap the command, so that python3 is sought on the machine where the host runs.
Command with_python(Command command, const std::string& programs);

}  // namespace aggsim::coordinator
