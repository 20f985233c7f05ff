#include <aggsim/text.hpp>
#include <utility>

#include "coordinator/hosts/describe.hpp"
#include "coordinator/launch/spawn.hpp"
#include "tools/cli/command.hpp"

namespace aggsim::cli {
namespace {

using namespace coordinator;

int describe(const Arguments& arguments) {
  const std::vector<std::string>& words = arguments.words(0, 1, "");
  std::string type = words.empty() ? "" : words.front();
  std::vector<std::string> command = arguments.rest();
  const bool is_fmu = command.empty() && (lower(type).ends_with(".fmu") || type.starts_with("example:"));
  if (is_fmu) command = {standard_host};
  if (command.empty() && type.ends_with(".py") && type.find('/') == std::string::npos) type.insert(0, "./");
  // No type has a slash in its name, so that is an executable.
  if (command.empty())
    command = {type.find('/') != std::string::npos ? std::exchange(type, "") : standard_host};
  try {
    command.front() = find_executable(command.front(), engine_context().programs);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  try {
    print(is_fmu ? describe_fmu(command.front(), type) : describe_types(command, type, {engine_context()}));
  } catch (const UnknownType& error) {
    throw UsageError(error.what());
  }
  return done;
}

}  // namespace

Command describe_command() {
  return {"describe",
          "[TYPE | FILE.fmu] [-- COMMAND]",
          "List the standard types or a command's, or show one, or an FMU, in full.",
          {},
          &describe};
}

}  // namespace aggsim::cli
