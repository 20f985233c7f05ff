#include "coordinator/hosts/host_spec.hpp"
#include "coordinator/launch/python.hpp"
#include "proto/wire/connection_info.hpp"
#include "tools/cli/command.hpp"

namespace aggsim::cli {
namespace {

using namespace coordinator;

int attach(const Arguments& arguments) {
  coordinator::Command command{arguments.rest()};
  const std::vector<std::string>& words = arguments.words(1, SIZE_MAX, "the ticket file");
  if (words.size() > 1) throw UsageError("put \"--\" between the ticket and the command");
  if (command.words.empty()) command.words = {standard_host};
  try {
    command.environment = wire::ConnectionInfo::from_ticket(words.front()).variables();
    std::string& program = command.words.front();
    if (!is_python_script(program)) program = find_executable(program, engine_context().programs);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  become(with_python(command, engine_context().programs));
}

}  // namespace

Command attach_command() {
  return {"attach",
          "TICKET [-- COMMAND]",
          "Join a waiting run with that command, or with the standard types.",
          {},
          &attach};
}

}  // namespace aggsim::cli
