#include "tools/cli/model_arguments.hpp"

#include <aggsim/text.hpp>

#include "coordinator/ssp/import.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/console.hpp"

namespace aggsim::cli {

std::vector<Option> model_options() {
  return {{"set", "NAME=VALUE", "Change one of the model's parameters; may be repeated", true},
          {"seed", "N", "Use this seed in place of the model's"},
          {"until", "T", "End at this time, such as 480, 8h, 17:00 or 2026-01-06"},
          {"step", "T", "Move the clock in fixed steps of this length"},
          {"group", "all|auto", "Share processes: wherever possible, or where round trips would dominate"}};
}

const std::string& model_path(const Arguments& arguments) {
  if (arguments.rest().size() == 1 && arguments.words(0, 0, "").empty()) return arguments.rest().front();
  if (!arguments.rest().empty()) throw UsageError("only the model file may follow \"--\"");
  return arguments.words(1, 1, "the model file").front();
}

std::vector<std::pair<std::string, std::string>> assignments_of(const Arguments& arguments) {
  std::vector<std::pair<std::string, std::string>> assignments;
  for (const std::string& assignment : arguments.all("set")) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) throw UsageError("--set takes NAME=VALUE, not " + quote(assignment));
    assignments.emplace_back(trim(assignment.substr(0, equals)), trim(assignment.substr(equals + 1)));
  }
  return assignments;
}

coordinator::Overrides overrides_of(const Arguments& arguments) {
  return {.parameters = assignments_of(arguments),
          .seed = arguments.whole("seed", 0, UINT64_MAX),
          .until = arguments.text("until"),
          .step = arguments.text("step")};
}

coordinator::Overrides prepare_model(const Arguments& arguments, Purpose purpose) {
  coordinator::Overrides overrides = overrides_of(arguments);
  try {
    if (model_path(arguments) == coordinator::standard_input)
      overrides.text = std::make_shared<const std::string>(coordinator::read_standard_input());
  } catch (const Error& error) {
    throw UsageError(error.what());
  }
  if (!coordinator::ssp::is_system_file(model_path(arguments))) return overrides;
  coordinator::Mistakes mistakes;
  const auto system = coordinator::ssp::import_system(model_path(arguments), engine_context().stop, mistakes);
  if (system && purpose == Purpose::run && !system->has_stop_time && !overrides.until)
    mistakes.add(system->experiment, "the system has no stopTime, so its run would never end; give --until");
  if (!mistakes.empty()) throw WrongSystem{mistakes};
  overrides.translation = system;
  return overrides;
}

coordinator::Grouping grouping_of(const Arguments& arguments) {
  const std::optional<std::string> word = arguments.text("group");
  if (!word) return coordinator::Grouping::as_written;
  if (const auto grouping = coordinator::grouping_named(*word)) return *grouping;
  throw UsageError("--group takes all or auto, not " + quote(*word));
}

std::vector<Option> join(std::initializer_list<std::vector<Option>> lists) {
  std::vector<Option> all;
  for (const std::vector<Option>& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

int report_mistakes(const coordinator::Mistakes& mistakes) {
  for (const std::string& line : mistakes.lines()) console::say(line);
  return wrong_input;
}

void report_warnings(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) console::say("warning: " + warning);
}

}  // namespace aggsim::cli
