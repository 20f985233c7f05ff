#pragma once

#include <functional>
#include <string>
#include <vector>

#include "coordinator/common/context.hpp"

namespace aggsim::coordinator::capture {

struct ReplayOptions {
  std::string path;
  // In place of the captured one. It runs in this process's folder, with its terminal, and may be a debugger.
  std::vector<std::string> command;
  std::string model_folder;  // Empty to seek it.
  bool partial = false;      // Whether a capture that is cut short will do.
  bool single_tags = false;  // Whether each window holds one tag.
  EngineContext context;
  std::function<void()> on_start;  // Called just before the command is started.
};

// `aggsim replay`: runs a captured aggregate alone, and prints how it compares with its capture, each time
// that the command starts it. Gives whether it agreed the last time. Throws Refused or Interrupted.
bool replay(const ReplayOptions& options, const std::function<void(std::string_view)>& print);

}  // namespace aggsim::coordinator::capture
