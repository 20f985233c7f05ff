#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <aggsim/text.hpp>
#include <algorithm>
#include <csignal>

#include "coordinator/common/context.hpp"
#include "coordinator/common/output_file.hpp"
#include "coordinator/common/text_format.hpp"
#include "coordinator/launch/threads.hpp"
#include "coordinator/ssp/import.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/console.hpp"
#include "tools/cli/model_arguments.hpp"
#include "tools/cli/signals.hpp"

namespace aggsim::cli {
namespace {

using console::say;
using coordinator::align;

std::vector<Command> all_commands() {
  return {
      run_command(),    check_command(),   graph_command(),     describe_command(), report_command(),
      diff_command(),   conform_command(), import_command(),    export_command(),   new_command(),
      attach_command(), replay_command(),  serve_fmu_command(),
  };
}

std::string overview(const std::vector<Command>& commands) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(commands.size());
  for (const Command& command : commands)
    rows.push_back({"  " + command.name + " " + command.usage, command.summary});
  return "aggsim runs models whose aggregates are separate processes.\n\nUsage: aggsim COMMAND ...\n\n" +
         align(rows, 2) +
         "\n`aggsim COMMAND --help` lists a command's options, and `aggsim --version` gives the version.\n"
         "Exit status: 0 done, 1 the run failed, 2 the model or the command line is wrong, 130 "
         "interrupted.\n";
}

std::string help_of(const Command& command) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(command.options.size());
  for (const Option& option : command.options)
    rows.push_back({"  --" + option.name + " " + option.value, option.help});
  return fmt::format("Usage: aggsim {} {}\n\n{}\n{}{}", command.name, command.usage, command.summary,
                     rows.empty() ? "" : "\n", align(rows, 2));
}

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

int dispatch(std::vector<std::string> words) {
  const std::vector<Command> commands = all_commands();
  if (words.empty()) {
    say(trim(overview(commands)));
    return wrong_input;
  }
  if (words.size() > 1 && words[0] == "help") words = {words[1], "--help"};
  if (words[0] == "help" || asks_for_help(words[0]) || words[0] == "--version") {
    print(words[0] == "--version" ? "aggsim " AGGSIM_VERSION "\n" : overview(commands));
    return done;
  }
  const auto command = std::ranges::find(commands, words[0], &Command::name);
  if (command == commands.end()) {
    std::vector<std::string> names(commands.size());
    std::ranges::transform(commands, names.begin(), &Command::name);
    const bool is_model = words[0].ends_with(".yaml") || words[0].ends_with(".yml") ||
                          coordinator::ssp::is_system_file(words[0]);
    throw UsageError(
        "there is no command " + quote(words[0]) +
        (is_model ? "; to run a model, write aggsim run " + words[0] : suggest(words[0], names)));
  }
  words.erase(words.begin());
  if (std::any_of(words.begin(), std::ranges::find(words, "--"), asks_for_help)) {
    print(help_of(*command));
    return done;
  }
  return command->run(Arguments(command->options, words));
}

// A file that we open must not take the place of a standard stream. Writing to these fails, as it should.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

constexpr std::string_view out_of_memory =
    "aggsim: out of memory; lower --jobs, or raise the limit of `ulimit -v` if there is one\n";

// ZeroMQ aborts where an allocation fails.
void explain_aborts() {
  std::signal(SIGABRT, [](int) {
    std::ignore = write(STDERR_FILENO, out_of_memory.data(), out_of_memory.size());
    _exit(run_failed);
  });
}

}  // namespace

void print(std::string_view text) {
  console::show_progress("");
  static coordinator::DescriptorWriter output(STDOUT_FILENO, signal_stop_token());
  const int code = output.write_all(text);
  if (code == EINTR) throw coordinator::Interrupted();
  // A reader that has seen enough, as `head` has, is no error.
  if (code != 0 && code != EPIPE) coordinator::system_failure("cannot write to standard output", code);
}

}  // namespace aggsim::cli

int main(int argc, char** argv) {
  using namespace aggsim::cli;
  fill_closed_streams();
  handle_signals();
  if (aggsim::coordinator::memory_is_limited()) explain_aborts();
  try {
    return dispatch({argv + 1, argv + argc});
  } catch (const aggsim::coordinator::Interrupted&) {
    return was_interrupted;
  } catch (const WrongSystem& wrong) {
    return report_mistakes(wrong.mistakes);
  } catch (const std::bad_alloc&) {
    aggsim::coordinator::DescriptorWriter(STDERR_FILENO, signal_stop_token()).write_all(out_of_memory);
    return run_failed;
  } catch (const std::exception& error) {
    say(std::string("aggsim: ") + error.what());
    return dynamic_cast<const UsageError*>(&error) != nullptr ? wrong_input : run_failed;
  }
}
