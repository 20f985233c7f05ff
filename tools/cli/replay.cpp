#include "coordinator/capture/replay.hpp"

#include "coordinator/capture/entry_file.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/signals.hpp"

namespace aggsim::cli {
namespace {

int replay_capture(const Arguments& arguments) {
  namespace capture = coordinator::capture;
  const std::vector<std::string>& words = arguments.words(1, SIZE_MAX, "the capture's file");
  if (words.size() > 1) throw UsageError("replay takes one capture; put \"--\" between it and a command");
  const capture::ReplayOptions options{
      .path = words.front(),
      .command = arguments.rest(),
      .model_folder = arguments.text("folder").value_or(""),
      .partial = arguments.has("partial"),
      .single_tags = arguments.has("single-step"),
      .context = engine_context(),
      .on_start = arguments.rest().empty() ? nullptr : &leave_ctrl_c_to_child};
  try {
    return capture::replay(options, &print) ? done : run_failed;
  } catch (const capture::Refused& refusal) {
    throw UsageError(refusal.what());
  }
}

}  // namespace

Command replay_command() {
  return {"replay",
          "FILE [-- COMMAND]",
          "Run a captured aggregate alone; exit with 0 if it sends the same and 1 if not.",
          {{"folder", "DIR", "Where the model's files are now, if they are not found"},
           {"single-step", "", "Give it one tag at a time, which shows where a process dies"},
           {"partial", "", "Replay a capture that is cut short, as far as it goes"}},
          &replay_capture};
}

}  // namespace aggsim::cli
