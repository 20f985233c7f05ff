#include "coordinator/capture/replay.hpp"

#include <fmt/format.h>

#include "coordinator/capture/playback.hpp"
#include "coordinator/capture/relocation.hpp"
#include "coordinator/common/text_format.hpp"
#include "coordinator/launch/python.hpp"
#include "coordinator/launch/shell.hpp"
#include "coordinator/launch/threads.hpp"

namespace aggsim::coordinator::capture {
namespace {

Command command_for(const Capture& capture, const Relocation& relocation, const ReplayOptions& options) {
  Command command = relocation.command();
  const bool is_given = !options.command.empty();
  if (is_given) {
    command.words = options.command;
    command.folder.clear();
  } else if (capture.header.attached()) {
    throw Refused(fmt::format("{} was attached by hand, so give its command: aggsim replay {} -- COMMAND",
                              quote(capture.header.aggregate()), printable(shell_word(options.path))));
  }
  try {
    std::string& program = command.words.front();
    if (!is_given || !is_python_script(program)) program = find_executable(program, options.context.programs);
  } catch (const Error& error) {
    throw Refused(error.what() + std::string(is_given ? ""
                                                      : ". If it has moved, name the model's folder with "
                                                        "--folder DIR, or give a command after \"--\""));
  }
  return command;
}

// The capture chooses these, so its user is shown them. The values of variables may be secret.
std::string describe_command(const Command& command) {
  std::string text;
  for (const std::string& word : command.words) text += " " + shell_word(word);
  if (!command.folder.empty()) text += ", in " + shell_word(command.folder);
  std::vector<std::string> names;
  names.reserve(command.environment.size());
  for (const std::string& variable : command.environment)
    names.push_back(variable.substr(0, variable.find('=')));
  if (!names.empty()) text += ", with the captured " + list_names(names, SIZE_MAX);
  return printable(text);
}

}  // namespace

bool replay(const ReplayOptions& options, const std::function<void(std::string_view)>& print) {
  const Capture capture(options.path, options.context);
  if (!capture.ending && !options.partial) {
    throw Refused(quote(options.path) +
                  " is cut short: its run was killed or is still going, the disk was full, or the copy is "
                  "incomplete; --partial replays as much as it has");
  }
  const Relocation relocation(capture, options.model_folder, options.context);
  const Command command = command_for(capture, relocation, options);
  const std::string name = quote(capture.header.aggregate());
  options.context.say(fmt::format("Replaying {}{} by{}", name,
                                  capture.setup.aggregates_size() > 1 ? " and the rest of its solver" : "",
                                  describe_command(command)));
  reserve_descriptors(1);
  reserve_threads(1);
  if (options.on_start) options.on_start();
  LoneHost host(capture.header.aggregate(), command, !options.command.empty(), options.context);
  std::optional<Verdict> verdict;
  while (true) {
    try {
      const std::optional<v1::Hello> hello = host.accept();
      if (!hello) break;
      verdict = play_back(capture, relocation.setup(), *hello, host, options.single_tags);
    } catch (const HostLost& lost) {
      verdict = {false, name + " " + lost.what()};
    }
    print(verdict->text + "\n");
    host.dismiss();
  }
  if (!verdict) print(fmt::format("{} {} before it connected\n", name, host.describe_ending()));
  return verdict && verdict->agrees;
}

}  // namespace aggsim::coordinator::capture
