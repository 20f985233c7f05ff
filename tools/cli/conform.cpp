#include "coordinator/conform/conform.hpp"

#include <aggsim/expression.hpp>
#include <aggsim/text.hpp>
#include <algorithm>

#include "coordinator/launch/spawn.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/model_arguments.hpp"

namespace aggsim::cli {
namespace {

using namespace coordinator;

constexpr double longest_timeout = 1e6;

std::vector<std::string> command_of(const Arguments& arguments) {
  std::vector<std::string> command = arguments.rest();
  if (command.empty() || !arguments.words(0, SIZE_MAX, "").empty())
    throw UsageError("the command to check goes after \"--\", as in: aggsim conform -- ./pump");
  try {
    command.front() = find_executable(command.front(), engine_context().programs);
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  return command;
}

std::vector<Setting> params_of(const Arguments& arguments, Mistakes& mistakes) {
  std::vector<Setting> params;
  for (const auto& [name, text] : assignments_of(arguments)) {
    std::erase_if(params, [&name = name](const Setting& earlier) { return earlier.key == name; });
    if (std::optional<Setting> value = parse_assigned(name, text, mistakes))
      params.emplace_back(std::move(*value)).key = name;
  }
  return params;
}

Time until_of(const std::string& text) {
  try {
    const Duration length = parse_duration(text, Unit());
    if (length < std::chrono::milliseconds(1)) throw Error("it must be at least 1 ms");
    return Time(length);
  } catch (const Error& error) {
    throw UsageError(std::string("--until: ") + error.what());
  }
}

int conform(const Arguments& arguments) {
  Mistakes mistakes;
  ConformOptions options{.command = command_of(arguments),
                         .type = arguments.text("type").value_or(""),
                         .params = params_of(arguments, mistakes),
                         .attributes = arguments.all("attribute"),
                         .launch = {engine_context()}};
  if (!mistakes.empty()) return report_mistakes(mistakes);
  for (const std::string& name : options.attributes) {
    if (!is_name(name)) throw UsageError("--attribute takes a name, not " + quote(name));
  }
  if (const std::optional<std::string> until = arguments.text("until")) options.until = until_of(*until);
  options.answer_seconds =
      std::min(arguments.positive("timeout").value_or(options.answer_seconds), longest_timeout);
  options.launch.connect_seconds =
      arguments.positive("connect-timeout").value_or(options.launch.connect_seconds);
  options.launch.transport = transport_of(arguments);
  try {
    return check_conformance(options, &print) ? done : run_failed;
  } catch (const WrongType& error) {
    throw UsageError(error.what());
  }
}

}  // namespace

Command conform_command() {
  return {"conform",
          "-- COMMAND",
          "Check that a program keeps the rules of the protocol.",
          {{"type", "TYPE", "Check only this one of its types"},
           {"set", "NAME=VALUE", "Give the type a parameter; may be repeated", true},
           {"attribute", "NAME", "Give the made-up entities a number of this name; may be repeated", true},
           {"until", "T", "End each trial at this model time (default 100 s); a bare number is seconds"},
           {"transport", "zeromq|shared", "Pass the windows by ZeroMQ (default), or shared memory"},
           {"timeout", "SECONDS", "Give up on an answer after this long (default 10)"},
           {"connect-timeout", "SECONDS", "Give up on its Hello after this long (default 30)"}},
          &conform};
}

}  // namespace aggsim::cli
