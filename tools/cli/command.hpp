#pragma once

#include <string_view>

#include "tools/cli/arguments.hpp"
#include "tools/cli/console.hpp"

namespace aggsim::cli {

enum ExitStatus : int { done = 0, run_failed = 1, wrong_input = 2, was_interrupted = 130 };

// One word after `aggsim`. An Error from `run` gives exit status 1, and a UsageError 2.
struct Command {
  std::string name;
  std::string usage;  // What follows the name.
  std::string summary;
  std::vector<Option> options;
  int (*run)(const Arguments& arguments);
};

// Each is defined in the file of its name, and serve-fmu with export.
Command run_command();
Command check_command();
Command graph_command();
Command describe_command();
Command report_command();
Command diff_command();
Command conform_command();
Command import_command();
Command export_command();
Command serve_fmu_command();
Command new_command();
Command attach_command();
Command replay_command();

// Writes to standard output. Throws Error if that cannot take it.
void print(std::string_view text);

}  // namespace aggsim::cli
